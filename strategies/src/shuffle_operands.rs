//! Swaps two operands, or the arms of a select.

use irmut_ir::{FloatClass, Instruction, Opcode, Value};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

pub const SHUFFLE_OPERANDS: Edit =
    Edit::new("shuffle-operands", Growth::Neutral, mutate, "Swaps two operands, or the arms of a select");

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (instruction, first) =
        mutation.rng().pick(mutation.targets().filter_map(|i| Some((i, swappable_pair(i)?))))?;
    let (left, right) = (instruction.operand(first), instruction.operand(first + 1));
    instruction.set_operand(first, right);
    instruction.set_operand(first + 1, left);
    Ok(())
}

/// The index of the first of two neighbouring operands that can change places.
fn swappable_pair(instruction: Instruction<'_>) -> Option<usize> {
    let opcode = instruction.opcode();
    let first = match opcode {
        Opcode::Select => 1,
        _ if opcode.is_int_division() || matches!(opcode, Opcode::FDiv | Opcode::FRem) => {
            is_safe_divisor(instruction.operand(0)).then_some(0)?
        }
        Opcode::ICmp | Opcode::FCmp | Opcode::ShuffleVector => 0,
        _ if opcode.is_binary() => 0,
        Opcode::Call if instruction.intrinsic().is_some() && instruction.argument_count() >= 2 => {
            (instruction.operand_is_free(0) && instruction.operand_is_free(1)).then_some(0)?
        }
        _ => return None,
    };
    let (left, right) = (instruction.operand(first), instruction.operand(first + 1));
    (left != right && left.ty() == right.ty()).then_some(first)
}

fn is_safe_divisor(value: Value<'_>) -> bool {
    let is_safe = |lane: &Value<'_>| match lane.float_class() {
        Some(class) => !class.intersects(FloatClass::ZERO),
        None => lane.bits().is_some() && !lane.is_zero(),
    };
    value.lane_values().is_some_and(|lanes| lanes.iter().all(is_safe))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn swaps_on_every_kind_of_instruction() {
        let body = "%a = sub nsw i8 %x, %y; %b = icmp slt i8 %x, 1; %c = select i1 %b, i8 %x, i8 %y;
            %d = shufflevector <1 x i8> %v, <1 x i8> poison, <1 x i32> <i32 1>; %e = call i8 @llvm.usub.sat.i8(i8 %x, i8 %y);
            %f = udiv i8 7, %x; %g = fdiv half 0xH3C00, %h";
        let edits = [
            "%a = sub nsw i8 %y, %x",
            "%b = icmp slt i8 1, %x",
            "%c = select i1 %b, i8 %y, i8 %x",
            "%d = shufflevector <1 x i8> poison, <1 x i8> %v, <1 x i32> <i32 1>",
            "%e = call i8 @llvm.usub.sat.i8(i8 %y, i8 %x)",
            "%f = udiv i8 %x, 7",
            "%g = fdiv half %h, 0xH3C00",
        ];
        assert_edits(&SHUFFLE_OPERANDS, &function("i8 %x, i8 %y, <1 x i8> %v, half %h", body), &edits);
    }

    #[test]
    fn refuses_equal_operands_immargs_and_risky_divisors() {
        let body = "%a = add i8 %x, %x; %b = call i1 @llvm.ctlz.i1(i1 %c, i1 true); %d = sdiv i8 %x, 3; %e = urem i8 0, %x;
            %f = fdiv half -0.0, %h; %g = udiv <2 x i8> <i8 1, i8 poison>, %v; %i = srem <2 x i8> <i8 1, i8 0>, %v; %j = frem half undef, %h";
        assert_refuses(&SHUFFLE_OPERANDS, &function("i8 %x, i1 %c, <2 x i8> %v, half %h", body));
    }
}
