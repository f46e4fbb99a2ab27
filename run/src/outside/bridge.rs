//! Carrying a module from the built-in LLVM to the subject, and back.

use std::cmp::Ordering;
use std::sync::LazyLock;

use irmut_ir::generic_intrinsics;
use irmut_ir::{Module, ReadError};
use irmut_mutation::Exclusions;

use super::Outside;
use crate::Unusable;
use crate::dialects::BuiltInDialect;
use crate::last_words::gist;
use crate::respell::{Dialect, name_in, respell};

/// Instructions that no rewrite can stand in for, each with what rules it out of mutants.
const INSTRUCTIONS: [(&str, &str); 7] = [
    ("atomicrmw fadd ptr %p, <2 x half> poison monotonic", "atomicrmw+vector"),
    ("atomicrmw uinc_wrap ptr %p, i8 1 monotonic", "atomicrmw.uinc_wrap"),
    ("atomicrmw udec_wrap ptr %p, i8 1 monotonic", "atomicrmw.udec_wrap"),
    ("atomicrmw usub_cond ptr %p, i8 1 monotonic", "atomicrmw.usub_cond"),
    ("atomicrmw usub_sat ptr %p, i8 1 monotonic", "atomicrmw.usub_sat"),
    ("atomicrmw fmaximum ptr %p, half poison monotonic", "atomicrmw.fmaximum"),
    ("atomicrmw fminimum ptr %p, half poison monotonic", "atomicrmw.fminimum"),
];

/// What a complaint about one module has in common with others of its kind: the message, and the
/// word at which the reader stopped.
fn cause(message: &str, line: &str, column: usize) -> String {
    let rest = line.get(column.saturating_sub(1)..).unwrap_or_default();
    let word: String = rest.chars().take_while(|c| c.is_ascii_alphanumeric() || *c == '_').collect();
    let is_keyword = word.starts_with(|first: char| first.is_ascii_lowercase());
    gist(message.lines().next().unwrap_or_default())
        + &if is_keyword { format!(", at {word}") } else { String::new() }
}

impl Outside {
    /// Whether its IR is older or newer than the built-in LLVM's. A patch release changes none.
    pub(super) fn age(&self) -> Ordering {
        static BUILT_IN: LazyLock<Vec<u32>> = LazyLock::new(|| {
            irmut_ir::llvm_version().split('.').filter_map(|part| part.parse().ok()).take(2).collect()
        });
        self.version().0[..2].cmp(&BUILT_IN)
    }

    /// What it is to be sent. A newer LLVM upgrades only bitcode fully, and an older one misreads it.
    pub(super) fn carry_in(&self, module: &Module) -> Result<Vec<u8>, Unusable> {
        match self.age() {
            Ordering::Equal => Ok(module.to_text().into_bytes()),
            Ordering::Greater => Ok(module.to_bitcode()),
            Ordering::Less => {
                let respelt = respell(&module.to_text(), &BuiltInDialect, self);
                match respelt.lacking {
                    Some(intrinsic) => Err(self.not_read(&format!("it lacks {intrinsic}"))),
                    None => Ok(respelt.text.into_bytes()),
                }
            }
        }
    }

    /// Text that it takes for just this module, if it reads it at all. That spares asking what it has read,
    /// and text is quicker to write and read than bitcode.
    pub(super) fn exact_text(&self, module: &Module) -> Option<String> {
        let text = module.to_text();
        match self.age() {
            Ordering::Equal => Some(text),
            // Only the reader of bitcode upgrades an attribute that is a string.
            Ordering::Greater => (!text.contains("\"=\"")).then_some(text),
            Ordering::Less => Some(respell(&text, &BuiltInDialect, self))
                .filter(|respelt| respelt.dropped.is_empty() && respelt.lacking.is_none())
                .map(|respelt| respelt.text),
        }
    }

    /// `complaint` is its reader's or its verifier's.
    pub(super) fn not_read(&self, complaint: &str) -> Unusable {
        // The reader's is `FILE:LINE:COLUMN: error: MESSAGE`, and then the line.
        let (place, message) = complaint.split_once("error: ").unwrap_or(("", complaint));
        let column = place.rsplit(':').nth(1).and_then(|column| column.parse().ok());
        let cause = cause(message, message.lines().nth(1).unwrap_or_default(), column.unwrap_or(usize::MAX));
        Unusable::NotCarried(format!("LLVM {} cannot read the input: {cause}", self.version()))
    }

    /// A module that it printed. A result may lose promises that the built-in LLVM cannot express,
    /// which can hide a miscompile but not make one up. A source must mean just what it meant.
    pub(super) fn carry_back(&self, text: &str, is_source: bool) -> Result<Module, Unusable> {
        self.carry_back_by(text, is_source, |text| Module::parse(text))
    }

    pub(super) fn carry_back_by(
        &self,
        text: &str,
        is_source: bool,
        parse: impl FnOnce(&str) -> Result<Module, ReadError>,
    ) -> Result<Module, Unusable> {
        let not_back = |cause| {
            Unusable::NotCarried(format!("irmut cannot read what LLVM {} wrote: {cause}", self.version()))
        };
        let respelt = (self.age() != Ordering::Equal).then(|| respell(text, self, &BuiltInDialect));
        if let Some(lost) = respelt.as_ref().and_then(|respelt| respelt.dropped.first()).filter(|_| is_source)
        {
            return Err(not_back(lost.clone()));
        }
        let text = respelt.as_ref().map_or(text, |respelt| &respelt.text);
        parse(text).map_err(|ReadError { line, column, cause: message, .. }| {
            let line = line.and_then(|line| text.lines().nth(line as usize - 1));
            not_back(cause(
                &message,
                line.unwrap_or_default(),
                column.map_or(usize::MAX, |column| column as usize),
            ))
        })
    }

    /// A module as it prints it, which is how its own tools will read it.
    pub fn spell(&self, module: &Module) -> Option<String> {
        self.read(&self.carry_in(module).ok()?).ok()?.ok()
    }

    /// The module that it gets in place of this one.
    pub fn as_read(&self, module: &Module) -> Option<Module> {
        (self.age() == Ordering::Less).then(|| self.carry_back(&self.spell(module)?, true).ok())?
    }

    /// What the built-in LLVM can build, and this one cannot be given.
    pub fn lacks(&self) -> Exclusions {
        if self.age() != Ordering::Less {
            return Exclusions::default();
        }
        let intrinsics = generic_intrinsics().filter(|name| name_in(self, name).is_none());
        let is_lacking = |sample| !self.reads(&format!("define void @f(ptr %p) {{ {sample} ret void }}"));
        let instructions =
            INSTRUCTIONS.iter().filter(|(sample, _)| is_lacking(sample)).map(|(_, rule)| *rule);
        let mut lacks = Exclusions::default();
        intrinsics
            .chain(instructions)
            .filter_map(|rule| rule.parse().ok())
            .for_each(|rule| lacks.extend(&rule));
        lacks
    }
}
