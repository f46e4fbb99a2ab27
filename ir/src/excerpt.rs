//! Text that is only a part of a module, or has one inside it, as people copy it from a page.

use crate::ReadError;

/// The bytes outside comments and strings, with the position and line of each.
pub(crate) fn code(text: &[u8]) -> impl Iterator<Item = (usize, u32, u8)> {
    let (mut line, mut closer) = (1, None);
    text.iter().enumerate().filter_map(move |(at, &byte)| {
        let is_code = closer.is_none();
        closer = match (closer, byte) {
            (Some(b'\n'), b'\n' | b'\r') | (Some(b'"'), b'"') => None,
            (None, b';') => Some(b'\n'),
            (None, b'"') => Some(b'"'),
            (unchanged, _) => unchanged,
        };
        line += u32::from(byte == b'\n');
        is_code.then_some((at, line, byte))
    })
}

/// Names the attribute groups that `text` uses but does not define, which LLVM drops without a word.
pub fn missing_attribute_groups(text: &[u8]) -> Option<ReadError> {
    if crate::module::is_bitcode(text) {
        return None;
    }
    let (mut used, mut defined) = (Vec::new(), std::collections::BTreeSet::new());
    for (at, line, _) in code(text).filter(|&(.., byte)| byte == b'#') {
        let digits = text[at + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let Ok(group) = String::from_utf8_lossy(&text[at + 1..][..digits]).parse::<u32>() else { continue };
        match text[..at].trim_ascii_end().ends_with(b"attributes") {
            true => _ = defined.insert(group),
            false => used.push((group, line)),
        }
    }
    // Each group is named once.
    used.retain(|&(group, _)| defined.insert(group));
    let names: Vec<_> = used.iter().map(|(group, _)| format!("#{group}")).collect();
    let cause = format!(
        "no line defines the attribute group {}, so LLVM drops what it said; {FILTERS}",
        names.join(" or ")
    );
    Some(ReadError { line: Some(used.first()?.1), ..ReadError::new(cause) })
}

const FILTERS: &str = "if this is from Compiler Explorer, turn its filters off";

/// Adds to the parser's complaint what the text looks like, and what it lacks.
pub(crate) fn explained(error: ReadError, text: &[u8]) -> ReadError {
    let has_line = |start: &[u8]| {
        text.split(|byte| b"\r\n".contains(byte)).any(|line| line.trim_ascii().starts_with(start))
    };
    let hint = match error.cause.as_str() {
        _ if error.column.is_none() => return error,
        _ if has_line(b"```") || has_line(b"~~~") => {
            "This is Markdown, and irmut reads only LLVM IR: remove the fences and the text around them"
                .to_owned()
        }
        _ if has_line(b"---") => "This looks like machine IR (MIR), and irmut reads only LLVM IR. \
            The module between `--- |` and `...` is that, if the file has one"
            .to_owned(),
        cause if cause.starts_with("use of undefined metadata") => {
            format!(
                "irmut reads whole modules of LLVM IR, and this one lacks the lines that define its metadata; {FILTERS}"
            )
        }
        cause
            if ["use of undefined value '@", "use of undefined type", "use of undefined comdat"]
                .iter()
                .any(|start| cause.starts_with(start)) =>
        {
            format!("irmut reads whole modules of LLVM IR, and this one lacks that declaration; {FILTERS}")
        }
        "expected top-level entity" => "irmut reads LLVM IR, as text (.ll) or bitcode (.bc)".to_owned(),
        _ => return error,
    };
    ReadError { cause: format!("{}. {hint}", error.cause), ..error }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_group_that_code_uses_and_nothing_defines_is_missing() {
        let missing = |text: &str| missing_attribute_groups(text.as_bytes()).map(|error| error.to_string());
        let text = "; #5\n@s = global [2 x i8] c\"#6\"\ndeclare void @f() #1 #10 #7\ndeclare void @g() #10\nattributes\t#1 = { cold }";
        assert!(missing(text).unwrap().starts_with("line 3: no line defines the attribute group #10 or #7,"));
        assert_eq!(
            missing(&format!("{text} attributes #7 = {{ hot }} attributes #10 = {{ hot }} #dbg_value")),
            None
        );
    }
}
