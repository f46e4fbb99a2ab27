//! Does an integer operation, and those that feed it, at another width.

use irmut_ir::{Instruction, Type};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::rebuild::{Rebuilder, is_generic};

pub const RESIZE: Edit = Edit::new(
    "resize",
    Growth::Grows,
    mutate,
    "Does an integer operation, and those that feed it, at another width",
);

fn mutate<'m>(mutation: &Mutation<'m>) -> Outcome {
    let is_sized_work = |i: Instruction<'m>| {
        is_generic(i) && !i.opcode().is_cast() && i.ty().int_width().is_some_and(|bits| bits > 1)
    };
    let last = mutation.pick_instruction(|i| is_sized_work(i) && mutation.may_grow(i.function()))?;
    let old = last.ty();
    let new = old.with_scalar(
        mutation
            .int_type_where(|bits| bits > 1 && Some(bits) != old.int_width())
            .expect("there are other widths"),
    );
    let feeds = |i: Instruction<'m>| {
        last.operands().any(|operand| operand == *i)
            && !mutation.spares(i)
            && is_sized_work(i)
            && i.ty() == old
            && mutation.rng().chance(60)
    };
    let chain: Vec<_> = last.block().instructions().filter(|&i| i == last || feeds(i)).collect();
    Rebuilder::new(mutation, &|ty: Type<'m>| if ty == old { new } else { ty }).run(&chain);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn widens_and_narrows() {
        let input = "define i16 @f(i16 %x) { %r = ashr exact i16 %x, 15\n ret i16 %r }";
        let seen = [
            "%1 = sext i16 %x to i32; %2 = ashr exact i32 %1, 31; %3 = trunc i32 %2 to i16",
            "%1 = trunc i16 %x to i8; %2 = ashr exact i8 %1, 7",
        ];
        assert_sweep_sees(&RESIZE, input, 100, &seen);
    }

    #[test]
    fn refuses_floats_and_booleans() {
        assert_refuses(&RESIZE, &function("half %x, i1 %c", "%a = fadd half %x, %x; %b = xor i1 %c, true"));
    }
}
