//! The flags of `opt` and `llc`, wherever they are written: in a file's comment, or after libFuzzer's own.

use crate::{Job, Work};

/// What a list of flags says. Each part is `None` or empty if it says nothing of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "each has the name of its flag")]
pub struct ToolFlags {
    pub mtriple: Option<String>,
    pub passes: Option<String>,
    /// `-O`.
    pub level: Option<u8>,
    pub mcpu: Option<String>,
    pub mattr: Vec<String>,
    pub global_isel: Option<bool>,
    /// `-load-pass-plugin`.
    pub plugins: Vec<String>,
    /// The rest, which are the options of LLVM itself, as `-name` or `-name=value`.
    pub options: Vec<String>,
}

impl ToolFlags {
    /// Reads the flags. The error names the word that is wrong.
    pub fn parse<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let (mut flags, mut words) = (Self::default(), words.into_iter());
        while let Some(word) = words.next() {
            let bare = word.strip_prefix("--").or(word.strip_prefix('-'));
            let bare = bare.ok_or_else(|| format!("{word:?} is not a flag"))?;
            let (name, attached) = match (bare.split_once('='), bare.strip_prefix('O')) {
                (Some((name, value)), _) => (name, Some(value)),
                (None, Some(level)) if level.len() == 1 => ("O", Some(level)),
                (None, _) => (bare, None),
            };
            let mut value = || {
                attached
                    .or_else(|| words.next())
                    .map(str::to_owned)
                    .ok_or_else(|| format!("{word} needs a value"))
            };
            match (name, attached) {
                ("mtriple", _) => flags.mtriple = Some(value()?),
                ("passes", _) => flags.passes = Some(value()?),
                ("load-pass-plugin", _) => flags.plugins.push(value()?),
                ("mcpu", _) => flags.mcpu = Some(value()?),
                ("mattr", _) => flags.mattr.push(value()?),
                ("O", _) => {
                    let level = value()?.parse().ok().filter(|&level| level <= 3);
                    flags.level = Some(level.ok_or_else(|| format!("{word}: the levels are 0 to 3"))?);
                }
                ("global-isel", None | Some("1" | "true")) => flags.global_isel = Some(true),
                ("global-isel", Some("0" | "false")) => flags.global_isel = Some(false),
                ("global-isel", _) => return Err(format!("{word}: the value is true or false")),
                // Code is always generated so.
                ("verify-machineinstrs", None) | ("global-isel-abort", Some("0")) => {}
                _ => flags.options.push(format!("-{bare}")),
            }
        }
        Ok(flags)
    }

    /// The first of the flags that only code generation takes.
    pub fn codegen_flag(&self) -> Option<&'static str> {
        self.level.map(|_| "-O").or(self.global_isel.map(|_| "-global-isel"))
    }

    /// A job with all that these flags say but for the plugins. The job decides between passes and a back end.
    pub fn applied_to(&self, mut job: Job) -> Job {
        match &mut job.work {
            Work::Passes(passes) => self.passes.iter().for_each(|given| passes.clone_from(given)),
            Work::Codegen { level, global_isel } => {
                (*level, *global_isel) =
                    (self.level.unwrap_or(*level), self.global_isel.unwrap_or(*global_isel));
            }
        }
        job.triple = self.mtriple.clone().or(job.triple);
        job.cpu = self.mcpu.clone().unwrap_or(job.cpu);
        job.with_flags(self.mattr.iter().map(|features| format!("-mattr={features}")))
            .with_flags(&self.options)
    }
}
