//! Float2Int: floating-point arithmetic that is exact on integers moves to an integer type.

mod class;
pub(crate) mod range;

use std::cmp::Ordering;
use std::collections::HashMap;

use irmut_ir::{Builder, Instruction, Module, Opcode, Type, Value};

pub(crate) use class::{Class, convertible};

pub(crate) const DEFAULT_MAX_BITS: u32 = 64;

/// [`Transform::Float2Int`](crate::Transform::Float2Int) for graphs whose range needs at most
/// `max_bits` signed bits, where that transform allows 64.
pub fn float2int_within(module: &mut Module, max_bits: u32) {
    let legal = legal_widths(module);
    let widest = legal.iter().fold(64, |widest, &width| width.max(widest));
    for function in module.functions() {
        for class in convertible(function, max_bits.min(widest)) {
            demote(module, &class, &legal);
        }
    }
    module.settle();
}

/// The integer widths that the data layout calls native.
pub(crate) fn legal_widths(module: &Module) -> Vec<u32> {
    let layout = module.data_layout();
    // `ni:` lists address spaces, and has no number after the `n`.
    let widths = |part: &str| part.strip_prefix('n')?.split(':').map(|width| width.parse().ok()).collect();
    layout.rsplit('-').find_map(widths).unwrap_or_default()
}

/// Rewrites one class in the smallest of the `legal` widths that fits, or else in i32 or i64.
pub(crate) fn demote<'m>(module: &'m Module, class: &Class<'m>, legal: &[u32]) {
    let fallback = if class.bits <= 32 { 32 } else { 64 };
    let fitting = legal.iter().copied().filter(|&width| width >= class.bits);
    let ty = module.int_type(fitting.min().unwrap_or(fallback));

    let mut integers = HashMap::new();
    for &node in &class.nodes {
        let at = module.before(node);
        let operand = |index| integer_for(node.operand(index), ty, &integers);
        let integer = match node.opcode() {
            // Read where it is used: the source may be a root that is yet to be replaced.
            Opcode::SIToFP | Opcode::UIToFP if node.operand(0).ty() == ty => continue,
            Opcode::SIToFP => resize(at, node.operand(0), ty, true),
            Opcode::UIToFP => resize(at, node.operand(0), ty, false),
            Opcode::FPToSI => resize(at, operand(0), node.ty(), true),
            Opcode::FPToUI => resize(at, operand(0), node.ty(), false),
            Opcode::FNeg => *at.binary(Opcode::Sub, ty.zero(), operand(0)),
            Opcode::FAdd => *at.binary(Opcode::Add, operand(0), operand(1)),
            Opcode::FSub => *at.binary(Opcode::Sub, operand(0), operand(1)),
            Opcode::FMul => *at.binary(Opcode::Mul, operand(0), operand(1)),
            _ => {
                let predicate = node.predicate().and_then(class::integer_predicate);
                *at.compare(predicate.expect("any other node is a comparison"), operand(0), operand(1))
            }
        };
        if class::is_root(node) {
            node.replace_uses_with(integer);
        } else {
            integers.insert(node, integer);
        }
    }
    class.nodes.iter().rev().for_each(|node| module.erase(**node));
}

fn integer_for<'m>(
    float: Value<'m>,
    ty: Type<'m>,
    integers: &HashMap<Instruction<'m>, Value<'m>>,
) -> Value<'m> {
    match float.as_instruction() {
        Some(node) => integers.get(&node).copied().unwrap_or_else(|| node.operand(0)),
        None => ty.const_int(range::exact_integer(float).expect("a class has only integral constants")),
    }
}

/// An integer extended or truncated to `to`.
pub(crate) fn resize<'m>(at: Builder<'m>, value: Value<'m>, to: Type<'m>, signed: bool) -> Value<'m> {
    match value.ty().int_width().cmp(&to.int_width()) {
        Ordering::Equal => value,
        Ordering::Greater => *at.cast(Opcode::Trunc, value, to),
        Ordering::Less => *at.cast(if signed { Opcode::SExt } else { Opcode::ZExt }, value, to),
    }
}
