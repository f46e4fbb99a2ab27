//! Calls of `printf` and its relatives.

use irmut_printf::Abi;

use super::calls::{CallSite, attributes_at};
use super::function::Body;
use super::{Lowering, attributes};
use crate::machine::printing::{Print, Printer};
use crate::program::{Access, Effects, Op, Slot, Vows};
use crate::verdict::Reason;

impl<'m> Body<'_, 'm> {
    pub(super) fn print_call(&mut self, printer: Printer, site: &CallSite<'m>) -> Lowering {
        if !self.attributes_allow(printer, site)? {
            let doubt = Reason::unsupported("attributes that deny what a printing function does");
            self.emit(Op::Doubt(doubt), Slot::default(), &[]);
        }
        let types = (0..site.args.len()).map(|index| self.unit.ty(site.argument(index).ty()));
        let arguments = types.collect::<Lowering<_>>()?;
        let abi = Abi::new(&self.unit.module.triple(), self.unit.module.pointer_bits());
        self.emit(Op::Print(Box::new(Print { printer, abi, arguments })), site.out, &site.args);
        Ok(())
    }

    /// Passes believe the attributes, and may delete the call or the stores that it reads.
    fn attributes_allow(&mut self, printer: Printer, site: &CallSite<'m>) -> Lowering<bool> {
        let behaviour = attributes::behaviour(&attributes_at(site.instruction, irmut_ir::Slot::Function));
        let mut allowed = behaviour.effects == Effects::ANY && !behaviour.has(Vows::NO_RETURN);
        for index in 0..site.args.len() {
            let rules =
                self.pointer_rules(&attributes_at(site.instruction, irmut_ir::Slot::Parameter(index)))?;
            let needed = if index == 0 && printer.writes_memory() { Access::WRITE } else { Access::READ };
            allowed &= rules.access.contains(needed)
                && rules.by_value.is_none()
                && rules.initializes.is_empty()
                && !rules.dead_on_return;
        }
        Ok(allowed)
    }
}
