//! The rules that differ between versions of the LangRef.

/// The LangRef of one major version of LLVM.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edition(pub u32);

impl Edition {
    pub const BUILT_IN: Self = Self(irmut_ir::LLVM_MAJOR);

    /// Whether `nsz` frees the sign of a zero result, and not only of a zero operand.
    pub fn frees_sign_of_zero_result(self) -> bool {
        self.0 < 23
    }

    /// Whether a run may end at a volatile load, as it always could at a volatile store.
    pub fn volatile_load_may_trap(self) -> bool {
        self.0 >= 23
    }

    /// Whether a volatile access breaks `nosync`.
    pub fn volatile_synchronises(self) -> bool {
        self.0 < 23
    }

    /// Whether what an attribute calls `dereferenceable` stays so.
    pub fn dereferenceable_lasts(self) -> bool {
        self.0 < 23
    }

    /// The same for an assumption.
    pub fn assumed_dereferenceable_lasts(self) -> bool {
        self.0 < 22
    }

    /// Whether every test of a pointer for null captures something.
    pub fn null_test_captures(self) -> bool {
        self.0 >= 21
    }

    /// Whether `llvm.get.active.lane.mask` gives poison for a trip count of zero.
    pub fn empty_lane_mask_is_poison(self) -> bool {
        self.0 < 22
    }
}
