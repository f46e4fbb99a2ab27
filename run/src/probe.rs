//! Following a run as it happens.

use std::time::Duration;

use irmut_coverage::Coverage;
use irmut_ir::{Module, PassEvent};

/// Hears how far a run is.
pub trait Probe {
    /// The passes are about to run.
    fn begin(&mut self) {}
    /// A pass starts or ends.
    fn pass(&mut self, _event: PassEvent, _name: &str) {}
    /// The passes are done.
    fn end(&mut self) {}
    /// The result is valid, and the oracle is about to judge it.
    fn judging(&mut self) {}
    /// The oracle is done with this many functions, of so many.
    fn judged(&mut self, _done: usize, _all: usize) {}
    /// The passes have changed the module into this. The oracle is to spend this part of its usual effort.
    fn rewrote(&mut self, _result: &Module) -> f32 {
        1.0
    }
    /// LLVM starts or stops compiling irmut's own IR, which calls the generated code.
    fn compiling_caller(&mut self, _starts: bool) {}
    /// Whether [`Self::pass`] is to be called even where that takes time, as it does in a helper.
    fn wants_passes(&mut self) -> bool {
        false
    }
    /// The coverage that a helper's breakpoints are to feed.
    fn coverage(&mut self) -> Option<&mut Coverage> {
        None
    }
    /// A helper has spent this processor time for the caller, and this time in the passes.
    fn helper_worked(&mut self, _in_all: Duration, _in_passes: Duration) {}
    /// Whether the caller goes on after a helper has died in the passes. If not, it dies in the same way.
    fn outlives_helper(&self) -> bool {
        false
    }
}

impl Probe for () {}

/// A probe that only feeds coverage.
pub struct Tracer<'a> {
    /// What hears of the blocks.
    pub coverage: &'a mut Coverage,
    /// The blocks to report even if an earlier run has reached them.
    pub sought: &'a [u32],
}

impl Probe for Tracer<'_> {
    fn begin(&mut self) {
        self.coverage.begin();
        self.coverage.renew(self.sought);
    }

    fn end(&mut self) {
        self.coverage.end();
    }

    fn coverage(&mut self) -> Option<&mut Coverage> {
        Some(self.coverage)
    }
}
