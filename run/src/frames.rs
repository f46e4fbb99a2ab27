//! From a child's raw stacks to the frames that say where a bug is.

use std::collections::{HashMap, HashSet};
use std::fmt;

use irmut_process::backtrace::MAX_FRAMES;
use serde::{Deserialize, Serialize};

use crate::elf::Image;

/// Frames that only report a failure, and so are the same for every bug.
const MESSENGERS: [&str; 7] = [
    "report_fatal",
    "reportFatal",
    "report_bad_alloc",
    "llvm_unreachable",
    "reportInvalidSizeRequest",
    "allocate_buffer",
    "out_of_memory",
];

/// A function that is on the stack this often is part of a runaway recursion.
const RECURSION_REPEATS: usize = 8;
const KEPT_FRAMES: usize = 40;

/// A call in LLVM. Stored files have these fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    /// The function without its parameters. One that the library does not name is `LIBRARY+0xSTART`.
    pub function: String,
    /// `LIBRARY+0xOFFSET`, which `llvm-symbolizer` can resolve given debug info.
    pub address: String,
    /// `FILE:LINE`, if the library has line tables.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl Frame {
    /// Whether the library has the function's name.
    pub fn is_named(&self) -> bool {
        !self.function.contains("+0x")
    }

    /// The frame of a return address; `None` outside LLVM's code.
    fn at(code: &[&Image], address: usize) -> Option<Self> {
        // A return address may lie just past the end of a function that ends in a call.
        let call = address.checked_sub(1)?;
        let image = code.iter().find(|image| image.holds(call))?;
        Some(Self::within(image, (call - image.base) as u64))
    }

    /// The frame of the code that has a byte at `offset`. Its address is that of the next byte.
    pub(crate) fn within(image: &Image, offset: u64) -> Self {
        let library = image.path.file_name().unwrap_or_default().display();
        let unnamed = || format!("{library}+{:#x}", image.function_start(offset).unwrap_or(offset + 1));
        Self {
            function: image.function_name(offset).as_deref().map_or_else(unnamed, bare_name),
            address: format!("{library}+{:#x}", offset + 1),
            source: None,
        }
    }

    /// The offset that it was made [within](Self::within), if that was in `image`.
    pub(crate) fn offset_in(&self, image: &Image) -> Option<u64> {
        let (library, next) = self.address.rsplit_once("+0x")?;
        u64::from_str_radix(next, 16).ok().filter(|_| image.path.ends_with(library))?.checked_sub(1)
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.is_named() {
            true => write!(out, "{} ({})", self.function, self.address),
            false => write!(out, "({})", self.address),
        }?;
        self.source.iter().try_for_each(|source| write!(out, " at {source}"))
    }
}

/// A demangled name without its result, template arguments and parameters.
pub(crate) fn bare_name(symbol: &str) -> String {
    let (mut name, mut depth, mut parentheses) = (String::new(), 0usize, 0usize);
    let symbol = symbol.replace("(anonymous namespace)::", "").replace("{anonymous}::", "");
    for character in symbol.replace("decltype (", "decltype(").chars() {
        match character {
            // The result may be `decltype(auto)`, whose brackets hold no parameters.
            '(' if parentheses > 0 || depth == 0 && name == "decltype" => parentheses += 1,
            ')' if parentheses > 0 => parentheses -= 1,
            _ if parentheses > 0 => {}
            '(' if depth == 0 && !name.ends_with("operator") => break,
            _ if depth == 0 && name.contains("::operator") => name.push(character),
            '<' => depth += 1,
            '>' => depth = depth.saturating_sub(1),
            ' ' if depth == 0 => name.clear(),
            _ if depth == 0 => name.push(character),
            _ => {}
        }
    }
    name.trim_start_matches(['*', '&']).to_owned()
}

fn frames(code: &[&Image], stack: &[usize]) -> Vec<Frame> {
    let is_messenger = |frame: &Frame| MESSENGERS.iter().any(|name| frame.function.contains(name));
    let mut frames: Vec<_> = stack.iter().filter_map(|&address| Frame::at(code, address)).collect();
    frames.drain(..frames.iter().rposition(is_messenger).map_or(0, |last| last + 1));
    frames
}

/// The frames of a crash, innermost first. A stack overflow ends anywhere, so it gives the
/// functions of its recursion, in the order of their names.
pub(crate) fn of_crash(code: &[&Image], stack: &[usize]) -> Vec<Frame> {
    let mut frames = frames(code, stack);
    if stack.len() == MAX_FRAMES {
        let repeats = |frame: &Frame| frames.iter().filter(|other| other.function == frame.function).count();
        let mut cycle: Vec<_> =
            frames.iter().filter(|frame| repeats(frame) >= RECURSION_REPEATS).cloned().collect();
        cycle.sort_by(|a, b| (&a.function, &a.address).cmp(&(&b.function, &b.address)));
        cycle.dedup_by(|a, b| a.function == b.function);
        if !cycle.is_empty() {
            frames = cycle;
        }
    }
    frames.truncate(KEPT_FRAMES);
    frames
}

/// The frames that a hang never left, from samples of its stack: the innermost holds the loop.
pub(crate) fn of_hang(code: &[&Image], samples: &[Vec<usize>]) -> Vec<Frame> {
    // Early samples may be from before the loop.
    steadiest(&Vec::from_iter(samples[samples.len() / 4..].iter().map(|stack| frames(code, stack))))
}

/// The latest stack, from the innermost function that is in most of them. That is seldom fewer than
/// all, but the unwinder can fail, and on a slow machine even a late sample can be of the parser.
fn steadiest(stacks: &[Vec<Frame>]) -> Vec<Frame> {
    let mut sightings = HashMap::<&str, usize>::new();
    for stack in stacks {
        let functions: HashSet<_> = stack.iter().map(|frame| &*frame.function).collect();
        functions.into_iter().for_each(|function| *sightings.entry(function).or_default() += 1);
    }
    let most = sightings.values().max();
    let is_steadiest = |frame: &Frame| sightings.get(&*frame.function) == most;
    let steady = stacks.iter().rev().find_map(|stack| Some(&stack[stack.iter().position(is_steadiest)?..]));
    steady.unwrap_or_default().iter().take(KEPT_FRAMES).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stray_sample_does_not_hide_where_a_hang_is() {
        let frame = |name: char| Frame { function: name.into(), address: String::new(), source: None };
        for stacks in [["abc", "dbc", "bc"], ["xy", "abc", "dbc"], ["abc", "dbc", ""]] {
            let stacks = stacks.map(|stack| Vec::from_iter(stack.chars().map(frame)));
            assert_eq!(steadiest(&stacks), [frame('b'), frame('c')]);
        }
    }

    #[test]
    fn a_name_loses_what_differs_between_instances() {
        for (symbol, expected) in [
            ("llvm::EVT::getSizeInBits() const", "llvm::EVT::getSizeInBits"),
            ("bool llvm::match<llvm::Value, void (*)(int)>(llvm::Value*)", "llvm::match"),
            ("llvm::PassManager<llvm::Function, llvm::A<llvm::B> >::run(int&)", "llvm::PassManager::run"),
            ("llvm::APInt::operator<<=(llvm::APInt const&)", "llvm::APInt::operator<<="),
            ("LLVMRunPasses", "LLVMRunPasses"),
            ("decltype(auto) llvm::cast(From*) [with To = Instruction; From = Value]", "llvm::cast"),
            ("decltype (auto) llvm::cast<llvm::Instruction, llvm::Value>(llvm::Value*)", "llvm::cast"),
        ] {
            assert_eq!(bare_name(symbol), expected);
        }
    }
}
