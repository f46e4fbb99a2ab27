//! Opcodes, flags and comparison predicates.

use llvm_sys::LLVMOpcode;

macro_rules! opcodes {
    ($($name:ident $(#[$exists:meta])? $raw:ident $text:literal,)*) => {
        /// The operation of an instruction.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Opcode {
            $(#[doc = concat!("`", $text, "`")] $name,)*
        }

        impl Opcode {
            /// The keyword in textual IR.
            pub fn name(self) -> &'static str {
                match self { $(Self::$name => $text,)* }
            }

            /// The opcode with this keyword.
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($text => Some(Self::$name),)* _ => None }
            }

            pub(crate) fn from_raw(raw: LLVMOpcode) -> Self {
                match raw { $($(#[$exists])? LLVMOpcode::$raw => Self::$name,)* }
            }

            pub(crate) fn raw(self) -> LLVMOpcode {
                match self {
                    $($(#[$exists])? Self::$name => LLVMOpcode::$raw,)*
                    #[allow(unreachable_patterns, reason = "the newest LLVM has them all")]
                    _ => panic!("LLVM {} has no {}", crate::LLVM_MAJOR, self.name()),
                }
            }
        }
    };
}

opcodes! {
    Ret LLVMRet "ret", Br LLVMBr "br", Switch LLVMSwitch "switch", IndirectBr LLVMIndirectBr "indirectbr",
    Invoke LLVMInvoke "invoke", CallBr LLVMCallBr "callbr", Resume LLVMResume "resume",
    CleanupRet LLVMCleanupRet "cleanupret", CatchRet LLVMCatchRet "catchret",
    CatchSwitch LLVMCatchSwitch "catchswitch", Unreachable LLVMUnreachable "unreachable",
    Add LLVMAdd "add", Sub LLVMSub "sub", Mul LLVMMul "mul", UDiv LLVMUDiv "udiv", SDiv LLVMSDiv "sdiv",
    URem LLVMURem "urem", SRem LLVMSRem "srem", Shl LLVMShl "shl", LShr LLVMLShr "lshr", AShr LLVMAShr "ashr",
    And LLVMAnd "and", Or LLVMOr "or", Xor LLVMXor "xor",
    FAdd LLVMFAdd "fadd", FSub LLVMFSub "fsub", FMul LLVMFMul "fmul", FDiv LLVMFDiv "fdiv", FRem LLVMFRem "frem",
    Trunc LLVMTrunc "trunc", ZExt LLVMZExt "zext", SExt LLVMSExt "sext", FPToUI LLVMFPToUI "fptoui",
    FPToSI LLVMFPToSI "fptosi", UIToFP LLVMUIToFP "uitofp", SIToFP LLVMSIToFP "sitofp",
    FPTrunc LLVMFPTrunc "fptrunc", FPExt LLVMFPExt "fpext", PtrToInt LLVMPtrToInt "ptrtoint",
    PtrToAddr #[cfg(not(feature = "llvm19"))] LLVMPtrToAddr "ptrtoaddr",
    IntToPtr LLVMIntToPtr "inttoptr", BitCast LLVMBitCast "bitcast",
    AddrSpaceCast LLVMAddrSpaceCast "addrspacecast",
    FNeg LLVMFNeg "fneg", ICmp LLVMICmp "icmp", FCmp LLVMFCmp "fcmp", Phi LLVMPHI "phi", Call LLVMCall "call",
    Select LLVMSelect "select", Freeze LLVMFreeze "freeze", VAArg LLVMVAArg "va_arg",
    Alloca LLVMAlloca "alloca", Load LLVMLoad "load", Store LLVMStore "store",
    GetElementPtr LLVMGetElementPtr "getelementptr", Fence LLVMFence "fence",
    CmpXchg LLVMAtomicCmpXchg "cmpxchg", AtomicRMW LLVMAtomicRMW "atomicrmw",
    ExtractElement LLVMExtractElement "extractelement", InsertElement LLVMInsertElement "insertelement",
    ShuffleVector LLVMShuffleVector "shufflevector", ExtractValue LLVMExtractValue "extractvalue",
    InsertValue LLVMInsertValue "insertvalue",
    LandingPad LLVMLandingPad "landingpad", CatchPad LLVMCatchPad "catchpad",
    CleanupPad LLVMCleanupPad "cleanuppad", UserOp1 LLVMUserOp1 "userop1", UserOp2 LLVMUserOp2 "userop2",
}

impl Opcode {
    /// Ends a block.
    pub fn is_terminator(self) -> bool {
        self <= Self::Unreachable
    }

    /// `add` to `xor`.
    pub fn is_int_binary(self) -> bool {
        (Self::Add..=Self::Xor).contains(&self)
    }

    /// `fadd` to `frem`.
    pub fn is_float_binary(self) -> bool {
        (Self::FAdd..=Self::FRem).contains(&self)
    }

    /// Two operands and a result, all of one type.
    pub fn is_binary(self) -> bool {
        self.is_int_binary() || self.is_float_binary()
    }

    /// `trunc` to `addrspacecast`.
    pub fn is_cast(self) -> bool {
        (Self::Trunc..=Self::AddrSpaceCast).contains(&self)
    }

    /// An integer division or remainder: undefined for a divisor of zero.
    pub fn is_int_division(self) -> bool {
        (Self::UDiv..=Self::SRem).contains(&self)
    }

    /// `shl`, `lshr` or `ashr`.
    pub fn is_shift(self) -> bool {
        (Self::Shl..=Self::AShr).contains(&self)
    }

    /// `call`, `invoke` or `callbr`.
    pub fn is_call(self) -> bool {
        matches!(self, Self::Call | Self::Invoke | Self::CallBr)
    }

    /// Must be the first instruction after a block's phis.
    pub fn is_pad(self) -> bool {
        matches!(self, Self::LandingPad | Self::CatchPad | Self::CleanupPad | Self::CatchSwitch)
    }
}

bitflags::bitflags! {
    /// The optional flags of an instruction.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        /// `nuw`
        const NUW = 1;
        /// `nsw`
        const NSW = 1 << 1;
        /// `exact`
        const EXACT = 1 << 2;
        /// `disjoint`
        const DISJOINT = 1 << 3;
        /// `nneg`
        const NNEG = 1 << 4;
        /// `samesign`
        const SAMESIGN = 1 << 5;
        /// `inbounds`; setting it sets `nusw` too.
        const INBOUNDS = 1 << 6;
        /// `nusw`
        const NUSW = 1 << 7;
        /// `reassoc`
        const REASSOC = 1 << 8;
        /// `nnan`
        const NNAN = 1 << 9;
        /// `ninf`
        const NINF = 1 << 10;
        /// `nsz`
        const NSZ = 1 << 11;
        /// `arcp`
        const ARCP = 1 << 12;
        /// `contract`
        const CONTRACT = 1 << 13;
        /// `afn`
        const AFN = 1 << 14;
        /// All seven fast-math flags.
        const FAST = 0x7F00;
    }
}

/// The predicate of an `fcmp` (`F…`) or `icmp`, numbered as in LLVM. An `fcmp`'s number is a set of
/// outcomes: 1 equal, 2 greater, 4 less, 8 unordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "LLVM's own names")]
#[rustfmt::skip]
pub enum Predicate {
    FFalse, FOeq, FOgt, FOge, FOlt, FOle, FOne, FOrd, FUno, FUeq, FUgt, FUge, FUlt, FUle, FUne, FTrue,
    Eq = 32, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle,
}

use Predicate::*;

impl Predicate {
    /// The predicates of `icmp`.
    pub const INT: [Self; 10] = [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle];
    /// The predicates of `fcmp`.
    pub const FLOAT: [Self; 16] =
        [FFalse, FOeq, FOgt, FOge, FOlt, FOle, FOne, FOrd, FUno, FUeq, FUgt, FUge, FUlt, FUle, FUne, FTrue];

    pub(crate) fn from_raw(raw: i32) -> Option<Self> {
        let index = usize::try_from(raw).ok()?;
        Self::FLOAT.get(index).or_else(|| Self::INT.get(index.checked_sub(32)?)).copied()
    }

    /// Whether it belongs to `fcmp`.
    pub fn is_float(self) -> bool {
        (self as usize) < 16
    }

    /// True exactly when this one is false.
    pub fn inverse(self) -> Self {
        match self {
            Eq => Ne,
            Ne => Eq,
            _ if self.is_float() => Self::FLOAT[self as usize ^ 15],
            _ => self.swapped().other_strictness(),
        }
    }

    /// The same test with the operands exchanged.
    pub fn swapped(self) -> Self {
        let number = self as usize;
        match self {
            Eq | Ne => self,
            _ if self.is_float() => Self::FLOAT[number & 9 | (number & 2) << 1 | (number & 4) >> 1],
            _ => Self::INT[((number - 34) ^ 2) + 2],
        }
    }

    /// `<` for `<=` and so on; a predicate that is no ordering is its own.
    pub fn other_strictness(self) -> Self {
        let number = self as usize;
        match self {
            Eq | Ne => self,
            _ if !self.is_float() => Self::INT[(number - 32) ^ 1],
            _ if matches!(number & 6, 2 | 4) => Self::FLOAT[number ^ 1],
            _ => self,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_of_predicates() {
        let neighbours = |p: Predicate| (p.inverse(), p.swapped(), p.other_strictness());
        assert_eq!(neighbours(Slt), (Sge, Sgt, Sle));
        assert_eq!(neighbours(Uge), (Ult, Ule, Ugt));
        assert_eq!(neighbours(Eq), (Ne, Eq, Eq));
        assert_eq!(neighbours(FOlt), (FUge, FOgt, FOle));
        assert_eq!(neighbours(FOne), (FUeq, FOne, FOne));
    }
}
