//! Finding the basic blocks of a stripped x86-64 library: its unwind tables give the functions,
//! and their branches the blocks.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use gimli::{BaseAddresses, CieOrFde, EhFrame, LittleEndian, UnwindSection};
use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction, Mnemonic};
use object::{Object, ObjectSection, ObjectSymbol, SectionKind};

use crate::Unavailable;
use crate::library::{Library, unreadable};

/// LLVM blocks every signal inside this function, and a trap that is blocked kills the process.
const BLOCKS_SIGNALS: &str = "SafelyCloseFileDescriptor";

/// Decoding libLLVM takes most of a second, so a process does it once for itself and its forks.
static FOUND: Mutex<BTreeMap<PathBuf, Arc<[u32]>>> = Mutex::new(BTreeMap::new());

/// The offset of each block from the library's base, ascending.
pub fn of(library: &Library) -> Result<Arc<[u32]>, Unavailable> {
    if cfg!(not(target_arch = "x86_64")) {
        return Err(Unavailable::OtherPlatform);
    }
    let found = || FOUND.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(blocks) = found().get(&library.path) {
        return Ok(blocks.clone());
    }
    let blocks: Arc<[u32]> = find(&library.elf()?)?.into();
    found().insert(library.path.clone(), blocks.clone());
    Ok(blocks)
}

/// The sections of code, each after its address.
struct Code<'a>(Vec<(u64, &'a [u8])>);

impl<'a> Code<'a> {
    fn of(elf: &object::File<'a>) -> Self {
        let sections = elf.sections().filter(|section| section.kind() == SectionKind::Text);
        Self(sections.filter_map(|section| Some((section.address(), section.data().ok()?))).collect())
    }

    fn at(&self, range: &Range<u64>) -> Option<&'a [u8]> {
        let within = |(start, bytes): &(u64, &'a [u8])| {
            bytes.get(range.start.checked_sub(*start)? as usize..(range.end - start) as usize)
        };
        self.0.iter().find_map(within)
    }
}

/// A conditional jump, by offsets from its library's base.
pub struct Branch {
    /// Where it is.
    pub at: u64,
    /// Where it can lead.
    pub ways: [u64; 2],
}

/// The conditional jumps that end these blocks of a library.
pub fn branches_in(file: &Path, blocks: &[Range<u64>]) -> Result<Vec<Branch>, Unavailable> {
    let library = Library::at(file, 0, false)?;
    let code = Code::of(&library.elf()?);
    let ending = |block: &Range<u64>| {
        let mut instructions =
            Decoder::with_ip(64, code.at(block)?, block.start, DecoderOptions::NONE).into_iter();
        let jump = instructions.find(|it| it.flow_control() == FlowControl::ConditionalBranch)?;
        // Padding may lie between a jump and the next block.
        Some(Branch { at: jump.ip(), ways: [jump.near_branch_target(), block.end] })
    };
    Ok(blocks.iter().filter_map(ending).collect())
}

fn find(elf: &object::File<'_>) -> Result<Vec<u32>, Unavailable> {
    // BOLT moves functions to sections of its own, and a function's cold part has only a local symbol.
    let code = Code::of(elf);
    let symbols = elf.dynamic_symbols().chain(elf.symbols());
    let unsafe_to_trap =
        symbols.filter(|symbol| symbol.name().is_ok_and(|name| name.contains(BLOCKS_SIGNALS)));
    let skipped: Vec<u64> = unsafe_to_trap.map(|symbol| symbol.address()).collect();

    let (mut blocks, mut done_to) = (Vec::new(), 0);
    for function in functions(elf)? {
        if u32::try_from(function.end).is_err() {
            return Err(unreadable("its code lies beyond 4 GiB"));
        }
        let body = code.at(&function);
        if let Some(body) = body.filter(|_| function.start >= done_to && !skipped.contains(&function.start)) {
            add_blocks(body, function.start, &mut blocks);
            done_to = function.end;
        }
    }
    Ok(blocks)
}

fn functions(elf: &object::File<'_>) -> Result<Vec<Range<u64>>, Unavailable> {
    let section = elf.section_by_name(".eh_frame").ok_or_else(|| unreadable("it has no unwind tables"))?;
    let bases = BaseAddresses::default().set_eh_frame(section.address());
    let tables = EhFrame::new(section.data().map_err(unreadable)?, LittleEndian);
    let (mut entries, mut functions) = (tables.entries(&bases), Vec::new());
    while let Some(entry) = entries.next().map_err(unreadable)? {
        if let CieOrFde::Fde(entry) = entry {
            let entry = entry.parse(EhFrame::cie_from_offset).map_err(unreadable)?;
            functions.push(entry.initial_address()..entry.end_address());
        }
    }
    functions.sort_unstable_by_key(|function| function.start);
    Ok(functions)
}

/// A breakpoint inside an instruction would corrupt it, so only decoded starts count, and a
/// function that does not decode gets none.
fn add_blocks(body: &[u8], address: u64, blocks: &mut Vec<u32>) {
    const STARTS_INSTRUCTION: u8 = 1;
    const STARTS_BLOCK: u8 = 2;
    let mut marks = vec![0; body.len()];
    let mut decoder = Decoder::with_ip(64, body, 0, DecoderOptions::NONE);
    let mut instruction = Instruction::default();
    let mut after_branch = true;
    while decoder.can_decode() {
        decoder.decode_out(&mut instruction);
        if instruction.is_invalid() {
            return;
        }
        if matches!(instruction.mnemonic(), Mnemonic::Nop | Mnemonic::Int3) {
            continue;
        }
        marks[instruction.ip() as usize] |= STARTS_INSTRUCTION | if after_branch { STARTS_BLOCK } else { 0 };
        let flow = instruction.flow_control();
        let is_direct = matches!(flow, FlowControl::ConditionalBranch | FlowControl::UnconditionalBranch);
        if is_direct && let Some(mark) = marks.get_mut(instruction.near_branch_target() as usize) {
            *mark |= STARTS_BLOCK;
        }
        after_branch = is_direct || matches!(flow, FlowControl::IndirectBranch | FlowControl::Return);
    }
    let starts = marks.iter().enumerate().filter(|(_, mark)| **mark == STARTS_INSTRUCTION | STARTS_BLOCK);
    blocks.extend(starts.map(|(offset, _)| address as u32 + offset as u32));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blocks_of(code: &[u8]) -> Vec<u32> {
        let mut blocks = Vec::new();
        add_blocks(code, 100, &mut blocks);
        blocks
    }

    #[test]
    fn a_branch_starts_a_block_on_each_side() {
        // test edi,edi; je +2; inc eax; ret; nop; ret
        assert_eq!(blocks_of(&[0x85, 0xFF, 0x74, 0x02, 0xFF, 0xC0, 0xC3, 0x90, 0xC3]), [100, 104, 106, 108]);
    }

    #[test]
    fn a_jump_into_an_instruction_starts_none() {
        // je +1; lock inc dword [rdi]; ret
        assert_eq!(blocks_of(&[0x74, 0x01, 0xF0, 0xFF, 0x07, 0xC3]), [100, 102]);
    }
}
