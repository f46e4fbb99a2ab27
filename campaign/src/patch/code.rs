//! The blocks and branches of a patch's lines.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use irmut_coverage::Unavailable;
use irmut_findings::{PatchLine, Way};
use irmut_run::CompiledFile;

use super::freshness::Source;

/// Where code was only taken out, the first line with code within this many stands for the change.
const REACH_OF_A_REMOVAL: u64 = 8;

/// The starts of statements that no run is meant to get past, or that only debug output runs.
const CHECKS: [&str; 4] = ["assert(", "llvm_unreachable(", "report_fatal_error(", "LLVM_DEBUG("];

/// One machine branch of a changed line.
#[derive(Clone, Debug)]
pub struct Fork {
    /// The line, as a place in [`ChangedCode::lines`].
    pub line: usize,
    pub block: u32,
    /// The block at the end of each way that matters, and how a report names that way.
    pub ways: Vec<(u32, Way)>,
}

#[derive(Clone, Debug, Default)]
pub struct ChangedCode {
    pub lines: Vec<PatchLine>,
    pub forks: Vec<Fork>,
}

fn indent(text: &str) -> usize {
    text.len() - text.trim_start().len()
}

fn is_blank(text: &str) -> bool {
    let code = text.trim_start();
    code.is_empty() || code.starts_with("//") || code.starts_with('#')
}

impl Source {
    fn text(&self, line: u64) -> &str {
        self.lines.get(&line).map_or("", |text| text)
    }

    /// The line on which the statement at `line` starts. The body of an `if` is a statement of its own.
    fn statement_start(&self, line: u64) -> u64 {
        let brackets = |text: &str| text.matches('(').count() as isize - text.matches(')').count() as isize;
        let ends = |text: &str| is_blank(text) || text.trim_end().ends_with([';', '{', '}', ':']);
        let after_end = (1..=line).rev().find(|&at| ends(self.text(at - 1))).unwrap_or(line);
        let (mut start, mut open) = (after_end, 0);
        for at in after_end..line {
            open += brackets(self.text(at));
            if open == 0 && (self.text(at).trim_end().ends_with(')') || self.text(at).trim() == "else") {
                start = at + 1;
            }
        }
        start
    }

    fn is_check(&self, line: u64) -> bool {
        CHECKS.iter().any(|start| self.text(self.statement_start(line)).trim_start().starts_with(start))
    }

    /// A brace has only the code of destructors, which seldom have anything to do.
    fn matters(&self, line: u64) -> bool {
        let is_punctuation = |text: &String| !text.replace("else", "").contains(char::is_alphanumeric);
        !self.lines.get(&line).is_some_and(is_punctuation) && !self.is_check(line)
    }

    /// Whether the next line only runs after this one, as the right side of its `&&`.
    fn guards_next(&self, line: u64) -> bool {
        let depths = self.text(line).chars().scan(0, |depth, character| {
            *depth += i32::from(character == '(') - i32::from(character == ')');
            Some(*depth)
        });
        self.text(line).trim_end().ends_with("&&") && depths.min() >= Some(0)
    }

    /// The later lines that cannot run unless `line` has: those that it guards, and if it starts a statement
    /// those up to the end of its block, by their indentation.
    fn dominated(&self, line: u64) -> impl Iterator<Item = u64> {
        let (text, depth) = (self.text(line).trim_start(), indent(self.text(line)));
        let is_entered_first = !["else", "}", "case ", "default"].iter().any(|start| text.starts_with(start));
        let dominates = depth > 0 && is_entered_first && self.statement_start(line) == line;
        let is_inside = move |at: &u64| {
            let is_label = |text: &str| text.trim_start().starts_with("case ") && indent(text) <= depth;
            dominates
                && self
                    .lines
                    .get(at)
                    .is_some_and(|text| is_blank(text) || indent(text) >= depth && !is_label(text))
        };
        let guarded = (line..).take_while(|&at| self.guards_next(at)).count() as u64;
        (line + 1..).take_while(move |at| *at <= line + guarded || is_inside(at))
    }
}

impl ChangedCode {
    pub fn add(&mut self, name: &Path, source: &Source, compiled: &CompiledFile) -> Result<(), Unavailable> {
        let has_code = BTreeSet::from_iter(compiled.code.lines.iter().map(|code| code.line));
        let mut changed = BTreeSet::new();
        for edit in &source.edits {
            let counts = |line: &u64| has_code.contains(line) && source.matters(*line);
            changed.extend((edit.line..).take(edit.added.len()).filter(counts));
            let removes_code = edit.removed.iter().any(|text| !is_blank(text));
            let end = edit.line.saturating_add(edit.added.len() as u64);
            if removes_code && changed.range(edit.line..end).next().is_none() {
                let before = (edit.line.saturating_sub(REACH_OF_A_REMOVAL)..edit.line).rev();
                changed.extend((end..).take(REACH_OF_A_REMOVAL as usize).chain(before).find(counts));
            }
        }
        let (own, mut places) = (compiled.blocks_by_line(|line| changed.contains(&line)), BTreeMap::new());
        for (&line, blocks) in &own {
            // An optimiser may leave a line only the code of a rare path, such as freeing a large vector.
            let last = own.keys().next_back().copied().unwrap_or(line);
            let later = source.dominated(line).take_while(|&at| at <= last).filter_map(|at| own.get(&at));
            let blocks = Vec::from_iter(BTreeSet::from_iter(later.flatten().chain(blocks).copied()));
            places.insert(line, self.lines.len());
            self.lines.push(PatchLine {
                place: format!("{}:{line}", name.display()),
                code: source.text(line).trim().to_owned(),
                blocks,
            });
        }
        for decision in compiled.decisions(|line| places.contains_key(&line))? {
            let (line, column) = decision.place;
            let ways = decision
                .ways
                .into_iter()
                .flatten()
                .filter(|(_, to)| to.is_none_or(|to| !source.is_check(to)));
            let ways = ways.map(|(block, to)| (block, Way { column, to_line: to.filter(|&to| to != line) }));
            self.forks.push(Fork { line: places[&line], block: decision.block, ways: ways.collect() });
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::patch::diff;

    #[test]
    fn a_line_has_run_if_one_has_that_cannot_run_without_it() {
        let lines = [
            "  Vector v;",
            "  if (a ||",
            "      (b &&",
            "       c) &&",
            "      d)",
            "    f();",
            "  g();",
            "}",
        ];
        let added: String = lines.iter().map(|line| format!("+{line}\n")).collect();
        let change =
            diff::parse(format!("--- a/x.c\n+++ b/x.c\n@@ -0,0 +1,8 @@\n{added}").as_bytes()).unwrap();
        let source = Source::new(&change[0], None);
        let last_dominated =
            Vec::from_iter((1..=7).map(|line| source.dominated(line).last().unwrap_or(line)));
        assert_eq!(last_dominated, [7, 7, 4, 4, 5, 6, 7]);
    }
}
