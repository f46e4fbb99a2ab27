//! The IR of the functions that stand around the code under test, in the child and in a report's program.

use std::fmt::Write;

use crate::Processor;
use crate::architecture::{Quirks, Runtime};

/// It takes a caller, the function to call and a buffer, and makes the call. Its result is 1 if that changed a callee-saved register.
pub const WATCH: &str = "irmut_watch";
/// It overwrites every register that the C convention lets it.
pub const STIR: &str = "irmut_stir";

/// Loads more integers and floats than any processor has registers for, so that they are all live at once.
fn crowd(prefix: &str, float: &str, count: usize) -> (String, Vec<(String, String)>) {
    let (mut loads, mut values) = (String::new(), Vec::new());
    for (number, ty) in (0..2 * count).map(|number| (number, ["iWORD", float][number % 2])) {
        let place = format!("getelementptr (i64, ptr @irmut_crowd, i32 {number})");
        _ = writeln!(loads, "  %{prefix}{number} = load volatile {ty}, ptr {place}");
        values.push((format!("{ty} %{prefix}{number}"), place));
    }
    (loads, values)
}

/// Register allocation puts what is live across a call into the callee-saved registers, so neither function needs assembly.
fn registers() -> String {
    const SAVED: usize = 18;
    let numbers = Vec::from_iter(
        (0..64).map(|number| format!("i64 {}", 0x4321_1234_4567_7654u64 + 0x0001_0003_0005_0007 * number)),
    );
    let mut text = format!("@irmut_crowd = internal global [64 x i64] [{}]\n\n", numbers.join(", "));
    let (loads, values) = crowd("v", "double", 32);
    _ = write!(text, "define void @{STIR}() nounwind {{\n{loads}");
    values.iter().for_each(|(value, place)| _ = writeln!(text, "  store volatile {value}, ptr {place}"));
    // An ABI for single floats preserves only those.
    let (loads, values) = crowd("v", "float", SAVED);
    _ = write!(
        text,
        "  ret void\n}}\n\ndefine iWORD @{WATCH}(ptr %caller, ptr %callee, ptr %buffer) nounwind {{\n{loads}"
    );
    text += "  call void %caller(ptr %callee, ptr %buffer)\n  %spoilt0 = or i1 false, false\n";
    for (number, (value, place)) in values.iter().enumerate() {
        let (ty, test) = [("iWORD", "icmp ne"), ("float", "fcmp une")][number % 2];
        _ = writeln!(
            text,
            "  %old{number} = load volatile {ty}, ptr {place}\n  %differs{number} = {test} {value}, %old{number}"
        );
        _ = writeln!(text, "  %spoilt{} = or i1 %spoilt{number}, %differs{number}", number + 1);
    }
    text + &format!("  %result = zext i1 %spoilt{} to iWORD\n  ret iWORD %result\n}}\n", values.len())
}

impl Processor {
    /// IR that declares or defines `write`, `mmap`, `memcpy` and `_exit`, and defines [`WATCH`] and [`STIR`].
    pub fn support(self) -> String {
        let library = match self.architecture.runtime {
            Runtime::Libraries { .. } => include_str!("../ir/hosted.ll").to_owned(),
            Runtime::Freestanding(system_call) => {
                [system_call, include_str!("../ir/freestanding.ll")].join("\n")
            }
        };
        self.with_words(&[library, registers()].join("\n"))
    }

    /// The IR of the `half` and `bfloat` conversions that generated code may call, and that the libraries lack.
    pub fn conversions(self) -> String {
        self.architecture.conversions.concat()
    }

    /// Makes each `iWORD` in IR an integer as wide as a pointer.
    pub fn with_words(self, text: &str) -> String {
        text.replace("iWORD", &format!("i{}", 8 * self.architecture.word_bytes))
    }

    pub(crate) fn child_source(self) -> String {
        let runner = include_str!("../ir/runner.ll")
            .replace("FLAGS_AT", &self.architecture.signal_flags_at.to_string());
        let has_own_sums = self.quirks().contains(Quirks::INEXACT_SOFT_SUMS);
        let sums = if has_own_sums { include_str!("../ir/arm-sums.ll") } else { "" };
        self.with_words(&runner) + &self.support() + &self.conversions() + sums
    }
}
