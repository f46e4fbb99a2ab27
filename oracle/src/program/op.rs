//! The operations that the interpreter runs.

use super::{
    Abi, Behaviour, FastMath, IntFlags, LaneOp, Manner, Ordering, PointerRules, Predicate, Promises,
    Rounding, Type,
};
use crate::bits::Bits;
use crate::machine::library::Library;
use crate::machine::printing::Print;
use crate::value::LaneType;
use crate::verdict::Reason;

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
    /// `_setjmp`, with the size of its buffer.
    SetJump(u64),
    LongJump,
    RestoreStack,
    /// Starts a new instance of these alias scopes.
    DeclareScopes(Vec<u32>),
    /// Comes before an atomic access to its argument. A fence has no argument.
    Order(Order),
    /// Sets the manner of the accesses of a block operation that follows.
    Manner(Manner),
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
    /// Follows a function of `math.h`. The arguments are its result and its operands.
    Errno(ErrnoRule),
    /// Comes before a constrained operation, which may take this mode for granted.
    Rounding {
        assumed: Option<Rounding>,
        /// Whether the interpreter can round the operation in any mode.
        is_followed: bool,
    },
    /// The arguments go to a copy of a library function, which passes fold by its name if they are constant.
    FoldableArguments,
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
    /// The same for a promise that no run checks, and that a target therefore cannot be seen to add rightly.
    Unchecked(Reason),
    /// Starts or ends the time in which the argument's object does not change.
    Invariant {
        starts: bool,
    },
    Undecided(Reason),
}

#[derive(Clone, Copy)]
pub(crate) struct Order {
    pub ordering: Ordering,
    /// What the fences just before and after the access add.
    pub fenced: Ordering,
    pub can_fail: bool,
    pub size: u64,
}

/// When a function of `math.h` sets `errno`. It must if it makes a NaN of numbers, and may for any extreme result.
#[derive(Clone, Copy)]
pub(crate) struct ErrnoRule {
    pub format: crate::compute::format::Format,
    /// Whether it must if it makes an infinity of finite numbers.
    pub on_infinity: bool,
    /// Whether fast-math flags leave it open for any result.
    pub is_open: bool,
}

/// Where a jump lies in a loop that `llvm.loop.mustprogress` is on.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum InBoundLoop {
    #[default]
    No,
    Inside,
    Latch,
}

/// A jump, with the copies that the phis at its end ask for.
#[derive(Clone, Default)]
pub(crate) struct Edge {
    pub to: usize,
    pub block: u32,
    /// Destination and source registers.
    pub moves: Vec<(usize, usize)>,
    /// Whether some move overwrites the source of a later one.
    pub moves_overlap: bool,
    pub in_bound_loop: InBoundLoop,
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
    pub manner: Manner,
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
    /// It is in the C library too, and fills or sends a buffer.
    Buffers,
}

/// An attribute's [identity](irmut_ir::Attribute::identity), after its place: 0 for the result, and from 1 on a parameter.
pub(crate) type PlacedAttribute = (usize, usize);

/// What a call runs.
#[derive(Clone)]
pub(crate) enum Destination {
    Function(usize),
    /// The last argument is the callee's address.
    Pointer(Indirect),
    /// Inline assembly with this text, which passes do not look into.
    Assembly(std::sync::Arc<str>),
}

/// What a call through a pointer says of its callee.
#[derive(Clone)]
pub(crate) struct Indirect {
    /// The functions that `!callees` limits it to.
    pub callees: Option<Vec<usize>>,
    pub attributes: Vec<PlacedAttribute>,
}

#[derive(Clone)]
pub(crate) struct Call {
    pub destination: Destination,
    /// The attributes of the call and of a direct callee together.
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
    /// That of the call, and of a callee whose body is not run.
    pub abi: Abi,
    /// As [`Function::signature`](super::Function::signature).
    pub signature: usize,
    pub tail: bool,
    pub role: Role,
    /// Where an `invoke` goes if the callee unwinds.
    pub landing: Option<Edge>,
}

/// Whether a call leaves the compiled code for good, to go on in a runtime's interpreter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    Deoptimises,
    /// It does so if a condition is false, which follows its arguments. The source's may do so at any time.
    Guards,
}

impl Call {
    /// The function that it names.
    pub fn function(&self) -> Option<usize> {
        if let Destination::Function(function) = self.destination { Some(function) } else { None }
    }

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
