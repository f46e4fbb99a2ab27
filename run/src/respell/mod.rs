//! Rewrites IR text that one LLVM wrote so that another can read it.
//!
//! Nothing here knows a version. Each rewrite first asks the reader whether it takes a sample of the
//! newer spelling, so the same code serves in both directions, and for releases still to come.

mod attributes;
mod constants;
mod flags;
mod intrinsics;
mod line;

use std::collections::{BTreeSet, HashSet};

pub(crate) use intrinsics::name_in;
use irmut_ir::FloatKind;
use line::Line;

/// What can be asked of an LLVM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Question {
    /// Is this text a valid module?
    Reads,
    /// Is this word an attribute?
    HasAttribute,
    /// Is this an intrinsic, named with `llvm.` and without types?
    HasIntrinsic,
}

/// The IR that one LLVM knows.
pub(crate) trait Dialect {
    fn ask(&self, question: Question, about: &str) -> bool;

    fn reads(&self, sample: &str) -> bool {
        self.ask(Question::Reads, sample)
    }
}

/// Text for the reader, with every line where it was.
pub(crate) struct Respelt {
    pub text: String,
    /// The flags and attributes that the reader lacks, and that were left out. All are promises, so
    /// the module means no less without them.
    pub dropped: BTreeSet<String>,
    /// An intrinsic in use that the reader lacks, and would take for any declared function.
    pub lacking: Option<String>,
}

struct Rewriter<'a> {
    writer: &'a dyn Dialect,
    reader: &'a dyn Dialect,
    /// A float literal has the last type that was named before it.
    last_float: Option<FloatKind>,
    /// What the line at hand has lost.
    dropped: Vec<String>,
    lacking: Option<String>,
}

const DEBUG_RECORD: &str = r#"define void @f() !dbg !2 { #dbg_label(!3, !4) ret void }
    !llvm.dbg.cu = !{!0}
    !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
    !1 = !DIFile(filename: "", directory: "")
    !2 = distinct !DISubprogram(unit: !0, spFlags: DISPFlagDefinition)
    !3 = !DILabel(scope: !2, name: "l", file: !1, line: 1)
    !4 = !DILocation(scope: !2)"#;

pub(crate) fn respell(text: &str, writer: &dyn Dialect, reader: &dyn Dialect) -> Respelt {
    let mut rewriter = Rewriter { writer, reader, last_float: None, dropped: Vec::new(), lacking: None };
    let mut lines: Vec<_> = text.lines().map(Line::new).collect();
    let is_group = |line: &Line<'_>| line.at(0) == "attributes";
    let others = lines.iter().filter(|line| !is_group(line) && intrinsics::declared_by(line).is_none());
    let in_use =
        others.flat_map(Line::tokens).filter(|token| token.starts_with('#') || token.starts_with("@llvm."));
    let in_use: HashSet<_> = in_use.map(str::to_owned).collect();
    let (mut out, mut dropped) = (String::with_capacity(text.len()), BTreeSet::new());
    for line in &mut lines {
        let declared = intrinsics::declared_by(line);
        // Every reader gives an intrinsic attributes of its own, so those that are lost do not count.
        let is_of_intrinsics = declared.is_some() || is_group(line) && !in_use.contains(line.at(1));
        let is_idle = declared.is_some_and(|name| !in_use.contains(name))
            || line.at(0).starts_with("#dbg_") && !reader.reads(DEBUG_RECORD);
        if !is_idle {
            rewriter.rewrite(line);
        }
        dropped.extend(rewriter.dropped.drain(..).filter(|_| !is_of_intrinsics));
        // An empty group is refused, and a missing one is taken for empty.
        if is_idle || is_group(line) && line.text(4..line.len()) == "}" {
            line.replace(0..line.len(), "");
        }
        line.write_to(&mut out);
    }
    Respelt { text: out, dropped, lacking: rewriter.lacking }
}

impl Rewriter<'_> {
    fn rewrite(&mut self, line: &mut Line<'_>) {
        let is_metadata = line.at(0).starts_with('!');
        for index in 0..line.len() {
            let token = line.at(index);
            match token.bytes().next() {
                // A label or a field may have any name.
                _ if line.at(index + 1) == ":" => {}
                Some(b'0'..=b'9' | b'+' | b'-') => self.float_literal(line, index),
                Some(b'f') if token.starts_with("f0x") => self.float_literal(line, index),
                Some(b'@') if token.starts_with("@llvm.") && line.at(index + 1) == "(" => {
                    self.intrinsic(line, index)
                }
                Some(b'i') if token.as_bytes().get(1).is_some_and(u8::is_ascii_digit) => {}
                Some(b'a'..=b'z') => match (constants::float_kind(token), token) {
                    (Some(kind), _) => self.last_float = Some(kind),
                    (_, "splat") => self.splat(line, index),
                    _ if is_metadata => {}
                    _ if flags::is_opcode(token) => self.flags(line, index),
                    _ => self.attribute(line, index),
                },
                _ => {}
            }
        }
    }

    /// Leaves out a flag or an attribute.
    fn drop_promise(&mut self, line: &mut Line<'_>, index: usize, end: usize) {
        self.dropped.push(line.at(index).to_owned());
        line.replace(index..end, "");
    }
}

#[cfg(test)]
mod tests;
