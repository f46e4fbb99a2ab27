//! Following a run as it happens.

use irmut_ir::PassEvent;

/// Watches the passes, and only them.
pub trait Probe {
    /// They are about to run.
    fn begin(&mut self) {}
    /// One of them starts or ends.
    fn pass(&mut self, _event: PassEvent, _name: &str) {}
    /// They are done.
    fn end(&mut self) {}
    /// The result is valid, and the oracle is about to judge it.
    fn judging(&mut self) {}
    /// A second run has found the pass at fault: this many had started before it.
    #[doc(hidden)]
    fn blamed(&mut self, _position: usize) {}
}

impl Probe for () {}
