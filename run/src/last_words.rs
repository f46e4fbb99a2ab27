//! What LLVM says as it dies, cut down to the part that matters. Only this file knows its wording.

use serde::{Deserialize, Serialize};

/// How the machine verifier starts a complaint.
const BAD_MACHINE_CODE: &str = "*** Bad machine code";
const FATAL: &str = "LLVM ERROR: ";
/// How the first line of a [condensed](condense) failed assertion starts.
const ASSERTION: &str = "Assertion `";
const UNREACHABLE: &str = "UNREACHABLE executed";
/// What the [self-checks](crate::Subject::self_checks) say that are no assertions.
const SELF_CHECKS: [&str; 3] =
    ["Trip Count for ", "without invalidating analyses", "CFG unexpectedly changed"];
const SANITIZER: &str = "AddressSanitizer: ";
const OUT_OF_MEMORY: [&str; 3] = ["out of memory", "bad_alloc", "memory allocation of"];
const DAMAGED_HEAP: [&str; 3] = ["free(): ", "malloc(): ", "corrupted "];
const KEPT_LINES: usize = 24;
const KEPT_LINE_CHARACTERS: usize = 400;
const GIST_WORDS: usize = 14;

/// A scalable vector cannot be split into lanes, so a back end rightly refuses those that it lacks.
/// RISC-V likewise refuses a `vscale_range` that the processor's vectors are too long for.
/// The rest are the words with which back ends say that they have no library, or no such feature.
const REFUSALS: [&str; 13] = [
    "how to legalize this scalable vector type",
    "Scalarization of scalable vectors is not supported",
    "Cannot scalarize scalable vector",
    "is lower than the Zvl*b limitation",
    "no libcall available for",
    "unsupported libcall legalization",
    "unsupported library call operation",
    "Undefined external symbol",
    "Unsupported calling convention",
    "in presence of dynamic allocas is not supported",
    // A pass says so of an option that it cannot do without.
    " requires -",
    // An assertion says so of input that an earlier pass of every pipeline removes.
    "should have been lowered already",
    // How `DiagnosticInfoUnsupported` starts.
    ": in function ",
];

/// What a dying LLVM's words are about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Topic {
    /// It said nothing.
    Silence,
    /// It does not support the input, which is no bug.
    Refusal,
    /// An allocation failed.
    OutOfMemory,
    /// The C library's allocator found its own data overwritten.
    DamagedHeap,
    /// An assertion failed.
    Assertion {
        /// Whether the assertion is in a header, and so serves all of LLVM.
        is_in_header: bool,
    },
    /// The machine verifier objected.
    BadMachineCode {
        /// The banner that names the pass after which it did.
        after: Option<String>,
    },
    /// SelectionDAG's legaliser has no rule for an operator, which only a build with assertions names.
    UnnamedOperator,
    /// LLVM reported some other fatal error.
    Fatal,
    /// Anything else.
    Other,
}

/// The part of a dead process's standard error that matters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LastWords {
    /// The lines that are worth showing, the telling one first.
    pub text: String,
    /// What they are about.
    pub topic: Topic,
}

impl LastWords {
    /// Reads all that a process printed.
    pub fn read(stderr: &str) -> Self {
        let text = condense(stderr);
        let says = |list: &[&str]| list.iter().any(|words| text.contains(words));
        let topic = match () {
            () if text.is_empty() => Topic::Silence,
            () if says(&REFUSALS) => Topic::Refusal,
            () if says(&OUT_OF_MEMORY) => Topic::OutOfMemory,
            () if text.starts_with(ASSERTION) => Topic::Assertion { is_in_header: says(&[".h:"]) },
            () if text.starts_with(BAD_MACHINE_CODE) => Topic::BadMachineCode {
                after: text.lines().find(|line| line.starts_with("# After ")).map(gist),
            },
            () if says(&["this operator"]) => Topic::UnnamedOperator,
            () if says(&[FATAL]) => Topic::Fatal,
            () if says(&DAMAGED_HEAP) => Topic::DamagedHeap,
            () => Topic::Other,
        };
        Self { text, topic }
    }

