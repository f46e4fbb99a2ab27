//! Which functions of a test a patch touches. The others are far from its code, and would take most of the time.

use std::collections::BTreeSet;

use super::diff::Edit;

/// The name that a `define` line gives, unless it has escapes.
fn defined_by(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix("define ")?.split_once('@')?.1;
    rest.strip_prefix('"').map_or_else(|| rest.split(['(', ' ']).next(), |quoted| quoted.split('"').next())
}

/// The functions in which the edits lie. A `CHECK` line above a function belongs to it.
pub fn functions(text: &str, edits: &[Edit]) -> BTreeSet<String> {
    let is_code = |line: &String| !line.trim().is_empty();
    let lines = edits.iter().filter(|edit| edit.added.iter().chain(&edit.removed).any(is_code));
    let touched = BTreeSet::from_iter(lines.flat_map(|edit| (edit.line..).take(edit.added.len().max(1))));
    let (mut functions, mut inside, mut is_touched) = (BTreeSet::new(), None, false);
    for (number, line) in (1..).zip(text.lines()) {
        let code = line.split(';').next().unwrap_or_default().trim();
        inside = defined_by(line).or(inside);
        let is_of_a_function = inside.is_some()
            || code.is_empty() && line.contains(':') && !line.contains("RUN:") && !line.contains("NOTE:");
        is_touched |= is_of_a_function && touched.contains(&number);
        if let Some(name) = inside.take_if(|_| code.ends_with('}') && !code.contains('=')) {
            functions.extend(std::mem::take(&mut is_touched).then(|| name.to_owned()));
        }
    }
    functions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_belongs_to_the_function_around_it_or_else_below_it() {
        let text = "; RUN: opt\ndefine void @a() {\n  ret void\n}\n\n; CHECK-LABEL: b\ndefine void @\"b c\"() { ret void }\ndeclare void @d()";
        let touched = |line| {
            let mut edit = Edit::default();
            (edit.line, edit.added) = (line, vec![text.lines().nth(line as usize - 1).unwrap().to_owned()]);
            Vec::from_iter(functions(text, &[edit])).join("|")
        };
        assert_eq!(Vec::from_iter((1..=8).map(touched)), ["", "a", "a", "a", "", "b c", "b c", ""]);
    }
}
