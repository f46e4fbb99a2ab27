//! A job as a file's opening comments: `; passes: P` or `; codegen: LLC-FLAGS`, and `; options: LLVM-OPTIONS`.

use irmut_ir::Codegen;

use crate::command::line;
use crate::{Job, ToolFlags};

/// A file with a line feed for each lone carriage return, which also ends a line for LLVM.
pub(crate) fn with_line_feeds(file: &[u8]) -> Vec<u8> {
    let is_lone_return = |at: usize| file[at] == b'\r' && file.get(at + 1) != Some(&b'\n');
    (0..file.len()).map(|at| if is_lone_return(at) { b'\n' } else { file[at] }).collect()
}

/// A file as text, in which to look for comments. Bitcode has none.
pub fn text_of(file: &[u8]) -> String {
    let text = if irmut_ir::is_bitcode(file) { &[] } else { file };
    String::from_utf8_lossy(&with_line_feeds(text)).trim_start_matches('\u{FEFF}').to_owned()
}

/// What follows `key` in a file's opening comments.
pub fn opening_comment(file: &[u8], key: &str) -> Option<String> {
    let file = file.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(file);
    let lines = file.split(|byte| b"\n\r".contains(byte)).map(<[u8]>::trim_ascii);
    let mut comments = lines.filter(|line| !line.is_empty()).map_while(|line| line.strip_prefix(b";"));
    let value = comments.find_map(|comment| comment.trim_ascii_start().strip_prefix(key.as_bytes()))?;
    Some(String::from_utf8_lossy(value.trim_ascii()).into_owned())
}

/// Whether a file's opening comments name passes or a back end.
pub fn names_work(file: &[u8]) -> bool {
    ["passes:", "codegen:"].iter().any(|key| opening_comment(file, key).is_some())
}

fn flags_in(file: &[u8], key: &str) -> Result<Option<ToolFlags>, String> {
    let Some(line) = opening_comment(file, &format!("{key}:")) else { return Ok(None) };
    let words = shlex::split(&line).ok_or_else(|| "a quotation mark is not closed".to_owned());
    let flags = words.and_then(|words| ToolFlags::parse(words.iter().map(String::as_str)));
    flags.map(Some).map_err(|cause| format!("in the {key} comment, {cause}"))
}

impl Job {
    /// The same job as a file's opening comments change it. The error names a flag that is not understood.
    pub fn with_comments(&self, file: &[u8]) -> Result<Self, String> {
        let mut job = self.with_passes(opening_comment(file, "passes:").as_deref().unwrap_or(self.passes()));
        job.is_foreign |= names_work(file) || opening_comment(file, "options:").is_some();
        if let Some(flags) = flags_in(file, "codegen")? {
            if let Some(other) = flags.options.first().or(flags.passes.as_ref()) {
                return Err(format!(
                    "the codegen comment has {other}, which is not -O0 to -O3, -mtriple, -mcpu, -mattr or \
                     -global-isel; LLVM's other options go in an options comment"
                ));
            }
            job = flags.applied_to(job.with_codegen(Codegen::default()));
        }
        let Some(mut flags) = flags_in(file, "options")? else { return Ok(job) };
        if !flags.plugins.is_empty() {
            return Err("the options comment loads a plugin, which only --plugin may do".to_owned());
        }
        if let Some(flag) = flags.codegen_flag().or(flags.passes.as_ref().map(|_| "-passes")) {
            return Err(format!("the options comment has {flag}, which goes in a passes or codegen comment"));
        }
        flags.mtriple = job.triple.take().or(flags.mtriple);
        Ok(flags.applied_to(job))
    }

    /// The comment lines for a file that has its own triple.
    pub fn comments(&self) -> String {
        let work = match self.codegen() {
            Some(codegen) => format!("; codegen: {}", codegen.llc_flags().join(" ")),
            None => format!("; passes: {}", self.passes()),
        };
        let options = (!self.flags().is_empty()).then(|| format!("; options: {}", line(&self.flags())));
        [work].into_iter().chain(options).map(|line| line.replace(['\n', '\r'], " ") + "\n").collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_are_read_back_as_they_were_written() {
        let read = |text: &str| Job::default().with_comments(text.as_bytes());
        let job = read("; codegen: -mtriple=aarch64 -O0 -mcpu=cortex-a53 -mattr=+sve,-neon -global-isel\n");
        let (job, mut codegen) =
            (job.unwrap(), Codegen { level: 0, global_isel: true, ..Codegen::default() });
        (codegen.cpu, codegen.features) = ("cortex-a53".into(), "+sve,-neon".into());
        assert_eq!((job.codegen(), job.triple.as_deref()), (Some(codegen), Some("aarch64")));
        assert_eq!(read(&job.comments()), Ok(Job { triple: None, ..job }));
        let job = read("; passes: gvn\n; options: -mtriple=arm --a -mcpu=x -b='c d'").unwrap();
        assert_eq!((job.options.join("|"), &*job.cpu), ("-a|-b=c d".to_owned(), "x"));
        assert_eq!(read(&job.comments()), Ok(Job { triple: None, ..job }));
        assert!(read("; codegen: -fast-isel").unwrap_err().contains("-fast-isel"));
        assert_eq!(read("@g = global i8 0\n; passes: gvn"), Ok(Job::default()));
    }
}