    /// The telling line, without the marks that LLVM puts around it.
    pub fn headline(&self) -> &str {
        let line = self.text.lines().next().unwrap_or_default();
        if line.starts_with(BAD_MACHINE_CODE) {
            line.trim_matches(['*', ' '])
        } else {
            line.trim_start_matches(FATAL)
        }
    }
}

/// The cause that LLVM gave for a fatal error, if all that it printed has one.
pub(crate) fn fatal_error(printed: &str) -> Option<String> {
    printed.lines().find_map(|line| line.strip_prefix(FATAL)).map(str::to_owned)
}

/// Whether a stored symptom is of a check that only a build with assertions makes.
pub fn is_of_assertion(detail: &str) -> bool {
    detail.lines().any(|line| line.starts_with(ASSERTION) || line.starts_with(UNREACHABLE))
        || SELF_CHECKS.iter().any(|words| detail.contains(words))
}

/// What a build with assertions says when one fails: the expression and its function, and then the place.
fn failed_check(lines: &[&str]) -> Option<String> {
    let (last, before) = lines.split_last()?;
    if last.starts_with(UNREACHABLE) {
        return Some(format!("UNREACHABLE: {}\n{last}", before.last().unwrap_or(&"")));
    }
    // The C library's words are `PROGRAM: FILE:LINE: FUNCTION: Assertion `EXPRESSION' failed.`
    let (place, expression) = last.strip_suffix("' failed.")?.split_once(&format!(": {ASSERTION}"))?;
    let (file, function) = place.split_once(": ")?.1.split_once(": ")?;
    Some(format!("{ASSERTION}{expression}' failed in {}\nat {file}", crate::frames::bare_name(function)))
}

/// The lines of a dead child's standard error that are worth showing, the telling one first.
pub(crate) fn condense(stderr: &str) -> String {
    let lines: Vec<_> = stderr.lines().filter(|line| !line.trim().is_empty()).collect();
    if let Some(check) = failed_check(&lines) {
        return check;
    }
    // The rest of its report has addresses and the process's number.
    if let Some((_, report)) = lines.iter().find_map(|line| line.split_once(&format!("ERROR: {SANITIZER}"))) {
        return SANITIZER.to_owned()
            + report
                .split([':', '('])
                .next()
                .unwrap_or(report)
                .split(" on ")
                .next()
                .unwrap_or(report)
                .trim();
    }
    let starting = |prefix: &str| lines.iter().position(|line| line.starts_with(prefix));
    let shown: Vec<&str> = match starting(BAD_MACHINE_CODE) {
        // The verifier prints a banner and the whole function before its first complaint.
        Some(first) => {
            let details = lines[first + 1..].iter().take_while(|line| line.starts_with("- "));
            let banner = starting("# After ").map(|index| &lines[index]);
            [&lines[first]].into_iter().chain(details).chain(banner).copied().collect()
        }
        None => lines[starting(FATAL).unwrap_or(lines.len().saturating_sub(KEPT_LINES))..].to_vec(),
    };
    let cut = |line: &str| line.chars().take(KEPT_LINE_CHARACTERS).collect::<String>();
    shown.into_iter().take(KEPT_LINES).map(cut).collect::<Vec<_>>().join("\n")
}

/// Whether a word of a message is a number, a type, or a name from the input.
fn is_incidental(word: &str) -> bool {
    let word = word.trim_matches(|c: char| "()<>[]{},:;.!-#".contains(c));
    if word.trim_start_matches(['%', '@']).starts_with("llvm.") {
        return false;
    }
    let is_type = ["x", "ptr", "half", "bfloat", "float", "double", "vscale", "ch", "glue"].contains(&word);
    // An opcode such as X86ISD::FOO has digits too, but starts with a capital.
    let is_numbered = word.contains(|c: char| c.is_ascii_digit()) && !word.starts_with(char::is_uppercase);
    !word.contains(char::is_alphabetic)
        || is_type
        || is_numbered
        || word.contains(['%', '@', '$', '"'])
        || word.starts_with('\'')
}

