//! Reading many files that nobody vouches for. A child for each would cost ten times the reading,
//! so one child takes a batch, and only a file that kills a child of its own is blamed.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use irmut_ir::{Module, Reader, Slot, is_sealed, read_in_this_process, reading_limits};
use irmut_process::Limits;
use irmut_process::child::{self, ByteBuf, Sender};
use irmut_run::LitTest;
use irmut_run::Subject;
use serde::{Deserialize, Serialize};

/// A batch ends at either limit, so that it takes a fraction of a second.
const BATCH_FILES: usize = 512;
const BATCH_BYTES: usize = 1 << 20;

const NOTE_EVERY: Duration = Duration::from_secs(2);

/// What is to become of each file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pieces {
    Whole,
    /// One module for each function with a body.
    Functions,
}

/// A file's modules as sealed bitcode, each after the name of its function; or why it has none.
pub type Loaded = Result<Vec<(String, Arc<[u8]>)>, String>;

#[derive(Serialize, Deserialize)]
enum Line {
    Module(String, ByteBuf),
    EndOfFile(Result<(), String>),
}

pub struct Loader<'a> {
    /// A file may be in the spelling of this LLVM.
    pub subject: &'a Subject,
    pub size_limit: usize,
    pub should_stop: &'a dyn Fn() -> bool,
    /// The files that are unread by then stay so.
    pub deadline: Option<Instant>,
    pub tell: &'a mut dyn FnMut(String),
}

impl Loader<'_> {
    /// Returns one result for each file, up to where the loader had to stop. `what` names them for the user.
    pub fn load(&mut self, files: &[PathBuf], pieces: Pieces, what: &str) -> io::Result<Vec<Loaded>> {
        let (mut loaded, mut last_note) = (Vec::new(), Instant::now());
        while loaded.len() < files.len() && !(self.should_stop)() {
            let so_far = format!("read {} of {} {what}", loaded.len(), files.len());
            if !loaded.is_empty() && self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                (self.tell)(format!("{so_far}; the rest would leave too little time to fuzz"));
                break;
            }
            if last_note.elapsed() >= NOTE_EVERY {
                (self.tell)(so_far);
                last_note = Instant::now();
            }
            match self.load_batch(&files[loaded.len()..], pieces) {
                // Ctrl-C reaches the child too.
                Err(_) if (self.should_stop)() => break,
                batch => loaded.extend(batch?),
            }
        }
        Ok(loaded)
    }

    fn load_batch(&self, files: &[PathBuf], pieces: Pieces) -> io::Result<Vec<Loaded>> {
        let (mut loaded, mut unvetted, mut bytes_read) = (Vec::<Loaded>::new(), Vec::new(), 0);
        for file in files.iter().take(BATCH_FILES) {
            let read = self.read(file);
            bytes_read += read.as_ref().map_or(0, Vec::len);
            loaded.push(read.map(|bytes| match pieces == Pieces::Whole && is_sealed(&bytes) {
                true => vec![(String::new(), bytes.into())],
                false => {
                    unvetted.push((loaded.len(), bytes));
                    Vec::new()
                }
            }));
            if bytes_read >= BATCH_BYTES {
                break;
            }
        }
        let mut rest = &unvetted[..];
        while !rest.is_empty() {
            let results = in_a_child(self.subject, rest, pieces)?;
            let (done, undone) = rest.split_at(results.len());
            done.iter().zip(results).for_each(|((position, _), result)| loaded[*position] = result);
            rest = undone;
        }
        Ok(loaded)
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        let (mut bytes, most) = (Vec::new(), (self.size_limit as u64).saturating_add(1));
        let read = match path == Path::new("-") {
            true => io::stdin().take(most).read_to_end(&mut bytes),
            false => std::fs::File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes)),
        };
        match read.map_err(|error| error.to_string())? {
            0 => Err("it defines nothing: it is empty".to_owned()),
            size if size > self.size_limit => {
                Err(format!("it is larger than the limit of {} bytes", self.size_limit))
            }
            _ => Ok(bytes),
        }
    }
}

/// The results of the first input, and of as many more as the child lived through.
fn in_a_child(subject: &Subject, inputs: &[(usize, Vec<u8>)], pieces: Pieces) -> io::Result<Vec<Loaded>> {
    // Splitting takes longer than reading.
    let limits_for = |size| Limits { time: reading_limits(size).time * 3, ..reading_limits(size) };
    let answer = child::run(limits_for(inputs.iter().map(|input| input.1.len()).sum()), |parent| {
        for (_, bytes) in inputs {
            irmut_process::restart_clock(limits_for(bytes.len()).time);
            // One good part of a split file is enough.
            let sent = LitTest::parts(bytes)
                .into_iter()
                .map(|part| send_modules(subject, &part.text, pieces, parent));
            parent.send(&Line::EndOfFile(
                sent.reduce(Result::or).unwrap_or_else(|| Err("none of its parts is IR".to_owned())),
            ));
        }
    })?;
    let (mut results, mut modules) = (Vec::new(), Vec::<(String, Arc<[u8]>)>::new());
    for line in answer.messages {
        match line {
            Line::Module(name, bitcode) => modules.push((name, bitcode.into_vec().into())),
            Line::EndOfFile(result) => results.push(result.map(|()| std::mem::take(&mut modules))),
        }
    }
    // LLVM's cloner does not expect all that a module may hold, so the functions before a crash still count.
    if results.is_empty() {
        let cause = "LLVM crashed or hung while it read or split it".to_owned();
        results.push(if modules.is_empty() { Err(cause) } else { Ok(modules) });
    }
    Ok(results)
}

/// Sends the modules of one file, or nothing if that fails.
fn send_modules(
    subject: &Subject,
    bytes: &[u8],
    pieces: Pieces,
    parent: &Sender<'_, Line>,
) -> Result<(), String> {
    let read = read_in_this_process(bytes).or_else(|_| {
        let vetted = subject.vet_seed(&mut Reader::with_size_limit(usize::MAX), bytes)?;
        read_in_this_process(vetted.replacement.as_deref().unwrap_or(bytes))
    });
    let (module, bitcode) = read.map_err(|error| error.to_string())?;
    let mut definitions = module.functions();
    definitions.retain(|function| !function.is_declaration());
    if pieces == Pieces::Functions {
        // No pass would touch such a seed, and `clang -O0` marks every function so.
        definitions.iter().for_each(|function| function.attributes(Slot::Function).remove("optnone"));
    }
    if pieces == Pieces::Whole || definitions.len() == 1 {
        let name = definitions.first().map(|function| function.name()).unwrap_or_default();
        parent.send(&Line::Module(
            name,
            if pieces == Pieces::Whole { bitcode } else { module.to_bitcode() }.into(),
        ));
        return Ok(());
    }
    let mut result = Err(match definitions.len() {
        0 => "it defines no function",
        _ => "none of its functions can stand alone",
    });
    module.split(|name, piece| {
        let bitcode = piece.to_bitcode();
        if Module::parse(&bitcode).is_ok() {
            parent.send(&Line::Module(name, bitcode.into()));
            result = Ok(());
        }
    });
    result.map_err(str::to_owned)
}
