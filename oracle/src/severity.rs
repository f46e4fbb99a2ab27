//! How much a difference matters to LLVM's maintainers.

use std::fmt;
use std::str::FromStr;

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use crate::bits::Bits;
use crate::inputs::Input;
use crate::machine::Run;
use crate::refine::{Difference, Flaw};
use crate::show::fault;
use crate::value::{LaneType, Marks, Origin};
use crate::verdict::Fault;

/// The rank of a finding. A worse one compares greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Severity {
    /// It shows only in some [`FinePrint`] of the LangRef.
    #[default]
    FinePrint,
    /// The target has poison or undefined behaviour where the source has none, or a wrong value that
    /// needs poison in the input.
    Poison,
    /// A crash, hang, memory blow-up, invalid IR or a complaint of the machine verifier.
    Crash,
    /// On an input with no poison, the target gives another value or effect, or never returns.
    WrongValue,
}

impl Severity {
    /// The worst first.
    pub const ALL: &[Self] = &[Self::WrongValue, Self::Crash, Self::Poison, Self::FinePrint];

    /// The name in reports, flags and JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::FinePrint => "fine-print",
            Self::Poison => "poison",
            Self::Crash => "crash",
            Self::WrongValue => "wrong-value",
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}

impl FromStr for Severity {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.iter().copied().find(|severity| severity.name() == name);
        known.ok_or_else(|| format!("{name:?} is not wrong-value, crash, poison or fine-print"))
    }
}

/// A corner of the LangRef in which a difference has little or no practical effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FinePrint {
    /// The sign or payload of a NaN.
    NanBits,
    /// Whether a signalling NaN is quieted, or treated like a quiet one.
    SignallingNan,
    /// The sign of a zero under `nsz`.
    ZeroSign,
    /// A subnormal under a denormal mode.
    Denormals,
    /// `undef`.
    Undef,
    /// Which object a pointer with the right address belongs to.
    Provenance,
    /// Poison that spreads between lanes or bytes.
    SpreadPoison,
    /// A value that fast-math flags or an inexact function let vary.
    Loose,
    /// Whether a function of `math.h` sets `errno`.
    Errno,
}

bitflags! {
    /// The corners of the LangRef that one run has touched.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Corners: u8 {
        const COMPUTED_NAN = 1;
        /// A NaN was stored or cast, or gave its sign to a number.
        const EXPOSED_NAN = 1 << 1;
        const SIGNALLING_NAN = 1 << 2;
        /// `nsz` met a zero.
        const FREE_ZERO = 1 << 3;
        const FLIPPED_ZERO = 1 << 4;
        const DENORMAL = 1 << 5;
        const SPREAD_POISON = 1 << 6;
        /// An operation was given undef.
        const UNDEF = 1 << 7;
    }
}

pub(crate) type Rank = (Severity, Option<FinePrint>);

pub(crate) fn rank(input: &Input, source: &Run, target: &Run, difference: &Difference) -> Rank {
    let fine_print = fine_print(source.notes.corners, target.notes.corners, &difference.flaw);
    let severity = match fault(&difference.flaw) {
        _ if fine_print.is_some() => Severity::FinePrint,
        Fault::Poison | Fault::Undefined => Severity::Poison,
        _ if has_poison(input, source) => Severity::Poison,
        _ => Severity::WrongValue,
    };
    (severity, fine_print)
}

fn fine_print(source: Corners, target: Corners, flaw: &Flaw) -> Option<FinePrint> {
    let (either, fault) = (source | target, fault(flaw));
    let lanes =
        if let Flaw::Lane { kind, source, target } = flaw { Some((kind, source, target)) } else { None };
    let loses_or_gains_a_nan = lanes.is_some_and(|(kind, source, target)| {
        matches!(kind, LaneType::Float(format) if format.is_nan(&source.bits) != format.is_nan(&target.bits))
    });
    let is_a_sign_as_bits = lanes.is_some_and(|(kind, source, target)| {
        let sign = Bits::from(1).shl(kind.width().saturating_sub(1));
        let is_zero_and_sign = |zero: &Bits, other: &Bits| zero.is_zero() && *other == sign;
        matches!(kind, LaneType::Int(8..))
            && (is_zero_and_sign(&source.bits, &target.bits) || is_zero_and_sign(&target.bits, &source.bits))
    });
    let is_poison = matches!(fault, Fault::Poison | Fault::Undefined);
    let shows_nan_bits = either.contains(Corners::COMPUTED_NAN | Corners::EXPOSED_NAN);
    // Where both sides spread poison, a flag of the target's may still have made it. That of the input is no flag's.
    let is_from_input = lanes.is_some_and(|(.., target)| target.origin == Origin::INPUT);
    let spreading = if is_from_input { target } else { target - source };
    Some(match fault {
        _ if matches!(flaw, Flaw::Errno(_)) => FinePrint::Errno,
        Fault::Undef => FinePrint::Undef,
        Fault::Value if either.contains(Corners::UNDEF) => FinePrint::Undef,
        _ if lanes.is_some_and(|(_, source, _)| source.marks.contains(Marks::UNDEF)) => FinePrint::Undef,
        Fault::Value if lanes.is_some_and(|(_, source, target)| source.bits == target.bits) => {
            FinePrint::Provenance
        }
        Fault::NanBits | Fault::Value if either.contains(Corners::SIGNALLING_NAN) => FinePrint::SignallingNan,
        Fault::NanBits => FinePrint::NanBits,
        Fault::Value if shows_nan_bits && !loses_or_gains_a_nan => FinePrint::NanBits,
        Fault::ZeroSign if either.contains(Corners::FREE_ZERO) => FinePrint::ZeroSign,
        // In memory or after a cast, a zero's sign is the top bit of an integer.
        Fault::Value if either.contains(Corners::FREE_ZERO) && is_a_sign_as_bits => FinePrint::ZeroSign,
        _ if target.contains(Corners::FLIPPED_ZERO) => FinePrint::ZeroSign,
        _ if either.contains(Corners::DENORMAL) => FinePrint::Denormals,
        _ if is_poison && spreading.contains(Corners::SPREAD_POISON) => FinePrint::SpreadPoison,
        _ => return None,
    })
}

/// Whether the arguments, the memory or a callee's result held any.
fn has_poison(input: &Input, source: &Run) -> bool {
    let mut bytes = input.objects.iter().flat_map(|object| object.bytes_from(object.address));
    let mut replies =
        source.notes.events.iter().chain(&source.notes.floating).flat_map(|call| call.returned());
    input.arguments.iter().any(|lane| lane.is_poison())
        || bytes.any(|byte| byte.marks.contains(Marks::POISON))
        || replies.any(|(_, lane)| lane.is_poison())
}
