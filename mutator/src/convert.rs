//! Turning a value of one type into one of another.

use irmut_ir::{Opcode, Type, Value};

use crate::{Role, Site};

impl<'m> Site<'_, 'm> {
    /// A value of `to` that depends on `value`. Both are integers or floats, scalar or vector.
    pub fn convert(&self, value: Value<'m>, to: Type<'m>) -> Value<'m> {
        let from = value.ty();
        if from == to {
            return value;
        }
        let total_bits =
            |ty: Type<'m>| u64::from(ty.lane_bits().unwrap_or(0)) * u64::from(ty.lanes().unwrap_or(1));
        if total_bits(from) == total_bits(to)
            && from.is_scalable() == to.is_scalable()
            && self.rng().chance(65)
        {
            return *self.builder().cast(Opcode::BitCast, value, to);
        }
        let reshaped = self.reshape(value, to.with_scalar(from.scalar()));
        self.convert_lanes(reshaped, to)
    }

    fn reshape(&self, value: Value<'m>, to: Type<'m>) -> Value<'m> {
        let (builder, from) = (self.builder(), value.ty());
        let lane = |count| self.module().int_type(64).const_int(self.rng().below(count as usize) as i128);
        match (from.lanes(), to.lanes()) {
            _ if from == to => value,
            (Some(count), None) => *builder.extract_element(value, lane(count)),
            (None, Some(count)) if self.rng().chance(35) => {
                *builder.insert_element(self.mutation.constant(to), value, lane(count))
            }
            (None, Some(count)) => {
                let first = builder.insert_element(to.poison(), value, lane(1));
                *builder.shuffle(*first, to.poison(), &vec![Some(0); count as usize])
            }
            (Some(have), Some(want)) if !from.is_scalable() && !to.is_scalable() => {
                let mask: Vec<_> = (0..want).map(|lane| Some(lane % have)).collect();
                *builder.shuffle(value, from.poison(), &mask)
            }
            _ => self.reshape(self.reshape(value, from.scalar()), to),
        }
    }

    fn convert_lanes(&self, value: Value<'m>, to: Type<'m>) -> Value<'m> {
        let (builder, rng, from) = (self.builder(), self.rng(), value.ty());
        let (have, want) = (from.lane_bits(), to.lane_bits());
        let opcode = match (from.is_int(), to.is_int()) {
            _ if from == to => return value,
            (_, true) if want == Some(1) && rng.chance(90) => {
                let predicate = self.mutation.predicate_for(from);
                return *builder.compare(predicate, value, self.mutation.constant_for(from, Role::Plain));
            }
            (true, true) if have > want => Opcode::Trunc,
            (true, true) => rng.choose(&[Opcode::ZExt, Opcode::SExt]),
            (true, false) => rng.choose(&[Opcode::UIToFP, Opcode::SIToFP]),
            (false, true) => rng.choose(&[Opcode::FPToUI, Opcode::FPToSI]),
            (false, false) if have > want => Opcode::FPTrunc,
            (false, false) if have < want => Opcode::FPExt,
            (false, false) => Opcode::BitCast,
        };
        *builder.cast(opcode, value, to)
    }
}
