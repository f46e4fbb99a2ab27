//! Replaces arithmetic with calls of the runtime.

use std::collections::BTreeMap;

use irmut_ir::{FloatKind, Function, Instruction, Module, Opcode, Value};
use irmut_vprec::Width;

use super::slots::width_of;
use super::{VprecExtras, call_runtime};

/// The runtime function for an instruction, or the warning for an operation that stays native.
fn replacement(instruction: Instruction<'_>, extras: VprecExtras) -> Option<Result<String, String>> {
    let ty = instruction.ty();
    let operation = match (instruction.opcode(), instruction.intrinsic()) {
        (Opcode::FAdd, _) => "add",
        (Opcode::FSub, _) => "sub",
        (Opcode::FMul, _) => "mul",
        (Opcode::FDiv, _) => "div",
        (Opcode::Call, Some("llvm.fma" | "llvm.fmuladd")) => "fma",
        (Opcode::FPTrunc, _) => {
            let kinds = (instruction.operand(0).ty().float_kind(), ty.float_kind());
            let is_cast = kinds == (Some(FloatKind::Double), Some(FloatKind::Float)) && !ty.is_vector();
            return (is_cast && extras.cast).then(|| Ok("cast_f64_f32".into()));
        }
        (_, Some(name)) if name.starts_with("llvm.experimental.constrained.") => {
            return Some(Err("constrained intrinsics".into()));
        }
        _ => return None,
    };
    let lanes_fit = !ty.is_scalable() && matches!(ty.lanes(), None | Some(2 | 4 | 8 | 16));
    Some(match (width_of(ty.scalar()).filter(|_| lanes_fit), operation) {
        (None, _) => Err(format!("operations on {ty}")),
        (_, "fma") if ty.is_vector() => {
            Err("fused operations on vectors; compile with -ffp-contract=off".into())
        }
        (_, "fma") if !extras.fma => {
            Err("fused operations; compile with -ffp-contract=off or pass --inst-fma".into())
        }
        (Some(Width::Binary32), _) => Ok(format!("{operation}_f32")),
        (Some(Width::Binary64), _) => Ok(format!("{operation}_f64")),
    })
}

pub fn apply<'m>(module: &'m Module, functions: &[Function<'m>], extras: VprecExtras) -> Vec<String> {
    let instructions: Vec<_> = functions.iter().flat_map(|function| function.instructions()).collect();
    let mut native = BTreeMap::<String, usize>::new();
    for instruction in instructions {
        match replacement(instruction, extras) {
            Some(Ok(name)) => replace(module, instruction, &name),
            Some(Err(kind)) => *native.entry(kind).or_default() += 1,
            None => {}
        }
    }
    native.iter().map(|(kind, count)| format!("not rounded ({count}): {kind}")).collect()
}

fn replace<'m>(module: &'m Module, instruction: Instruction<'m>, name: &str) {
    let (builder, ty) = (module.before(instruction), instruction.ty());
    let count = instruction.operand_count() - usize::from(instruction.opcode() == Opcode::Call);
    let operands: Vec<_> = instruction.operands().take(count).collect();
    let lane = |vector: Value<'m>, lane: u32| {
        let index = module.int_type(32).const_int(lane.into());
        let lanes: Vec<_> =
            operands.iter().map(|&operand| *builder.extract_element(operand, index)).collect();
        *builder.insert_element(vector, *call_runtime(builder, name, ty.scalar(), &lanes), index)
    };
    let result = match ty.lanes() {
        Some(lanes) => (0..lanes).fold(ty.poison(), lane),
        None => *call_runtime(builder, name, ty, &operands),
    };
    instruction.replace_uses_with(result);
    module.erase(*instruction);
}
