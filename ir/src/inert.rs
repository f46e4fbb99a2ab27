//! Makes text from a stranger's file safe to show to a terminal, and to give to lit.

use std::borrow::Cow;

/// What lit obeys anywhere in a file, if a colon follows.
const KEYWORDS: [&str; 7] =
    ["RUN", "XFAIL", "REQUIRES", "REQUIRES-ANY", "UNSUPPORTED", "ALLOW_RETRIES", "DEFINE"];

/// Control characters, and those that turn the direction of writing.
fn is_unprintable(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t')
        || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// The text with what a terminal would obey spelt out, as `\u001b`. JSON keeps its meaning.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let spell = |c| if is_unprintable(c) { format!("\\u{:04x}", c as u32) } else { c.to_string() };
    text.replace("\r\n", "\n").chars().map(spell).collect()
}

fn is_in_a_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '.' | '_')
}

/// The text with the last character of each of lit's and FileCheck's keywords as `spell` has it.
pub fn without_keywords(text: &str, spell: impl Fn(char) -> String) -> String {
    let ends_a_keyword = |before: &str, last| match last {
        ':' => {
            let word = before.rsplit(|c| !is_in_a_name(c)).next().unwrap_or_default();
            word.starts_with("CHECK") || KEYWORDS.iter().any(|keyword| word.ends_with(keyword))
        }
        _ => last == '.' && before.ends_with("END"),
    };
    let mut out = String::new();
    for (at, c) in text.char_indices() {
        if ends_a_keyword(&text[..at], c) { out += &spell(c) } else { out.push(c) }
    }
    out
}

/// IR that means the same, but has no keyword of lit's, and no control character in a string.
///
/// LLVM prints some strings as they are, such as the names of attributes, line ends included.
pub fn inert(ir: &str) -> String {
    let escaped = |c: char| c.to_string().bytes().map(|byte| format!("\\{byte:02X}")).collect::<String>();
    let (mut out, mut rest) = (String::with_capacity(ir.len()), ir);
    while let Some(first) = rest.chars().next() {
        let tail = &rest[first.len_utf8()..];
        let more = match first {
            '"' => tail.find('"').map(|quote| quote + 1),
            ';' => tail.find('\n'),
            '!' => tail.find(|c| !is_in_a_name(c) && !matches!(c, '$' | '\\' | ':')),
            _ if is_in_a_name(first) => {
                tail.find(|c| !is_in_a_name(c)).map(|end| end + usize::from(tail[end..].starts_with(':')))
            }
            _ => Some(0),
        };
        let token;
        (token, rest) = rest.split_at(first.len_utf8() + more.unwrap_or(tail.len()));
        let plain = without_keywords(token, escaped);
        if is_in_a_name(first) && plain != token {
            // A name or a label can have escapes only between quotation marks.
            let name = token.trim_end_matches(':');
            out += &format!("\"{}\"{}", without_keywords(name, escaped), &token[name.len()..]);
        } else {
            let is_live = |c| first == '"' && (c == '\n' || is_unprintable(c));
            plain.chars().for_each(|c| if is_live(c) { out += &escaped(c) } else { out.push(c) });
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Module;

    #[test]
    fn inert_ir_means_the_same() {
        let source = r#"$END.c = comdat any
            @END.c = global [8 x i8] c"\0DEFINE:.", comdat, section "RUN: a; XFAIL: *"
            define void @f() "k\0A; RUN: b\1B" gc "CHECK-NOT: c" {
              br label %xRUN
            xRUN: br label %END.1
            END.1: ret void
            }
            !END.m = !{}"#;
        let text = Module::parse(source).unwrap().to_text();
        let safe = inert(&text);
        for live in ["RUN:", "DEFINE:", "XFAIL:", "CHECK-NOT:", "END.", "\x1b", "\n; RUN"] {
            assert!(text.contains(live) && !safe.contains(live), "{live} in {safe}");
        }
        assert_eq!(Module::parse(&safe).unwrap().to_text(), text);
    }
}
