//! Giving a new value a use, without which the first pass would delete it.

use irmut_ir::{Instruction, Opcode, Value};

use crate::{Role, Site};

/// How far past the site to look for a user.
const REACH: usize = 24;

impl<'m> Site<'_, 'm> {
    /// Makes later code depend on `value`, which must be available here.
    pub fn sink(&self, value: Value<'m>) {
        if value.ty().is_void() {
            return;
        }
        if value.ty().is_aggregate() && value.ty().member_count() > 0 && self.rng().chance(80) {
            let index = self.rng().below(value.ty().member_count().min(64) as usize);
            return self.sink(*self.builder().extract_value(value, &[index as u32]));
        }
        let later = std::iter::successors(Some(self.point()), |instruction| instruction.next()).take(REACH);
        let uses: Vec<_> = later
            .filter(|&user| !self.mutation.spares(user))
            .flat_map(|user| (0..user.operand_count()).map(move |index| (user, index)))
            .filter(|&(user, index)| user.operand(index) != value && user.operand(index).ty().is_number())
            .filter(|&(user, index)| {
                matches!(Role::of(user, index), Role::Plain | Role::ShiftAmount | Role::Condition)
            })
            .collect();
        let done = value.ty().is_number() && self.replace_operand(value, &uses)
            || self.make_result(value)
            || value.ty().is_number() && self.rng().chance(80) && self.mix_into_operand(value, &uses);
        if !done {
            self.store_away(value);
        }
    }

    /// Takes the place of an operand that stays alive without that use.
    fn replace_operand(&self, value: Value<'m>, uses: &[(Instruction<'m>, usize)]) -> bool {
        let fitting = uses.iter().filter(|&&(user, index)| {
            let old = user.operand(index);
            old.ty() == value.ty()
                && survives_losing_a_use(old)
                && (!old.is_constant() || self.rng().chance(30))
        });
        self.rng().pick(fitting).map(|&(user, index)| user.set_operand(index, value)).is_ok()
    }

    /// Becomes what the function returns, if it returned nothing, or something that stays alive.
    fn make_result(&self, value: Value<'m>) -> bool {
        let function = self.function();
        let mut returns = function
            .blocks()
            .filter_map(|block| block.terminator())
            .filter(|end| end.opcode() == Opcode::Ret);
        let (Some(ret), None) = (returns.next(), returns.next()) else { return false };
        let replaceable = ret.block() == self.point().block()
            && ret.operands().all(|old| old != value && survives_losing_a_use(old))
            && self.mutation.may_reshape(function);
        if replaceable {
            // The site may be in front of this very `ret`, and must outlive it.
            let new = self.module().before(ret).ret(Some(value));
            self.move_off(ret, new);
            self.module().erase(*ret);
            self.module().retype_result(function);
        }
        replaceable
    }

    fn mix_into_operand(&self, value: Value<'m>, uses: &[(Instruction<'m>, usize)]) -> bool {
        let likeness = |&(user, index): &(Instruction<'m>, usize)| {
            let old = user.operand(index);
            let alike =
                u64::from(old.ty() == value.ty()) * 8 + u64::from(old.ty().lanes() == value.ty().lanes()) * 3;
            if old.is_constant() { 1 } else { 1 + alike }
        };
        let Some(chosen) = self.rng().weighted_index(uses.iter().map(likeness)) else { return false };
        let (user, index) = uses[chosen];
        let (old, site) = (user.operand(index), self.mutation.site_before(user));
        let ty = old.ty();
        let mixed = if value.ty() != ty
            && (value.ty() == ty.with_int_width(1) || value.ty() == self.module().int_type(1))
        {
            site.builder().select(value, old, self.mutation.constant(ty))
        } else {
            use Opcode::*;
            let opcode = self.rng().choose(if ty.is_int() {
                &[Add, Sub, Mul, And, Or, Xor][..]
            } else {
                &[FAdd, FSub, FMul]
            });
            site.builder().binary(opcode, old, site.convert(value, ty))
        };
        user.set_operand(index, *mixed);
        true
    }

    /// Stores `value` where the caller can see it.
    pub fn store_away(&self, value: Value<'m>) {
        match self.module().size_of(value.ty()) {
            Some(bytes @ 1..=32) if !value.ty().scalar().is_pointer() && self.rng().chance(40) => {
                let place = self.place(bytes);
                let is_visible = place.pointer.as_instruction().is_none();
                if is_visible { place } else { self.new_global(value.ty()) }.store(self.builder(), value);
            }
            Some(_) => drop(self.new_global(value.ty()).store(self.builder(), value)),
            None if value.ty().is_number() => self.store_away(self.convert(value, value.ty().scalar())),
            None => {
                let signature = self.module().void_type().function(&[value.ty()], false);
                self.builder().call(self.module().add_function("use", signature), &[value]);
            }
        }
    }
}

fn survives_losing_a_use(value: Value<'_>) -> bool {
    value.is_constant() || value.has_several_uses()
}
