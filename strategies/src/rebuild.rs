//! Building instructions again on other types, for `resize` and `retype`.

use std::collections::HashMap;

use irmut_ir::{Instruction, Opcode, Type, Value};
use irmut_mutation::{Mutation, Role, Site};

/// Intrinsics whose operands, immediates aside, have the type of their result, whatever that is.
#[rustfmt::skip]
const UNIFORM_INTRINSICS: [&str; 32] = [
    "smin", "smax", "umin", "umax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat", "abs", "ctlz", "cttz", "ctpop", "bitreverse", "fshl", "fshr",
    "fabs", "sqrt", "copysign", "minnum", "maxnum", "minimum", "maximum", "floor", "ceil", "trunc", "rint", "round", "fma", "fmuladd", "pow", "exp2", "log2",
];

/// Whether it works lane by lane on numbers of any type.
pub fn is_generic(instruction: Instruction<'_>) -> bool {
    use Opcode::*;
    let opcode = instruction.opcode();
    let is_uniform =
        |name: &str| name.strip_prefix("llvm.").is_some_and(|name| UNIFORM_INTRINSICS.contains(&name));
    crate::code::is_pure(instruction)
        && match opcode {
            Call => instruction.intrinsic().is_some_and(is_uniform),
            BitCast => false,
            ICmp | FCmp | Select | FNeg | Freeze => instruction.operand(0).ty().is_number(),
            _ => opcode.is_binary() || opcode.is_cast() && instruction.operand(0).ty().is_number(),
        }
}

/// Rebuilds instructions with their types mapped, and converts values where old and new code meet.
pub struct Rebuilder<'a, 'm> {
    mutation: &'a Mutation<'m>,
    map: &'a dyn Fn(Type<'m>) -> Type<'m>,
    /// The new counterpart of each old value.
    pub counterparts: HashMap<Value<'m>, Value<'m>>,
}

impl<'a, 'm> Rebuilder<'a, 'm> {
    pub fn new(mutation: &'a Mutation<'m>, map: &'a dyn Fn(Type<'m>) -> Type<'m>) -> Self {
        Self { mutation, map, counterparts: HashMap::new() }
    }

    /// `instructions` are [generic](is_generic), and in the order of one block.
    pub fn run(&mut self, instructions: &[Instruction<'m>]) {
        let rebuilt: Vec<_> = instructions.iter().map(|&old| self.rebuild(old)).collect();
        for (&old, &new) in instructions.iter().zip(&rebuilt).rev() {
            if old.is_used() {
                old.replace_uses_with(self.mutation.site_before(old).convert(new, old.ty()));
            }
            self.mutation.module().erase(*old);
        }
    }

    fn rebuild(&mut self, old: Instruction<'m>) -> Value<'m> {
        let site = self.mutation.site_before(old);
        let v: Vec<_> = (0..old.input_count()).map(|index| self.operand(&site, old, index)).collect();
        let (builder, ty, opcode) = (site.builder(), (self.map)(old.ty()), old.opcode());
        let new = match (opcode, old.predicate()) {
            (_, Some(predicate)) => *builder.compare(predicate, v[0], v[1]),
            (Opcode::Select, _) => *builder.select(v[0], v[1], v[2]),
            (Opcode::FNeg, _) => *builder.fneg(v[0]),
            (Opcode::Freeze, _) => *builder.freeze(v[0]),
            (Opcode::Call, _) => *builder.intrinsic(old.intrinsic().unwrap_or_default(), ty, &v),
            _ if opcode.is_binary() => *builder.binary(opcode, v[0], v[1]),
            _ => {
                let order = |from: Type<'m>, to: Type<'m>| from.lane_bits().cmp(&to.lane_bits());
                let is_alike = v[0].ty().is_int() != ty.is_int()
                    || order(v[0].ty(), ty) == order(old.operand(0).ty(), old.ty());
                if is_alike { *builder.cast(opcode, v[0], ty) } else { site.convert(v[0], ty) }
            }
        };
        if let Some(new) = new.as_instruction().filter(|new| new.opcode() == opcode && **new != v[0]) {
            new.set_flags(old.flags());
        }
        self.counterparts.insert(*old, new);
        new
    }

    fn operand(&mut self, site: &Site<'_, 'm>, user: Instruction<'m>, index: usize) -> Value<'m> {
        let (old, role) = (user.operand(index), Role::of(user, index));
        let ty = (self.map)(old.ty());
        if role == Role::Fixed || ty == old.ty() && !self.counterparts.contains_key(&old) {
            return old;
        }
        if old.is_constant() {
            let kept = old.splat_value().and_then(|lane| self.constant(lane, ty.scalar()));
            let kept = kept.map(|lane| self.mutation.lanes(ty, role != Role::Divisor, || lane));
            return kept
                .filter(|&kept| role != Role::Divisor || role.accepts(kept))
                .unwrap_or_else(|| self.mutation.constant_for(ty, role));
        }
        *self.counterparts.entry(old).or_insert_with(|| site.convert(old, ty))
    }

    /// The constant that plays the same part in `ty`: the sign bit stays the sign bit, and so on.
    fn constant(&self, old: Value<'m>, ty: Type<'m>) -> Option<Value<'m>> {
        let (Some(had), Some(has)) = (old.ty().int_width(), ty.int_width()) else {
            return Some(ty.const_float(old.as_float()?));
        };
        let number = old.as_int()?;
        Some(match number {
            _ if had < 4 => ty.const_int(number),
            _ if old == self.mutation.bit_run(old.ty(), had - 1, had) => {
                self.mutation.bit_run(ty, has - 1, has)
            }
            _ if old == self.mutation.bit_run(old.ty(), 0, had - 1) => self.mutation.bit_run(ty, 0, has - 1),
            _ if number == had.into() || number == (had - 1).into() => {
                ty.const_int(number - i128::from(had) + i128::from(has))
            }
            _ => ty.const_int(number),
        })
    }
}
