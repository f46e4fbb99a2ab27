//! The compact form that the interpreter runs. Nothing in it refers to LLVM.
//!
//! Each value is a row of lanes in its function's register file; vectors and aggregates are
//! flattened, and scalable vectors have been given a length.

mod attributes;
mod lane_op;
mod reach;
mod tags;

use std::sync::Arc;

pub(crate) use attributes::*;
pub(crate) use lane_op::*;
pub(crate) use tags::Tag;

use crate::bits::Bits;
use crate::machine::library::Library;
use crate::machine::printing::Print;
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
    /// Something that the interpreter runs in a way that the LangRef allows, but no real machine does.
    pub idealised: Option<&'static str>,
    pub uses_vscale: bool,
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
    /// Whether its address is taken, and a call through it means all that a direct one does.
    pub is_plain_callee: bool,
    pub returns_fresh_memory: bool,
    pub behaviour: Behaviour,
    /// Whether some loop has metadata, which may say that it ends.
    pub has_loop_hints: bool,
    /// The numbers of its blocks, counting through all functions.
    pub blocks: std::ops::Range<u32>,
    pub calling_convention: u32,
    pub denormals: Denormals,
    pub null_is_valid: bool,
    /// The least and greatest `vscale` that it may run with.
    pub vscale_range: (u32, u32),
    /// Empty for a declaration.
    pub code: Vec<Instruction>,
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

pub(crate) enum Op {
    Lanewise(LaneOp),
    /// Folds the lanes of all arguments, left to right.
    Reduce(LaneOp),
    /// Copies registers, named by number; `None` gives poison.
    Permute(Vec<Option<u32>>),
    Bitcast {
        from: LaneType,
        to: LaneType,
    },
    ExtractElement,
    InsertElement,
    /// Packs the enabled lanes of a vector in front of the remaining lanes of another.
    Compress,
    /// Copies the trip count of a lane mask, which some versions forbid to be zero.
    TripCount,
    Select,
    Freeze(Vec<LaneType>),
    /// Copies its argument, holding it to attributes or metadata.
    Promise(Box<Promises>, LaneType),
    /// Holds only the source to them, where the LangRef is unclear.
    SourcePromise(Box<Promises>, LaneType),
    /// Either value of an `i1`, as `llvm.is.constant` gives.
    EitherBit,

    GlobalAddress(usize),
    Offset(Box<Offsets>),
    ComparePointers(Predicate, IntFlags),
    PointerToInt {
        width: u32,
    },
    /// The difference of two addresses, which does not depend on where their object lies.
    Distance(IntFlags),
    IntToPointer,
    MaskPointer,
    /// `llvm.objectsize`, with the answer that means "unknown".
    ObjectSize(Bits),

    Alloca {
        element_size: u64,
        align: u64,
        starts_dead: bool,
    },
    Lifetime {
        starts: bool,
    },
    SaveStack,
    RestoreStack,
    /// Starts a new instance of the alias scopes.
    DeclareScope,
    /// Comes before an atomic access of this size to its argument. A fence has no argument.
    Order {
        ordering: Ordering,
        size: u64,
    },
    /// Whether a weak `cmpxchg` works, if its values are equal.
    WeakSuccess,
    Load(Box<Transfer>),
    Store(Box<Transfer>),
    /// Stores a value a number of times, this many bytes apart.
    Fill(Box<Transfer>, u64),
    Masked {
        store: bool,
        addressing: Addressing,
        element: Box<Transfer>,
    },

    Call(Box<Call>),
    /// Gives the exception that is being unwound.
    LandingPad(Vec<LaneType>),
    /// A `noalias` result of a library function that allocates nothing, which in the source must be null.
    FreshResult,
    StartVariadic(VariadicList),
    CopyVariadic(VariadicList),
    EndVariadic,
    NextVariadic(VariadicList, Box<Transfer>),
    Library {
        function: Library,
        volatile: bool,
        result: Option<LaneType>,
    },
    Print(Box<Print>),
    Assume,
    AssumeAligned,
    AssumeDereferenceable,
    /// The arguments go to a `tail` call, which must leave this function's stack alone.
    TailArguments,
    /// The arguments go to or come from the C library, where LLVM takes all values to be `noundef`.
    LibraryValues,
    /// An argument marked `returned`, and the result that must equal it.
    Returned,
    Trap,

