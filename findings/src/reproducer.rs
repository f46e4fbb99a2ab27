//! Files that show a bug, and how each is to be run.

use std::fmt;
use std::path::{Path, PathBuf};

use irmut_ir::{Codegen, Module, Reader, Target};
use irmut_run::{CODEGEN, Settings, Subject};
use irmut_run::{ToolFlags, quoted};

use crate::files::entries;
use crate::record::{RECORD, REDUCED};
use crate::store::FINDINGS;
use crate::{Record, StoreError};

/// Files that live beside IR in a folder.
const NOT_IR: [&str; 4] = ["md", "json", "txt", "html"];

/// What a file's opening comments say about running it: `; passes: P` or `; codegen: LLC-FLAGS`,
/// and `; options: LLVM-OPTIONS`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// The pipeline.
    pub passes: Option<String>,
    /// Code generation, which takes the pipeline's place.
    pub codegen: Option<Codegen>,
    /// The `-mtriple` among the flags of `codegen`, or among the options.
    pub triple: Option<String>,
    /// LLVM's own options.
    pub options: Vec<String>,
}

impl Header {
    /// What follows `key` in a file's opening comments.
    pub(crate) fn comment<'a>(input: &'a [u8], key: &str) -> Option<&'a str> {
        let text = input.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let lines = text.trim_start_matches('\u{FEFF}').split(['\n', '\r']).map(str::trim);
        let mut comments = lines.filter(|line| !line.is_empty()).map_while(|line| line.strip_prefix(';'));
        comments.find_map(|comment| comment.trim_start().strip_prefix(key)).map(str::trim)
    }

    /// That of a text file; bitcode has none. The error names a flag that is not understood.
    pub fn parse(input: &[u8]) -> Result<Self, String> {
        let value = |key| Self::comment(input, key);
        let mut header = Self { passes: value("passes:").map(str::to_owned), ..Self::default() };
        let flags_of = |key, line: &str| {
            let words = shlex::split(line).ok_or_else(|| "a quotation mark is not closed".to_owned());
            let flags = words.and_then(|words| ToolFlags::parse(words.iter().map(String::as_str)));
            flags.map_err(|cause| format!("in the {key} comment, {cause}"))
        };
        if let Some(line) = value("codegen:") {
            let flags = flags_of("codegen", line)?;
            if let Some(other) = flags.options.first().or(flags.passes.as_ref()) {
                return Err(format!(
                    "the codegen comment has {other}, which is not -O0 to -O3, -mtriple, -mcpu, -mattr or \
                     -global-isel; LLVM's other options go in an options comment"
                ));
            }
            flags.apply_to(header.codegen.insert(Codegen::default()));
            header.triple = flags.mtriple;
        }
        if let Some(line) = value("options:") {
            let flags = flags_of("options", line)?;
            if !flags.plugins.is_empty() {
                return Err("the options comment loads a plugin, which only --plugin may do".to_owned());
            }
            if let Some(flag) = flags.codegen_flag().or(flags.passes.as_ref().map(|_| "-passes")) {
                return Err(format!(
                    "the options comment has {flag}, which goes in a passes or codegen comment"
                ));
            }
            header.options.clone_from(&flags.options);
            match &mut header.codegen {
                Some(codegen) => flags.apply_to(codegen),
                None => header.options.extend(flags.processor_options()),
            }
            header.triple = header.triple.or(flags.mtriple);
        }
        Ok(header)
    }

    /// Whether it names passes or a back end.
    pub fn names_a_stage(&self) -> bool {
        self.passes.is_some() || self.codegen.is_some()
    }

    /// What it runs, as the start of a command line.
    pub fn summary(&self) -> String {
        let (tool, mut flags) = match &self.codegen {
            Some(codegen) => ("llc", codegen.llc_flags()),
            None => ("opt", Vec::from_iter(self.passes.iter().map(|passes| format!("-passes={passes}")))),
        };
        flags.retain(|flag| flag != "-verify-machineinstrs" && flag != "-global-isel-abort=0");
        let words = self
            .triple
            .iter()
            .map(|triple| format!("-mtriple={triple}"))
            .chain(flags)
            .chain(self.options.clone());
        words.fold(tool.to_owned(), |line, word| format!("{line} {}", quoted(&word)))
    }

    /// That of a file to be run through `passes`, or else through `codegen`.
    pub fn new(passes: &str, codegen: Option<&Codegen>) -> Self {
        Self {
            passes: (passes != CODEGEN).then(|| passes.to_owned()),
            codegen: codegen.cloned(),
            ..Self::default()
        }
    }

    /// That of a file to be run with these settings, and that has its own triple.
    pub fn of(settings: &Settings) -> Self {
        Self { options: settings.options.clone(), ..Self::new(&settings.passes, settings.codegen.as_ref()) }
    }

    /// How to run a [vetted](irmut_ir::Reader::vet) input that has this header.
    pub fn settings(&self, input: &[u8]) -> Settings {
        self.settings_on(&Subject::default(), input)
    }

    /// As [`Self::settings`], for another LLVM than the built-in one.
    pub fn settings_on(&self, subject: &Subject, input: &[u8]) -> Settings {
        let mut settings = Settings::default();
        (settings.subject, settings.options) = (subject.clone(), self.options.clone());
        settings.passes = self.passes.clone().unwrap_or(settings.passes);
        (settings.codegen, settings.triple) = (self.codegen.clone(), self.triple.clone());
        // A CPU, or a pass of one target's own, is only accepted together with its triple.
        if settings.triple.is_none() && irmut_run::Harness::new(&settings).is_err() {
            let own = Module::parse(input).map(|module| module.triple());
            settings.triple = own.ok().filter(|triple| Target::forced(triple).is_ok());
        }
        settings
    }
}

