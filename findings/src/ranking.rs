//! Which findings come first, and what LLVM's maintainers do with the rest.

use std::cmp::Reverse;

use irmut_run::facts::is_experimental;

use crate::{FinePrint, Novelty, Record, Severity, Standing};

impl Record {
    /// Sorts what a user should read first to the front: what is new and has yet to be reported, the worst of that first.
    pub fn rank(&self) -> impl Ord + use<> {
        let is_old = self.baseline == Some(Novelty::Old);
        let is_closed = self.finding.fine_print().is_some_and(is_closed_by_design);
        (
            self.is_gone,
            is_old,
            is_old && !self.is_in_patch,
            self.age,
            self.standing()
                .filter(|&standing| standing != Standing::Unreported)
                .map(|standing| standing as u8),
            Reverse(self.severity()),
            is_experimental(&self.cause.place),
            is_closed,
            self.has_rare_types,
            self.known.is_some(),
            self.instructions,
            self.id.clone(),
        )
    }

    /// What is left to do about it, if it is a known bug.
    pub fn standing(&self) -> Option<Standing> {
        self.known.as_ref().map(|bug| bug.standing(&self.llvm))
    }

    pub(crate) fn is_old_in_patch(&self) -> bool {
        self.is_in_patch && !self.is_gone && self.baseline == Some(Novelty::Old)
    }

    /// Its severity, and whether it is new, old, gone, experimental, known or by design, as in `poison, known`.
    pub fn labels(&self) -> String {
        let labels = [
            if self.is_gone { Some("no longer fires") } else { self.baseline.map(Novelty::name) },
            self.is_old_in_patch().then_some("in the changed code"),
            Some(self.severity().name()),
            is_experimental(&self.cause.place).then_some("experimental"),
            self.known.as_ref().map(|_| "known"),
            self.standing().map(Standing::words),
            self.finding.fine_print().filter(|&class| is_closed_by_design(class)).map(|_| "by design"),
        ];
        Vec::from_iter(labels.into_iter().flatten()).join(", ")
    }
}

/// As in `2 wrong-value, 5 poison`.
pub fn by_severity<'a>(records: impl Iterator<Item = &'a Record> + Clone) -> String {
    let count = |&severity: &Severity| {
        let count = records.clone().filter(|record| record.severity() == severity).count();
        (count > 0).then(|| format!("{count} {severity}"))
    };
    Vec::from_iter(Severity::ALL.iter().filter_map(count)).join(", ")
}

fn is_closed_by_design(class: FinePrint) -> bool {
    matches!(class, FinePrint::SignallingNan | FinePrint::Denormals | FinePrint::Undef)
}

/// What became of earlier reports of a class. The numbers are threads of llvm/llvm-project.
pub(crate) fn treatment(class: FinePrint) -> &'static str {
    match class {
        FinePrint::NanBits => {
            "Only a NaN's sign or payload shows it. LLVM has fixed such bugs, as being of no practical effect \
             (`llvm-project#136648`)."
        }
        FinePrint::SignallingNan => {
            "Only a signalling NaN shows it. LLVM closes such reports as by design (`llvm-project#97837`)."
        }
        FinePrint::ZeroSign => {
            "Only the sign of a zero under `nsz` shows it. LLVM 23 changed what `nsz` allows \
             (`llvm-project#180906`), so try it there first."
        }
        FinePrint::Denormals => {
            "Only a subnormal under a denormal mode shows it. LLVM closes such reports as by design \
             (`llvm-project#185253`)."
        }
        FinePrint::Undef => {
            "Only `undef` shows it. By design, LLVM fixes such bugs only if a real program suffers \
             (`llvm-project#218908`)."
        }
        FinePrint::SpreadPoison => {
            "Poison spreads between lanes or bytes. LLVM accepts such reports, but they stay open for years \
             (`llvm-project#99268`)."
        }
        FinePrint::Provenance => "The pointer has the right address, and only its provenance differs.",
        FinePrint::Errno => "Only `errno` shows it.",
        FinePrint::Loose => "The value is one that fast-math flags or an inexact function let vary.",
        _ => "Only the LangRef's fine print shows it.",
    }
}
