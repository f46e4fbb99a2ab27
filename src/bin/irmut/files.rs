//! Reading users' files and writing results, with errors that name the file.

use std::cmp::Reverse;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use irmut::ir::{Module, ReadError, Reader, inert, missing_attribute_groups, printable};
use irmut_run::Subject;

use crate::status::Failure;

/// Reads input files, none of which can crash the command.
pub struct Inputs {
    limit_mib: u32,
    reader: Reader,
    /// The LLVMs in whose spelling a file may be.
    subjects: Vec<Subject>,
}

fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn shown(path: &Path) -> String {
    if is_dash(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// `FILE: cause`.
pub fn failure_in(path: &Path, cause: impl Display) -> Failure {
    Failure::bad_input(format!("{}: {cause}", shown(path)))
}

/// `FILE:LINE:COLUMN: cause`, with as much of the position as is known.
pub fn unreadable(path: &Path, error: &ReadError) -> Failure {
    let position: String =
        [error.line, error.column].into_iter().flatten().map(|number| format!(":{number}")).collect();
    Failure::bad_input(format!("{}{position}: {}", shown(path), error.cause))
}

impl Inputs {
    pub fn new(limit_mib: u32) -> Self {
        // `vetted` applies the limit itself, before it has read a huge file.
        Self { limit_mib, reader: Reader::with_size_limit(usize::MAX), subjects: vec![Subject::default()] }
    }

    /// Lets files be in the spelling of this LLVM too.
    pub fn accept(&mut self, subject: &Subject) {
        self.subjects.push(subject.clone());
        self.subjects.sort_by_key(|subject| (subject.is_built_in(), Reverse(subject.major())));
    }

    /// Text or bitcode that `Module::parse` accepts.
    pub fn vetted(&mut self, path: &Path) -> Result<Vec<u8>, Failure> {
        let bytes = self.bytes(path)?;
        self.vet(path, bytes)
    }

    /// A file as it is.
    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>, Failure> {
        self.read(path).map_err(|error| failure_in(path, error))
    }

    /// As [`Self::vetted`], for a file or a part of one that has been read.
    pub fn vet(&mut self, path: &Path, bytes: Vec<u8>) -> Result<Vec<u8>, Failure> {
        let input = self.made_readable(path, bytes)?;
        missing_attribute_groups(&input).inspect(|missing| note(unreadable(path, missing).message));
        Ok(input)
    }

    /// As [`Self::vet`], for a side of a comparison, whose verdict would be about other code than was meant.
    pub fn vet_whole(&mut self, path: &Path, bytes: Vec<u8>) -> Result<Vec<u8>, Failure> {
        let input = self.made_readable(path, bytes)?;
        missing_attribute_groups(&input).map_or(Ok(input), |missing| Err(unreadable(path, &missing)))
    }

    fn made_readable(&mut self, path: &Path, bytes: Vec<u8>) -> Result<Vec<u8>, Failure> {
        // The newest reads all that the others do.
        let vetted =
            self.subjects[0].vet(&mut self.reader, &bytes).map_err(|error| unreadable(path, &error))?;
        if !vetted.dropped.is_empty() {
            note(format!(
                "{}: read without what irmut's own LLVM lacks: {}",
                shown(path),
                vetted.dropped.join(", ")
            ));
        }
        Ok(vetted.replacement.map_or(bytes, |clean| clean.to_vec()))
    }

    pub fn module(&mut self, path: &Path) -> Result<Module, Failure> {
        Module::parse(self.vetted(path)?).map_err(|error| unreadable(path, &error))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let limit = u64::from(self.limit_mib) << 20;
        let source: Box<dyn Read> =
            if is_dash(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut bytes = Vec::new();
        if source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            return Err(io::Error::other(format!(
                "larger than the limit of {} MiB; --size-limit raises it",
                self.limit_mib
            )));
        }
        Ok(bytes)
    }
}

/// Writes text to standard output.
pub fn print(text: impl AsRef<str>) -> Result<(), Failure> {
    print_bytes(printable(text.as_ref()).as_bytes())
}

/// On a terminal, the severity or verdict that a line starts with gets a colour.
fn coloured(text: &str, is_wanted: bool) -> String {
    const COLOURS: [(&str, u8); 7] = [
        ("wrong-value", 31),
        ("miscompile", 31),
        ("crash", 33),
        ("poison", 35),
        ("inconclusive", 33),
        ("ok", 32),
        ("fine-print", 36),
    ];
    let paint = |line: &str| {
        let start = line.trim_start().trim_start_matches("found ").trim_start_matches("new, ");
        let is_it = |(word, _): &&(&str, u8)| {
            start.strip_prefix(word).is_some_and(|rest| rest.starts_with([':', ',', '\n']))
        };
        COLOURS.iter().find(is_it).map_or(line.to_owned(), |(word, colour)| {
            line.replacen(word, &format!("\x1b[1;{colour}m{word}\x1b[0m"), 1)
        })
    };
    let text = printable(text);
    if is_wanted { text.split_inclusive('\n').map(paint).collect() } else { text.into_owned() }
}

/// As [`print`], for a verdict or a summary.
pub fn print_coloured(text: impl AsRef<str>) -> Result<(), Failure> {
    print_bytes(coloured(text.as_ref(), AutoStream::choice(&io::stdout()) != ColorChoice::Never).as_bytes())
}

/// A reader that has had enough, such as `head`, is no error.
fn print_bytes(bytes: &[u8]) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::bad_input(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes to standard error, where a failure has nowhere left to be told.
pub fn note(message: impl Display) {
    let _ = writeln!(
        io::stderr(),
        "irmut: {}",
        coloured(&message.to_string(), AutoStream::choice(&io::stderr()) != ColorChoice::Never)
    );
}

/// Whether the output is to be bitcode.
pub fn wants_bitcode(output: Option<&Path>) -> bool {
    output.is_some_and(|path| path.extension().is_some_and(|extension| extension == "bc"))
}

/// Writes `module` whole or not at all; as text it starts with `header`.
pub fn write_module(module: &Module, header: &str, output: Option<&Path>) -> Result<(), Failure> {
    let bytes = if wants_bitcode(output) {
        module.to_bitcode()
    } else {
        inert(&(printable(header).into_owned() + &module.to_text())).into_bytes()
    };
    match output.filter(|path| !is_dash(path)) {
        Some(path) => irmut_findings::write_atomically(path, &bytes)
            .map_err(|error| failure_in(path, format!("cannot write: {error}"))),
        None => print_bytes(&bytes),
    }
}
