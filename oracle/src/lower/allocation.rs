//! Allocators other than C's: `new` and `delete`, and functions with `allockind`.

use irmut_ir::{Attribute, Slot as Place};

use super::calls::{CallSite, attributes_at};
use super::function::Body;
use super::{Lowering, attributes};
use crate::machine::library::Library;
use crate::program::{Basic, IntOp, LaneOp, Op, Slot};
use crate::verdict::Reason;

/// The bits of `allockind`.
const ALLOCATES: u64 = 1;
const REALLOCATES: u64 = 2;
const FREES: u64 = 4;
const UNINITIALISED: u64 = 8;
const ZEROED: u64 = 16;

/// The arguments that `allocsize` names.
pub(super) fn size_arguments(attributes: &[Attribute<'_>]) -> Vec<usize> {
    let packed = attributes::number(attributes, "allocsize");
    let positions = packed.into_iter().flat_map(|packed| [(packed >> 32) as u32, packed as u32]);
    positions.filter(|&position| position != u32::MAX).map(|position| position as usize).collect()
}

impl<'m> Body<'_, 'm> {
    /// False if `name` is not that of a form of `new` or `delete`.
    pub(super) fn new_or_delete(&mut self, name: &str, site: &CallSite<'m>) -> bool {
        match name.get(..4) {
            Some("_Znw" | "_Zna") => {
                let align = if name.contains("align_val_t") { site.args[1] } else { self.number(1) };
                self.heap(Library::Allocate { zeroed: false }, site, &[site.args[0], align]);
            }
            Some("_Zdl" | "_Zda") => self.heap(Library::Free, site, &site.args[..1]),
            _ => return false,
        }
        true
    }

    pub(super) fn allocator_call(&mut self, kind: u64, site: &CallSite<'m>) -> Lowering {
        let unsupported = || Reason::unsupported("an allocator that its attributes do not describe");
        let marked = |name| {
            let is_marked = |&position: &usize| {
                attributes::has(&attributes_at(site.instruction, Place::Parameter(position)), name)
            };
            (0..site.args.len()).find(is_marked).map(|position| site.args[position])
        };
        if kind & FREES != 0 {
            self.heap(Library::Free, site, &[marked("allocptr").ok_or_else(unsupported)?]);
            return Ok(());
        }
        let size = match size_arguments(&attributes_at(site.instruction, Place::Function))[..] {
            [size] => site.args[size],
            [count, size] => {
                let product = LaneOp::int(IntOp::Wrapping(Basic::Mul), 128);
                self.computed(product, &[site.args[count], site.args[size]])?
            }
            _ => return Err(unsupported()),
        };
        let align = marked("allocalign").unwrap_or_else(|| self.number(1));
        if kind & REALLOCATES != 0 {
            self.heap(Library::Realloc, site, &[marked("allocptr").ok_or_else(unsupported)?, size, align]);
        } else if kind & ALLOCATES != 0 && kind & (UNINITIALISED | ZEROED) != 0 {
            self.heap(Library::Allocate { zeroed: kind & ZEROED != 0 }, site, &[size, align]);
        } else {
            return Err(unsupported());
        }
        Ok(())
    }

    fn heap(&mut self, function: Library, site: &CallSite<'m>, args: &[Slot]) {
        self.emit(Op::Library { function, volatile: false, result: None }, site.out, args);
    }
}