/// The words of a message that are the same for all inputs that show one bug.
pub fn stable_words(message: &str) -> impl Iterator<Item = &str> {
    message.split_whitespace().filter(|word| !is_incidental(word))
}

/// The first line of a message, without what differs between inputs that show one bug.
pub fn gist(message: &str) -> String {
    let line = message.lines().next().unwrap_or_default();
    // An assertion is LLVM's source, and has nothing of the input in it.
    if line.starts_with(ASSERTION) {
        return line.to_owned();
    }
    let line = line.trim_start_matches(FATAL);
    let line = line.split("in function").next().unwrap_or(line);
    // Of a quoted instruction, only the operation is stable.
    let (sentence, operation) = line.split_once(" = ").unwrap_or((line, ""));
    let is_flag = |word: &&str| ["nuw", "nsw", "exact", "disjoint", "nnan", "ninf", "nsz"].contains(word);
    let operation = operation.split([' ', '<']).find(|word| !is_flag(word));
    let operation = operation.filter(|word| *word == "vscale" || !is_incidental(word));
    let words = stable_words(sentence).chain(operation);
    words.take(GIST_WORDS).collect::<Vec<_>>().join(" ").trim_end_matches([':', '!', '.']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gist_keeps_the_operation_and_drops_types_and_names() {
        for (line, expected) in [
            (
                "LLVM ERROR: Cannot select: 0x5d1: v4i32 = X86ISD::ROTL nsw 0x12, t4",
                "Cannot select: X86ISD::ROTL",
            ),
            (
                "LLVM ERROR: Cannot select: intrinsic %llvm.x86.aesni",
                "Cannot select: intrinsic %llvm.x86.aesni",
            ),
            (
                "LLVM ERROR: unable to legalize instruction: %3:_(<2 x s8>) = nsw G_ADD %1:_, %2:_ (in function: f)",
                "unable to legalize instruction: G_ADD",
            ),
            (
                "*** Bad machine code: Illegal virtual register ***",
                "Bad machine code: Illegal virtual register",
            ),
            ("LLVM ERROR: Cannot select: t2: i32 = vscale Constant:i32<1>", "Cannot select: vscale"),
            ("LLVM ERROR: Don't know how to split 'f' of i128", "Don't know how to split of"),
            ("Instruction does not dominate all uses!", "Instruction does not dominate all uses"),
        ] {
            assert_eq!(gist(line), expected);
        }
    }

    #[test]
    fn an_assertion_is_its_expression_and_function() {
        let stderr = "debug output\nopt: /src/lib/IR/Value.cpp:507: void llvm::Value::doRAUW(llvm::Value*, bool): \
                      Assertion `New->getType() == getType() && \"of type 2!\"' failed.\n";
        let first = "Assertion `New->getType() == getType() && \"of type 2!\"' failed in llvm::Value::doRAUW";
        assert_eq!(condense(stderr), format!("{first}\nat /src/lib/IR/Value.cpp:507"));
        assert_eq!(gist(first), first);
        let unreachable = condense("dump\nUnknown opcode\nUNREACHABLE executed at a.cpp:1!");
        assert_eq!(gist(&unreachable), "UNREACHABLE: Unknown opcode");
    }

    #[test]
    fn the_machine_verifiers_complaint_comes_before_its_dump() {
        let stderr = "\n# After Instruction Selection\n# Machine code for function f:\nbb.0:\n  RET 0\n\n\
                      *** Bad machine code: One ***\n- function: f\n\n*** Bad machine code: Two ***\n\
                      LLVM ERROR: Found 2 machine code errors.";
        assert_eq!(
            condense(stderr),
            "*** Bad machine code: One ***\n- function: f\n# After Instruction Selection"
        );
    }
}
