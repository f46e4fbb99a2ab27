//! What the relocations of all architectures share.

use std::collections::HashMap;

use object::elf::RelocationType;

use crate::Obstacle;
use crate::architecture::Architecture;

/// Each symbol has an entry: its address, then a stub that jumps there, for a function that is out of reach.
pub(crate) const ENTRY_BYTES: usize = 32;
pub(crate) const STUB_OFFSET: u64 = 8;

/// Runs of bits: where each starts in the value, its length, and where it goes in a little-endian instruction.
pub(crate) type Fields = &'static [(u32, u32, u32)];

pub(crate) const WHOLE: Fields = &[(0, 32, 0)];

/// What a relocation is computed from. The addend is included.
#[derive(Clone, Copy)]
pub(crate) struct Values {
    /// The address that is patched.
    pub place: i64,
    /// `None` for a library's, which is only known in the child.
    pub symbol: Option<i64>,
    /// The symbol's `st_other`, if this object defines it.
    pub own_flags: Option<u8>,
    /// The address of the symbol's entry.
    pub slot: i64,
    /// The address of the first entry, from which position-independent code measures.
    pub table: i64,
}

impl Values {
    pub fn absolute(self) -> Result<i64, Obstacle> {
        self.symbol.ok_or_else(|| trouble("the address of a library's symbol"))
    }

    pub fn relative(self) -> Result<i64, Obstacle> {
        Ok(self.absolute()?.wrapping_sub(self.place))
    }

    pub fn call(self, stub_offset: u64) -> i64 {
        self.symbol.unwrap_or(self.slot + stub_offset as i64).wrapping_sub(self.place)
    }
}

/// Patches one section.
pub(crate) struct Patcher<'a> {
    architecture: &'a Architecture,
    bytes: &'a mut [u8],
    /// RISC-V's low halves name the instruction with the high half, and take its distance.
    pub distances: HashMap<u64, i64>,
    /// The place in hand.
    pub offset: usize,
}

impl<'a> Patcher<'a> {
    pub fn new(architecture: &'a Architecture, bytes: &'a mut [u8]) -> Self {
        Self { architecture, bytes, distances: HashMap::new(), offset: 0 }
    }

    pub fn apply(&mut self, offset: usize, kind: RelocationType, values: Values) -> Result<(), Obstacle> {
        self.offset = offset;
        (self.architecture.relocate)(self, kind, values)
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

    pub fn get(&mut self, fields: Fields) -> Result<i64, Obstacle> {
        let word = i64::from(self.word()?);
        Ok(fields
            .iter()
            .fold(0, |value, &(from, length, to)| value | (word >> to & ((1 << length) - 1)) << from))
    }

    pub fn put(&mut self, value: i64, fields: Fields) -> Result<(), Obstacle> {
        let word = fields.iter().fold(i64::from(self.word()?), |word, &(from, length, to)| {
            let mask = (1 << length) - 1;
            word & !(mask << to) | (value >> from & mask) << to
        });
        self.write(&word.to_le_bytes()[..4])
    }

    /// Puts a whole number there, in the architecture's order of bytes.
    pub fn put_bytes(&mut self, value: i64, length: usize) -> Result<(), Obstacle> {
        self.write(&self.architecture.bytes(length, &[value as u64]))
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Obstacle> {
        self.window(bytes.len())?.iter_mut().zip(bytes).for_each(|(place, byte)| *place = *byte);
        Ok(())
    }
}

pub(crate) fn trouble(what: &str) -> Obstacle {
    Obstacle::Object(what.to_owned())
}

pub(crate) fn within(value: i64, bits: u32) -> Result<i64, Obstacle> {
    matches!(value >> (bits - 1), 0 | -1).then_some(value).ok_or_else(|| trouble("a relocation out of range"))
}

pub(crate) fn unknown(kind: RelocationType) -> Obstacle {
    trouble(&format!("a relocation of type {}", kind.0))
}
