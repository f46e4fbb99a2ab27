//! Edits that take promises away. None can add undefined behaviour.

use irmut_ir::{Attributes, Flags, Module, Opcode, Ordering, Slot};

use super::Places;

/// All flags at once, then those of one instruction, then each alone.
pub(super) fn flags<'m>(module: &'m Module, places: &mut Places<'m>) {
    let flagged = move || module.instructions().filter(|instruction| !instruction.flags().is_empty());
    places.offer(move || flagged().for_each(|instruction| instruction.set_flags(Flags::empty())));
    for instruction in flagged() {
        places.offer(move || instruction.set_flags(Flags::empty()));
        for flag in (0..u32::BITS).filter_map(|bit| Flags::from_bits(1 << bit)) {
            if instruction.flags().contains(flag) {
                places.offer(move || instruction.set_flags(instruction.flags() - flag));
            }
        }
    }
}

/// An intrinsic's declaration is left out, since its attributes come back when it is read.
fn slots(module: &Module) -> Vec<(Slot, Attributes<'_>)> {
    let slots = |count| [Slot::Function, Slot::Return].into_iter().chain((0..count).map(Slot::Parameter));
    let functions = module.functions().into_iter().filter(|function| function.intrinsic().is_none());
    let declared =
        functions.flat_map(|it| slots(it.parameters().count()).map(move |slot| (slot, it.attributes(slot))));
    let calls = module.instructions().filter(|instruction| instruction.opcode().is_call());
    let called = calls.flat_map(|it| slots(it.argument_count()).map(move |slot| (slot, it.attributes(slot))));
    declared.chain(called).collect()
}

/// All attributes at once, then those of one slot, then each alone.
pub(super) fn attributes<'m>(module: &'m Module, places: &mut Places<'m>) {
    let clear = |slot: Attributes<'m>| slot.list().iter().for_each(|attribute| slot.remove(attribute.name()));
    places.offer(move || slots(module).into_iter().for_each(|(_, slot)| clear(slot)));
    for (_, slot) in slots(module) {
        let list = slot.list();
        if list.len() > 2 {
            places.offer(move || clear(slot));
        }
        for attribute in list {
            places.offer(move || slot.remove(attribute.name()));
        }
    }
}

/// These turn poison into undefined behaviour, and `range` and `nofpclass` a wrong value into poison.
pub(super) fn noundef_results<'m>(module: &'m Module, places: &mut Places<'m>) {
    for function in module.functions().into_iter().filter(|function| !function.is_declaration()) {
        let result = function.attributes(Slot::Return);
        for attribute in result.list() {
            places.offer(move || result.remove(attribute.name()));
        }
    }
}

/// Makes an access neither volatile nor atomic.
pub(super) fn accesses<'m>(module: &'m Module, places: &mut Places<'m>) {
    for access in module.instructions() {
        let is_plain_kind = matches!(access.opcode(), Opcode::Load | Opcode::Store);
        if (is_plain_kind || matches!(access.opcode(), Opcode::AtomicRMW | Opcode::CmpXchg))
            && access.is_volatile()
        {
            places.offer(move || access.set_volatile(false));
        }
        if is_plain_kind && access.ordering() != Ordering::NotAtomic {
            places.offer(move || access.set_ordering(Ordering::NotAtomic));
        }
    }
}
