//! What a server prints when it logs its passes. The C API has no other way to tell of them.

use irmut_ir::pass_of_class;

const STARTS: &str = "Running pass: ";
const DUMP: &str = "*** IR Dump Before ";
const INVALIDATIONS: [&str; 2] = ["Invalidating analysis: ", "Clearing all analysis results"];
const CHATTER: [&str; 3] = ["Running analysis: ", "Skipping pass", "Verifying "];

/// One pass that started.
pub(super) struct LoggedPass<'l> {
    /// As a pipeline calls it.
    pub name: String,
    /// The module as it got it, if the log has modules.
    pub input: &'l str,
    /// A pass that changes the module makes some analysis stale.
    pub invalidates: bool,
}

pub(super) struct Log<'l> {
    pub passes: Vec<LoggedPass<'l>>,
    /// What LLVM printed besides.
    pub rest: String,
}

/// Passes are mostly named after their classes, so this names one that the built-in LLVM does not have.
pub(crate) fn name_by_convention(class: &str) -> String {
    let class: Vec<char> =
        class.rsplit("::").next().unwrap_or(class).trim_end_matches("Pass").chars().collect();
    let starts_word = |at: usize| {
        let is_lower = |at: usize| class.get(at).is_some_and(char::is_ascii_lowercase);
        at > 0 && class[at].is_ascii_uppercase() && (is_lower(at - 1) || is_lower(at + 1))
    };
    let letters =
        (0..class.len()).flat_map(|at| starts_word(at).then_some('-').into_iter().chain([class[at]]));
    letters.collect::<String>().to_lowercase()
}

/// `None` for what only runs other passes, and for the verifier, which only some runs have.
fn pass_named(class: &str) -> Option<String> {
    let name = pass_of_class(class).filter(|_| class != "VerifierPass")?;
    Some(if name == class && !class.contains('<') { name_by_convention(class) } else { name })
}

impl<'l> Log<'l> {
    pub fn read(text: &'l str) -> Self {
        let mut log = Self { passes: Vec::new(), rest: String::new() };
        let (mut offset, mut dump_start, mut dump) = (0, None, "");
        for line in text.split_inclusive('\n') {
            let starts_with_any = |marks: &[&str]| marks.iter().any(|mark| line.starts_with(mark));
            if let Some(rest) = line.strip_prefix(STARTS) {
                dump = dump_start.take().map_or(dump, |start| &text[start..offset]);
                let name = pass_named(rest.split(" on ").next().unwrap_or_default());
                log.passes.extend(name.map(|name| LoggedPass { name, input: dump, invalidates: false }));
            } else if line.trim_start_matches([';', ' ']).starts_with(DUMP) {
                dump_start = Some(offset + line.len());
            } else if starts_with_any(&INVALIDATIONS) {
                log.passes.last_mut().into_iter().for_each(|pass| pass.invalidates = true);
            } else if dump_start.is_none() && !starts_with_any(&CHATTER) {
                log.rest += line;
            }
            offset += line.len();
        }
        log
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_get_their_pipelines_names_and_the_rest_is_kept() {
        let text = "; *** IR Dump Before SROAPass on f ***\nfirst\nRunning pass: SROAPass on f (2 instructions)\n\
                    Running analysis: A on f\nInvalidating analysis: A on f\n\
                    *** IR Dump Before BrandNewSSAFoldPass on f ***\nsecond\nRunning pass: BrandNewSSAFoldPass on f\n\
                    LLVM ERROR: no\n";
        let log = Log::read(text);
        let passes: Vec<_> =
            log.passes.iter().map(|pass| (&*pass.name, pass.input, pass.invalidates)).collect();
        assert_eq!(passes, [("sroa", "first\n", true), ("brand-new-ssa-fold", "second\n", false)]);
        assert_eq!(log.rest, "LLVM ERROR: no\n");
    }
}
