//! The shell command with which LLVM's own `opt` or `llc` does what irmut did.

use std::path::Path;

use irmut_ir::Codegen;

use crate::Job;
use crate::facts::asks_back_end;

impl Job {
    /// The command that runs `file` so. `target` holds the flags for what the file does not state
    /// itself, and `prints` is whether the result is of interest.
    pub fn tool_command(&self, target: &[String], prints: bool, file: &Path) -> String {
        let output = match (self.generates_code(), prints) {
            (true, true) => "-o=-",
            (true, false) => "-o=/dev/null",
            (false, true) => "-S",
            (false, false) => "-disable-output",
        };
        let (tool, flags) = self.tool_and_flags();
        let tool = self.subject.tool(tool).unwrap_or(tool.to_owned());
        line(&[&[tool], &flags[..], target, &[output.to_owned(), as_argument(file)]].concat())
    }

    /// The same for a lit test's `RUN` line, with these flags for the output.
    pub fn lit_command(&self, output: &[&str]) -> String {
        let (tool, flags) = self.tool_and_flags();
        let words = [tool.to_owned()].into_iter().chain(flags).chain(output.iter().map(|&flag| flag.into()));
        line(&Vec::from_iter(words)).replace('%', "%%").replace(['\n', '\r'], " ") + " < %s"
    }

    /// What the job runs, as the start of a command line.
    pub fn summary(&self) -> String {
        let (tool, work) = match self.codegen() {
            Some(codegen) => ("llc", chosen_flags(&codegen)),
            None => ("opt", vec![format!("-passes={}", self.passes())]),
        };
        let triple = Vec::from_iter(self.triple.iter().map(|triple| format!("-mtriple={triple}")));
        line(&[vec![tool.to_owned()], triple, work, self.flags()].concat())
    }

    fn tool_and_flags(&self) -> (&'static str, Vec<String>) {
        let (tool, flags) = match self.codegen() {
            Some(codegen) => {
                let is_overridden = |flag: &String| flag == "-verify-machineinstrs" && self.has_option(flag);
                ("llc", codegen.llc_flags().into_iter().filter(|flag| !is_overridden(flag)).collect())
            }
            None => {
                let plugins = self.subject.plugins.iter();
                let plugins = plugins.map(|plugin| format!("-load-pass-plugin={}", plugin.display()));
                // irmut's back end is at clang's usual level, and `opt`'s at 0.
                let level = asks_back_end(self.passes()).then(|| "-codegen-opt-level=2".to_owned());
                ("opt", plugins.chain([format!("-passes={}", self.passes())]).chain(level).collect())
            }
        };
        (tool, [flags, self.flags(), Vec::from_iter(self.implied_options())].concat())
    }

    /// Where the subject came without the tool of [`Self::tool_command`]: the command with which
    /// irmut itself runs `file` so.
    pub fn command_without_tools(&self, file: &Path) -> Option<String> {
        if self.subject.tool(if self.generates_code() { "llc" } else { "opt" }).is_some() {
            return None;
        }
        let mut words = vec!["irmut".to_owned(), "replay".to_owned()];
        words.extend(self.subject.outside.iter().map(|llvm| format!("--llvm={}", llvm.path.display())));
        words.extend(self.subject.plugins.iter().map(|plugin| format!("--plugin={}", plugin.display())));
        match self.codegen() {
            Some(codegen) => words.extend(["--codegen".to_owned()].into_iter().chain(chosen_flags(&codegen))),
            None => words.push(format!("--passes={}", self.passes())),
        }
        words.extend(self.triple.iter().map(|triple| format!("--mtriple={triple}")));
        words.extend(self.flags().iter().map(|option| format!("--llvm-option={option}")));
        Some(line(&[words, vec![as_argument(file)]].concat()))
    }
}

/// A back end's flags without those that irmut always adds.
fn chosen_flags(codegen: &Codegen) -> Vec<String> {
    let mut flags = codegen.llc_flags();
    flags.retain(|flag| flag != "-verify-machineinstrs" && flag != "-global-isel-abort=0");
    flags
}

fn as_argument(file: &Path) -> String {
    let file = file.to_string_lossy();
    if file.starts_with('-') && file != "-" { format!("./{file}") } else { file.into_owned() }
}

pub(crate) fn line(words: &[String]) -> String {
    words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
}

/// A word for the shell. Of `-flag=value` only the value is quoted, and only if it has to be.
pub fn quoted(word: &str) -> String {
    let is_plain = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "-_+,./".contains(c));
    let quote = |text: &str| match is_plain(text) {
        true => text.to_owned(),
        false => shlex::Quoter::new().allow_nul(true).quote(text).unwrap_or_default().into_owned(),
    };
    match word.split_once('=').filter(|(flag, _)| flag.starts_with('-') && is_plain(flag)) {
        Some((flag, value)) => format!("{flag}={}", quote(value)),
        None => quote(word),
    }
}