impl fmt::Display for Header {
    /// The comment lines.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (&self.codegen, &self.passes) {
            (Some(codegen), _) => {
                let triple = self.triple.iter().map(|triple| format!("-mtriple={triple}"));
                writeln!(
                    out,
                    "; codegen: {}",
                    triple.chain(codegen.llc_flags()).collect::<Vec<_>>().join(" ")
                )
            }
            (None, Some(passes)) => writeln!(out, "; passes: {}", passes.replace(['\n', '\r'], " ")),
            (None, None) => Ok(()),
        }?;
        let triple = self.triple.iter().filter(|_| self.codegen.is_none());
        let options: Vec<_> =
            triple.map(|triple| format!("-mtriple={triple}")).chain(self.options.clone()).collect();
        let options = options.iter().map(|option| quoted(option)).collect::<Vec<_>>().join(" ");
        if options.is_empty() {
            Ok(())
        } else {
            writeln!(out, "; options: {}", options.replace(['\n', '\r'], " "))
        }
    }
}

/// A file of IR that may show a bug.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reproducer {
    /// Where the IR is.
    pub file: PathBuf,
    /// The stored finding whose `reduced.ll` it is.
    pub record: Option<Record>,
    /// What is wrong with its `finding.json`, in whose place the file's own comments then count.
    pub damage: Option<String>,
}

impl Reproducer {
    pub(crate) fn plain(file: PathBuf) -> Self {
        Self { file, record: None, damage: None }
    }

    pub(crate) fn stored(folder: &Path, record: Record) -> Self {
        Self { record: Some(record), ..Self::plain(folder.join(REDUCED)) }
    }

    /// Those at a path: a file, a finding's folder, a campaign's folder, or any folder of these.
    pub fn find(path: &Path) -> Result<Vec<Self>, StoreError> {
        if !path.is_dir() {
            return Ok(vec![Self::plain(path.to_owned())]);
        }
        if path.join(RECORD).exists() {
            return Ok(vec![match Record::load(path) {
                Err(error) if error.is_damage() => {
                    let damage = Some(format!("{error}; going by {REDUCED} alone"));
                    Self { damage, ..Self::plain(path.join(REDUCED)) }
                }
                record => Self::stored(path, record?),
            }]);
        }
        // A campaign's corpus shows no bugs.
        if path.join(FINDINGS).is_dir() && (path.join("corpus").is_dir() || path.join("stats.json").exists())
        {
            return Self::find(&path.join(FINDINGS));
        }
        let mut found = Vec::new();
        for entry in entries(path)? {
            let is_prose =
                entry.extension().is_some_and(|extension| NOT_IR.iter().any(|other| extension == *other));
            // A link to a folder could lead in a circle, which a finding's folder ends.
            let is_folder = entry.is_dir() && (!entry.is_symlink() || entry.join(RECORD).exists());
            if entry.is_file() && !is_prose || is_folder {
                found.extend(Self::find(&entry)?);
            }
        }
        Ok(found)
    }

    /// Whether it is in a finding's folder.
    pub(crate) fn is_stored(&self) -> bool {
        self.record.is_some() || self.damage.is_some()
    }

    /// What to call it: a finding's folder, or else the file.
    pub fn name(&self) -> &Path {
        self.file.parent().filter(|_| self.record.is_some()).unwrap_or(&self.file)
    }

    /// How to run it on `subject`, and the file, vetted.
    pub(crate) fn load(&self, subject: &Subject) -> Result<(Settings, Vec<u8>), StoreError> {
        let unreadable = |cause: &dyn fmt::Display| StoreError::reading(&self.file, cause);
        let bytes = std::fs::read(&self.file).map_err(|error| unreadable(&error))?;
        let vetted = subject.vet(&mut Reader::default(), &bytes).map_err(|error| unreadable(&error))?;
        let input = vetted.replacement.map_or(bytes, |clean| clean.to_vec());
        Ok((self.header(&input).map_err(|error| unreadable(&error))?.settings_on(subject, &input), input))
    }

    /// How it is to be run, given what the file holds.
    pub fn header(&self, input: &[u8]) -> Result<Header, String> {
        match &self.record {
            _ if input.is_empty() && self.is_stored() => Err("it is empty".to_owned()),
            Some(record) => Ok(record.header()),
            None => Header::parse(input),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_is_read_back_as_it_was_written() {
        let text = "; codegen: -mtriple=aarch64 -O0 -mcpu=cortex-a53 -mattr=+sve,-neon -global-isel\n";
        let header = Header::parse(text.as_bytes()).unwrap();
        let codegen = header.codegen.clone().unwrap();
        assert_eq!((codegen.level, &*codegen.cpu, &*codegen.features), (0, "cortex-a53", "+sve,-neon"));
        assert!(codegen.global_isel && header.triple.as_deref() == Some("aarch64"));
        assert_eq!(Header::parse(header.to_string().as_bytes()), Ok(header));
        let header = Header::parse(b"; passes: gvn\n; options: -mtriple=arm --a -b='c d'").unwrap();
        assert_eq!(header.options, ["-a", "-b=c d"]);
        assert_eq!(Header::parse(header.to_string().as_bytes()), Ok(header));
        assert!(Header::parse(b"; codegen: -fast-isel").unwrap_err().contains("-fast-isel"));
        assert_eq!(Header::parse(b"@g = global i8 0\n; passes: gvn"), Ok(Header::default()));
    }
}
