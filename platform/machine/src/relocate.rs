//! Each architecture's relocations, and its stub for calling a function that is out of reach.

use std::collections::HashMap;

use object::elf::*;

use crate::Obstacle;
use crate::processor::Architecture;

/// Each symbol has an entry: its address, then a stub that jumps there.
pub(crate) const ENTRY_BYTES: usize = 32;
const STUB_OFFSET: u64 = 8;
const THUMB_STUB_OFFSET: u64 = 16;

pub(crate) fn entry(architecture: Architecture, address: u64) -> [u8; ENTRY_BYTES] {
    let stub: &[u32] = match architecture {
        // jmp *-14(%rip)
        Architecture::X86_64 => &[0xfff2_25ff, 0x0000_ffff],
        // ldr x16, .-8; br x16
        Architecture::Aarch64 => &[0x58ff_ffd0, 0xd61f_0200],
        // auipc t3, 0; ld t3, -8(t3); jr t3
        Architecture::Riscv64 => &[0x0000_0e17, 0xff8e_3e03, 0x000e_0067],
        // ldr pc, [pc, #-16]; and for Thumb, ldr.w pc, [pc, #-20]
        Architecture::Arm => &[0xe51f_f010, 0, 0xf014_f85f],
    };
    let bytes = address.to_le_bytes().into_iter().chain(stub.iter().flat_map(|word| word.to_le_bytes()));
    let mut entry = [0; ENTRY_BYTES];
    entry.iter_mut().zip(bytes).for_each(|(place, byte)| *place = byte);
    entry
}

pub(crate) struct Relocation {
    pub kind: RelocationType,
    /// The address that is patched.
    pub place: u64,
    /// `None` for a library's, which is only known in the child.
    pub symbol: Option<u64>,
    /// The address of the symbol's entry.
    pub entry: u64,
    pub addend: i64,
}

/// Runs of bits: where each starts in the value, its length, and where it goes in the instruction.
type Fields = &'static [(u32, u32, u32)];

const WHOLE: Fields = &[(0, 32, 0)];
const RISCV_HIGH: Fields = &[(12, 20, 12)];
const RISCV_LOAD: Fields = &[(0, 12, 20)];
const RISCV_STORE: Fields = &[(0, 5, 7), (5, 7, 25)];
const ARM_MOVE: Fields = &[(0, 12, 0), (12, 4, 16)];
const THUMB_MOVE: Fields = &[(0, 8, 16), (8, 3, 28), (11, 1, 10), (12, 4, 0)];

/// Patches one section.
pub(crate) struct Patcher<'a> {
    architecture: Architecture,
    bytes: &'a mut [u8],
    address: u64,
    /// RISC-V's low halves name the instruction with the high half, and take its distance.
    distances: HashMap<u64, i64>,
    offset: usize,
}

fn trouble(what: &str) -> Obstacle {
    Obstacle::Object(what.to_owned())
}

fn within(value: i64, bits: u32) -> Result<i64, Obstacle> {
    matches!(value >> (bits - 1), 0 | -1).then_some(value).ok_or_else(|| trouble("a relocation out of range"))
}

impl<'a> Patcher<'a> {
    pub fn new(architecture: Architecture, bytes: &'a mut [u8], address: u64) -> Self {
        Self { architecture, bytes, address, distances: HashMap::new(), offset: 0 }
    }

    pub fn apply(&mut self, relocation: &Relocation) -> Result<(), Obstacle> {
        self.offset = relocation.place.wrapping_sub(self.address) as usize;
        let Relocation { kind, place, symbol, entry, addend } = *relocation;
        let values = Values {
            place: place as i64,
            symbol: symbol.map(|address| (address as i64).wrapping_add(addend)),
            slot: (entry as i64).wrapping_add(addend),
        };
        match self.architecture {
            Architecture::X86_64 => self.x86(kind, values),
            Architecture::Aarch64 => self.aarch64(kind, values),
            Architecture::Riscv64 => self.riscv(kind, values),
            Architecture::Arm => self.arm(kind, values),
        }
    }

    fn window(&mut self, length: usize) -> Result<&mut [u8], Obstacle> {
        let rest = self.bytes.get_mut(self.offset..).filter(|rest| rest.len() >= length.min(2));
        let rest = rest.ok_or_else(|| trouble("a relocation outside its section"))?;
        let length = length.min(rest.len());
        Ok(&mut rest[..length])
    }

