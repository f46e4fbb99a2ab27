//! The shell command with which LLVM's own `opt` or `llc` does what irmut did.

use std::path::Path;

use crate::Settings;

impl Settings {
    /// The command that runs `file` so. `target` holds the flags for what the file does not state
    /// itself, and `prints` is whether the result is of interest.
    #[doc(hidden)]
    pub fn tool_command(&self, target: &[String], prints: bool, file: &Path) -> String {
        let (tool, flags, output) = match &self.codegen {
            Some(codegen) => ("llc", codegen.llc_flags(), if prints { "-o=-" } else { "-o=/dev/null" }),
            None => {
                let plugins = self.subject.plugins.iter();
                let plugins = plugins.map(|plugin| format!("-load-pass-plugin={}", plugin.file().display()));
                let flags = plugins.chain([format!("-passes={}", self.passes)]).collect();
                ("opt", flags, if prints { "-S" } else { "-disable-output" })
            }
        };
        let file = file.to_string_lossy();
        let file = if file.starts_with('-') && file != "-" { format!("./{file}") } else { file.into_owned() };
        let words =
            [&[self.subject.tool(tool)], &flags[..], &self.options, target, &[output.to_owned(), file]];
        words.concat().iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
    }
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
