//! One line of IR as tokens that can be edited, without knowing the grammar of any one version.

use std::borrow::Cow;
use std::ops::Range;

/// Few lines have more.
const USUAL_TOKENS: usize = 32;

struct Token<'t> {
    /// The white space before it.
    gap: &'t str,
    text: Cow<'t, str>,
}

pub(super) struct Line<'t> {
    tokens: Vec<Token<'t>>,
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.$+-".contains(&byte)
}

/// A comment, a string, a word or a name with its sigil is one token, and so is any other character.
fn token_length(text: &str) -> usize {
    let start = usize::from(text.starts_with(['%', '@', '!', '#']));
    let rest = &text[start..];
    match rest.bytes().next() {
        Some(b';') if start == 0 => text.len(),
        Some(b'"') => rest[1..].find('"').map_or(text.len(), |end| start + end + 2),
        Some(first) if is_in_word(first) => start + rest.bytes().take_while(|&byte| is_in_word(byte)).count(),
        _ => text.chars().next().map_or(0, char::len_utf8),
    }
}

impl<'t> Line<'t> {
    pub fn new(mut rest: &'t str) -> Self {
        let mut tokens = Vec::with_capacity((rest.len() / 3).min(USUAL_TOKENS));
        while let Some(start) = rest.bytes().position(|byte| !byte.is_ascii_whitespace()) {
            let (gap, after) = rest.split_at(start);
            let text;
            (text, rest) = after.split_at(token_length(after));
            tokens.push(Token { gap, text: text.into() });
        }
        Self { tokens }
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// Empty past the end, and for a token that was removed.
    pub fn at(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| &token.text)
    }

    pub fn tokens(&self) -> impl Iterator<Item = &str> {
        self.tokens.iter().map(|token| &*token.text)
    }

    pub fn text(&self, range: Range<usize>) -> String {
        let tokens = self.tokens.get(range).unwrap_or_default();
        tokens.iter().flat_map(|token| [token.gap, &token.text]).collect::<String>().trim().to_owned()
    }

    /// Other tokens keep their places.
    pub fn replace(&mut self, range: Range<usize>, text: impl Into<Cow<'t, str>>) {
        let end = range.end.min(self.len());
        let Some((first, rest)) = self.tokens.get_mut(range.start..end).and_then(<[_]>::split_first_mut)
        else {
            return;
        };
        rest.iter_mut().for_each(|token| (token.gap, token.text) = ("", "".into()));
        first.text = text.into();
        if first.text.is_empty() {
            first.gap = "";
        }
    }

    /// What commas part in the brackets that open at `open`, and the place after those brackets.
    pub fn items(&self, open: usize) -> (Vec<Range<usize>>, usize) {
        let (mut items, mut start, mut depth) = (Vec::new(), open + 1, 0usize);
        for index in open..self.len() {
            match self.at(index) {
                "(" | "[" | "{" | "<" => depth += 1,
                ")" | "]" | "}" | ">" if depth <= 1 => {
                    items.extend((start < index).then_some(start..index));
                    return (items, index + 1);
                }
                ")" | "]" | "}" | ">" => depth -= 1,
                "," if depth == 1 => items.push(std::mem::replace(&mut start, index + 1)..index),
                _ => {}
            }
        }
        (items, self.len())
    }

    /// The place after the attribute at `index`, with any arguments.
    pub fn end_of_attribute(&self, index: usize) -> usize {
        match self.at(index + 1) {
            "(" => self.items(index + 1).1,
            "=" => index + 3,
            _ => index + 1,
        }
    }

    pub fn write_to(&self, out: &mut String) {
        for token in &self.tokens {
            out.push_str(token.gap);
            out.push_str(&token.text);
        }
        out.push('\n');
    }
}
