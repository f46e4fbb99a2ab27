//! The compact form that the interpreter runs. Nothing in it refers to LLVM.
//!
//! Each value is a row of lanes in its function's register file; vectors and aggregates are
//! flattened, and scalable vectors have been given a length.

mod attributes;
mod lane_op;
mod op;
mod reach;
mod tags;

use std::sync::{Arc, OnceLock};

pub(crate) use attributes::*;
pub(crate) use lane_op::*;
pub(crate) use op::*;
pub(crate) use reach::Reach;
pub(crate) use tags::Tag;

use crate::bits::Bits;
use crate::memory::Byte;
use crate::value::{LaneType, Origin, Scalar};
use crate::verdict::Reason;

pub(crate) struct Program {
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    /// Indexed by [`Instruction::tag`]; the first is empty.
    pub tags: Vec<Tag>,
    pub target: Target,
    /// Something in the module that gives passes a freedom which is not modelled.
    pub doubt: Option<Reason>,
    /// The list of functions that run before `main`, as text. The interpreter does not run them.
    pub constructors: Option<String>,
    /// Something that the interpreter runs in a way that the LangRef allows, but no real machine does.
    pub idealised: Option<&'static str>,
    pub uses_vscale: bool,
    pub vscale: u32,
    /// Whether all its floating-point arithmetic is additions that may be regrouped.
    pub has_only_loose_sums: bool,
    /// Whether it rounds, but only in constrained operations, and so may run in any rounding mode.
    pub takes_any_rounding: bool,
}

impl Program {
    pub fn definition(&self, name: &str) -> Option<usize> {
        self.functions.iter().position(|function| *function.name == *name && !function.code.is_empty())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    pub pointer_width: u32,
    pub big_endian: bool,
}

impl Target {
    pub fn pointer_bytes(self) -> usize {
        self.pointer_width as usize / 8
    }

    pub fn wrap(self, address: u64) -> u64 {
        address & (u64::MAX >> (64 - self.pointer_width))
    }
}

pub(crate) struct Global {
    pub name: Arc<str>,
    pub size: u64,
    pub align: u64,
    /// Whether other modules can name it and rely on its address.
    pub shared: bool,
    /// Whether passes may merge it with its like.
    pub mergeable: bool,
    pub constant: bool,
    /// Whether it is null if nothing defines it.
    pub optional: bool,
    pub contents: Contents,
}

pub(crate) enum Contents {
    /// Defined in another module.
    External,
    Image {
        bytes: Arc<Vec<Byte>>,
        relocations: Vec<Relocation>,
    },
    /// Too large, or initialised with something unsupported.
    Unavailable(Reason),
    Function(usize),
    /// The block of this number, whose address is taken.
    Block(u32),
}

/// A pointer in an initialiser.
pub(crate) struct Relocation {
    pub at: usize,
    pub global: usize,
    pub offset: u64,
}

pub(crate) struct Function {
    pub name: Arc<str>,
    pub exported: bool,
    /// Whether passes may delete it when it is unused.
    pub discardable: bool,
    /// Whether the linker may put another body in its place.
    pub replaceable: bool,
    /// Whether it is null if nothing defines it.
    pub optional: bool,
    /// Why it cannot even be called, such as a parameter of an unsupported type.
    pub obstacle: Option<Reason>,
    pub parameters: Vec<Parameter>,
    pub result: Type,
    pub is_variadic: bool,
    /// With these attributes, a call through its address lacks nothing of a direct one but its `behaviour`.
    /// `None` if no attributes make up for what passes know of it, or if its address is not taken.
    pub owed_by_pointer: Option<Vec<PlacedAttribute>>,
    pub returns_fresh_memory: bool,
    pub behaviour: Behaviour,
    pub abi: Abi,
    /// Numbers its type within the module.
    pub signature: usize,
    /// The numbers of its blocks, counting through all functions.
    pub blocks: std::ops::Range<u32>,
    pub calling_convention: u32,
    pub denormals: Denormals,
    pub null_is_valid: bool,
    /// The least and greatest `vscale` that it may run with.
    pub vscale_range: (u32, u32),
    /// Empty for a declaration.
    pub code: Vec<Instruction>,
    /// The functions and globals that `code` names.
    pub named: Reach,
    /// For the estimate of [effort](crate::effort), which every caller of the function needs again.
    pub sketches: OnceLock<Vec<u64>>,
    /// The register file on entry, with the constants in place.
    pub registers: Vec<Scalar>,
    pub constants: Vec<(LaneType, Bits)>,
}

pub(crate) struct Parameter {
    pub name: String,
    pub slot: Slot,
    pub ty: Type,
    pub promises: Promises,
    pub rules: PointerRules,
}

/// The structure of a value, for printing and for comparing signatures.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Scalar(LaneType),
    Vector(LaneType, u32),
    Array(Box<Type>, u32),
    /// With no members it also stands for `void`.
    Struct(Vec<Type>),
}

impl Type {
    pub const VOID: Self = Self::Struct(Vec::new());

    pub fn lanes(&self) -> u32 {
        match self {
            Self::Scalar(_) => 1,
            Self::Vector(_, count) => *count,
            Self::Array(element, count) => element.lanes().saturating_mul(*count),
            Self::Struct(members) => members.iter().fold(0, |sum, member| sum.saturating_add(member.lanes())),
        }
    }

    pub fn kinds(&self) -> Vec<LaneType> {
        match self {
            Self::Scalar(kind) => vec![*kind],
            Self::Vector(kind, count) => vec![*kind; *count as usize],
            Self::Array(element, count) => element.kinds().repeat(*count as usize),
            Self::Struct(members) => members.iter().flat_map(Self::kinds).collect(),
        }
    }

    /// The type of the first lane, which is that of all lanes except in a struct.
    pub fn element(&self) -> Option<LaneType> {
        match self {
            Self::Scalar(kind) | Self::Vector(kind, _) => Some(*kind),
            Self::Array(element, _) => element.element(),
            Self::Struct(members) => members.iter().find_map(Self::element),
        }
    }
}

/// A row of registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Slot {
    pub start: u32,
    pub len: u32,
}

impl Slot {
    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }

    /// The register of a lane. A scalar stands for all lanes.
    #[inline]
    pub fn lane(self, index: usize) -> usize {
        self.start as usize + if self.len == 1 { 0 } else { index }
    }

    pub fn part(self, skip: u32, len: u32) -> Self {
        Self { start: self.start + skip, len }
    }
}

/// One step. An LLVM instruction becomes one or several.
pub(crate) struct Instruction {
    pub op: Op,
    pub out: Slot,
    pub args: smallvec::SmallVec<[Slot; 3]>,
    pub site: Origin,
    /// The fuel that it burns.
    pub cost: u32,
    /// The alias metadata of all accesses that it makes, or 0.
    pub tag: u32,
}