    fn word(&mut self) -> Result<u32, Obstacle> {
        Ok(self.window(4)?.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)))
    }

    fn get(&mut self, fields: Fields) -> Result<i64, Obstacle> {
        let word = i64::from(self.word()?);
        Ok(fields
            .iter()
            .fold(0, |value, &(from, length, to)| value | (word >> to & ((1 << length) - 1)) << from))
    }

    fn put(&mut self, value: i64, fields: Fields) -> Result<(), Obstacle> {
        let word = fields.iter().fold(i64::from(self.word()?), |word, &(from, length, to)| {
            let mask = (1 << length) - 1;
            word & !(mask << to) | (value >> from & mask) << to
        });
        self.put_bytes(word, 4)
    }

    fn put_bytes(&mut self, value: i64, length: usize) -> Result<(), Obstacle> {
        self.window(length)?.iter_mut().zip(value.to_le_bytes()).for_each(|(place, byte)| *place = byte);
        Ok(())
    }

    fn x86(&mut self, kind: RelocationType, values: Values) -> Result<(), Obstacle> {
        let value = match kind {
            R_X86_64_64 => return self.put_bytes(values.absolute()?, 8),
            R_X86_64_PC64 => return self.put_bytes(values.relative()?, 8),
            R_X86_64_32 | R_X86_64_32S => values.absolute()?,
            R_X86_64_PC32 => values.relative()?,
            R_X86_64_PLT32 => values.call(STUB_OFFSET),
            R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX => values.slot - values.place,
            _ => return Err(unknown(kind)),
        };
        self.put(within(value, 32)?, WHOLE)
    }

    fn aarch64(&mut self, kind: RelocationType, values: Values) -> Result<(), Obstacle> {
        const ADDRESS: Fields = &[(0, 2, 29), (2, 19, 5)];
        const OFFSET: Fields = &[(0, 12, 10)];
        let pages = |to: i64| within((to >> 12) - (values.place >> 12), 21);
        let low = |address: i64, shift: u32| match address.trailing_zeros() >= shift {
            true => Ok(((address & 0xfff) >> shift, OFFSET)),
            false => Err(trouble("a misaligned relocation")),
        };
        let (value, fields): (_, Fields) = match kind {
            R_AARCH64_ABS64 => return self.put_bytes(values.absolute()?, 8),
            R_AARCH64_PREL64 => return self.put_bytes(values.relative()?, 8),
            R_AARCH64_ABS32 => (within(values.absolute()?, 32)?, WHOLE),
            R_AARCH64_PREL32 => (within(values.relative()?, 32)?, WHOLE),
            R_AARCH64_ADR_PREL_LO21 => (within(values.relative()?, 21)?, ADDRESS),
            R_AARCH64_ADR_PREL_PG_HI21 => (pages(values.absolute()?)?, ADDRESS),
            R_AARCH64_ADR_GOT_PAGE => (pages(values.slot)?, ADDRESS),
            R_AARCH64_LD64_GOT_LO12_NC => low(values.slot, 3)?,
            R_AARCH64_ADD_ABS_LO12_NC | R_AARCH64_LDST8_ABS_LO12_NC => low(values.absolute()?, 0)?,
            R_AARCH64_LDST16_ABS_LO12_NC => low(values.absolute()?, 1)?,
            R_AARCH64_LDST32_ABS_LO12_NC => low(values.absolute()?, 2)?,
            R_AARCH64_LDST64_ABS_LO12_NC => low(values.absolute()?, 3)?,
            R_AARCH64_LDST128_ABS_LO12_NC => low(values.absolute()?, 4)?,
            R_AARCH64_CALL26 | R_AARCH64_JUMP26 => (within(values.call(STUB_OFFSET), 28)?, &[(2, 26, 0)]),
            _ => return Err(unknown(kind)),
        };
        self.put(value, fields)
    }

    fn riscv(&mut self, kind: RelocationType, values: Values) -> Result<(), Obstacle> {
        // The low half is signed.
        let high = |value: i64| within(value.saturating_add(0x800), 32);
        let paired = || {
            let distance = self.distances.get(&(values.absolute()? as u64)).copied();
            distance.ok_or_else(|| trouble("half of a pair of relocations"))
        };
        let (value, fields): (_, Fields) = match kind {
            R_RISCV_RELAX | R_RISCV_ALIGN => return Ok(()),
            R_RISCV_64 => return self.put_bytes(values.absolute()?, 8),
            R_RISCV_32 => (within(values.absolute()?, 32)?, WHOLE),
            R_RISCV_ADD32 => (self.get(WHOLE)?.wrapping_add(values.absolute()?), WHOLE),
            R_RISCV_SUB32 => (self.get(WHOLE)?.wrapping_sub(values.absolute()?), WHOLE),
            R_RISCV_HI20 => (high(values.absolute()?)?, RISCV_HIGH),
            R_RISCV_LO12_I => (values.absolute()?, RISCV_LOAD),
            R_RISCV_LO12_S => (values.absolute()?, RISCV_STORE),
            R_RISCV_PCREL_HI20 | R_RISCV_GOT_HI20 => {
                let distance =
                    if kind == R_RISCV_GOT_HI20 { values.slot - values.place } else { values.relative()? };
                self.distances.insert(values.place as u64, distance);
                (high(distance)?, RISCV_HIGH)
            }
            R_RISCV_PCREL_LO12_I => (paired()?, RISCV_LOAD),
            R_RISCV_PCREL_LO12_S => (paired()?, RISCV_STORE),
            R_RISCV_CALL | R_RISCV_CALL_PLT => {
                self.put(high(values.call(STUB_OFFSET))?, RISCV_HIGH)?;
                self.offset += 4;
                (values.call(STUB_OFFSET), RISCV_LOAD)
            }
            R_RISCV_BRANCH => {
                (within(values.relative()?, 13)?, &[(1, 4, 8), (5, 6, 25), (11, 1, 7), (12, 1, 31)])
            }
            R_RISCV_JAL => {
                (within(values.relative()?, 21)?, &[(1, 10, 21), (11, 1, 20), (12, 8, 12), (20, 1, 31)])
            }
            R_RISCV_RVC_BRANCH => {
                (within(values.relative()?, 9)?, &[(1, 2, 3), (3, 2, 10), (5, 1, 2), (6, 2, 5), (8, 1, 12)])
            }
            R_RISCV_RVC_JUMP => (
                within(values.relative()?, 12)?,
                &[(1, 3, 3), (4, 1, 11), (5, 1, 2), (6, 1, 7), (7, 1, 6), (8, 2, 9), (10, 1, 8), (11, 1, 12)],
            ),
            _ => return Err(unknown(kind)),
        };
        self.put(value, fields)
    }

    /// Arm keeps each addend in the place itself. Every call goes through a stub, which switches
    /// between Arm and Thumb.
    fn arm(&mut self, kind: RelocationType, values: Values) -> Result<(), Obstacle> {
        const BRANCH: Fields = &[(2, 24, 0)];
        /// Within 4 MiB the two bits that are left out are ones, as the assembler leaves them.
        const THUMB_BRANCH: Fields = &[(1, 11, 16), (12, 11, 0)];
        let to_stub = |offset: u64| values.slot + offset as i64 - values.place;
        let (fields, width) = match kind {
            R_ARM_NONE | R_ARM_V4BX => return Ok(()),
            R_ARM_ABS32 | R_ARM_REL32 | R_ARM_GOT_PREL => (WHOLE, 32),
            R_ARM_CALL | R_ARM_JUMP24 => (BRANCH, 26),
            R_ARM_THM_PC22 | R_ARM_THM_JUMP24 => (THUMB_BRANCH, 23),
            R_ARM_MOVW_ABS_NC | R_ARM_MOVT_ABS => (ARM_MOVE, 16),
            R_ARM_THM_MOVW_ABS_NC | R_ARM_THM_MOVT_ABS => (THUMB_MOVE, 16),
            _ => return Err(unknown(kind)),
        };
        let addend = self.get(fields)? << (64 - width) >> (64 - width);
        let value = match kind {
            // Any other addend means a place inside a section, to which no stub leads.
            R_ARM_CALL | R_ARM_JUMP24 if addend == -8 => within(to_stub(STUB_OFFSET) + addend, width)?,
            R_ARM_THM_PC22 | R_ARM_THM_JUMP24 if addend == -4 => {
                within(to_stub(THUMB_STUB_OFFSET) + addend, width)?
            }
            R_ARM_CALL | R_ARM_JUMP24 | R_ARM_THM_PC22 | R_ARM_THM_JUMP24 => return Err(unknown(kind)),
            R_ARM_REL32 => values.relative()? + addend,
            R_ARM_GOT_PREL => to_stub(0) + addend,
            R_ARM_MOVT_ABS | R_ARM_THM_MOVT_ABS => (values.absolute()? + addend) >> 16,
            _ => values.absolute()? + addend,
        };
        self.put(value, fields)
    }
}

/// What a relocation is computed from. The addend is included.
#[derive(Clone, Copy)]
struct Values {
    place: i64,
    symbol: Option<i64>,
    slot: i64,
}

impl Values {
    fn absolute(self) -> Result<i64, Obstacle> {
        self.symbol.ok_or_else(|| trouble("the address of a library's symbol"))
    }

    fn relative(self) -> Result<i64, Obstacle> {
        Ok(self.absolute()?.wrapping_sub(self.place))
    }

    fn call(self, stub_offset: u64) -> i64 {
        self.symbol.unwrap_or(self.slot + stub_offset as i64).wrapping_sub(self.place)
    }
}

fn unknown(kind: RelocationType) -> Obstacle {
    trouble(&format!("a relocation of type {}", kind.0))
}