    Jump(Edge),
    Branch(Box<[Edge; 2]>),
    Switch {
        cases: Vec<(Bits, Edge)>,
        default: Box<Edge>,
    },
    IndirectBranch(Vec<Edge>),
    Return,
    Resume(Vec<LaneType>),
    Unreachable,

    /// Gives passes a freedom that is not modelled, so a difference after it proves nothing.
    Doubt(Reason),
    Undecided(Reason),
}

/// A jump, with the copies that the phis at its end ask for.
#[derive(Default)]
pub(crate) struct Edge {
    pub to: usize,
    pub block: u32,
    /// Destination and source registers.
    pub moves: Vec<(usize, usize)>,
    /// Whether some move overwrites the source of a later one.
    pub moves_overlap: bool,
}

/// A `getelementptr`. Step `n` is argument `n + 1` times its stride.
pub(crate) struct Offsets {
    /// Each index's width and stride.
    pub steps: Vec<(u32, u64)>,
    pub in_bounds: bool,
    pub no_signed_wrap: bool,
    pub no_unsigned_wrap: bool,
}

/// How a value lies in memory, and how it is accessed.
pub(crate) struct Transfer {
    pub size: u64,
    pub align: u64,
    pub volatile: bool,
    /// Whether it is at least `monotonic`.
    pub atomic: bool,
    /// Whether `!invariant.load` says that the memory never changes.
    pub invariant: bool,
    pub pieces: Vec<Piece>,
}

/// A scalar or a vector inside a value in memory.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub offset: usize,
    pub kind: LaneType,
    pub lanes: u32,
}

/// Where the lanes of a masked access lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Addressing {
    Consecutive,
    /// Only enabled lanes take up room.
    Compressed,
    PointerPerLane,
}

/// The layout of a `va_list`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum VariadicList {
    /// Only a pointer to the next argument.
    Pointer,
    X86_64,
    Aarch64,
}

/// How much LLVM knows about a declared function beyond its attributes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fame {
    Unknown,
    /// It is in the C library, so passes may give it attributes. They rewrite its calls if `may_fold`.
    Library {
        may_fold: bool,
    },
}

pub(crate) struct Call {
    /// `None` if the last argument is the callee's address.
    pub callee: Option<usize>,
    /// Those of the call and of a direct callee together.
    pub behaviour: Behaviour,
    pub arguments: Vec<(Type, PointerRules)>,
    pub result: Type,
    pub returned_argument: Option<usize>,
    pub returns_fresh_memory: bool,
    /// The arguments whose product is the size of what it returns.
    pub size_arguments: Vec<usize>,
    pub result_promises: Promises,
    pub is_result_used: bool,
    pub flags: FastMath,
    pub fame: Fame,
    pub calling_convention: u32,
    pub tail: bool,
    /// Where an `invoke` goes if the callee unwinds.
    pub landing: Option<Edge>,
}

impl Call {
    /// Where the lanes of an argument lie among those of all.
    pub fn lanes_of(&self, position: usize) -> std::ops::Range<usize> {
        let start = self.arguments[..position].iter().map(|(ty, _)| ty.lanes() as usize).sum();
        start..start + self.arguments[position].0.lanes() as usize
    }
}

impl Op {
    pub fn edges_mut(&mut self) -> Vec<&mut Edge> {
        match self {
            Self::Jump(edge) => vec![edge],
            Self::Branch(edges) => edges.iter_mut().collect(),
            Self::IndirectBranch(edges) => edges.iter_mut().collect(),
            Self::Switch { cases, default } => {
                cases.iter_mut().map(|(_, edge)| edge).chain([&mut **default]).collect()
            }
            Self::Call(call) => call.landing.iter_mut().collect(),
            _ => Vec::new(),
        }
    }
}
