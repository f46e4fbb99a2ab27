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
                let plugins = plugins.map(|plugin| format!("-load-pass-plugin={}", plugin.display()));
                let flags = plugins.chain([format!("-passes={}", self.passes)]).collect();
                ("opt", flags, if prints { "-S" } else { "-disable-output" })
            }
        };
        let file = as_argument(file);
        let words = [
            &[self.subject.tool(tool).unwrap_or(tool.to_owned())],
            &flags[..],
            &self.options,
            target,
            &[output.to_owned(), file],
        ];
        line(&words.concat())
    }

    /// Where the subject came without the tool of [`Self::tool_command`]: the command with which
    /// irmut itself runs `file` so.
    #[doc(hidden)]
    pub fn command_without_tools(&self, file: &Path) -> Option<String> {
        if self.subject.tool(if self.codegen.is_some() { "llc" } else { "opt" }).is_some() {
            return None;
        }
        let mut words = vec!["irmut".to_owned(), "replay".to_owned()];
        words.extend(self.subject.outside.iter().map(|llvm| format!("--llvm={}", llvm.path.display())));
        words.extend(self.subject.plugins.iter().map(|plugin| format!("--plugin={}", plugin.display())));
        match &self.codegen {
            Some(codegen) => {
                let flags = codegen
                    .llc_flags()
                    .into_iter()
                    .filter(|flag| !flag.contains("abort") && !flag.starts_with("-verify"));
                words.extend(["--codegen".to_owned()].into_iter().chain(flags));
            }
            None => words.push(format!("--passes={}", self.passes)),
        }
        words.extend(self.triple.iter().map(|triple| format!("--mtriple={triple}")));
        words.extend(self.options.iter().map(|option| format!("--llvm-option={option}")));
        Some(line(&[words, vec![as_argument(file)]].concat()))
    }
}

fn as_argument(file: &Path) -> String {
    let file = file.to_string_lossy();
    if file.starts_with('-') && file != "-" { format!("./{file}") } else { file.into_owned() }
}

fn line(words: &[String]) -> String {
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
