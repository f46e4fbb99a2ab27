//! Choosing constants that matter: boundaries, masks, and relatives of the module's own.

use irmut_ir::{Extreme, Predicate, Type, TypeKind, Value};

use crate::{Mutation, Role};

/// Larger vectors and aggregates get a splat or zero, not a constant for each member.
const MAX_MEMBERS: u64 = 64;
/// LLVM takes quadratic time to print an integer, so wider ones get only small values.
const MAX_PATTERN_BITS: u32 = 4096;
const MAX_RELATIVES: usize = 64;

impl<'m> Mutation<'m> {
    /// A constant of `ty`. It is never `undef`, but a lane of a vector is now and then poison.
    /// A type with no constants, such as a target extension type, gives poison.
    pub fn constant(&self, ty: Type<'m>) -> Value<'m> {
        self.constant_for(ty, Role::Plain)
    }

    /// A constant that suits an operand's role.
    pub fn constant_for(&self, ty: Type<'m>, role: Role) -> Value<'m> {
        match ty.kind() {
            TypeKind::Int(bits) => self.int_for(ty, bits, role),
            TypeKind::Float(_) => self.float(ty),
            TypeKind::Vector { element, .. } => {
                self.lanes(ty, role == Role::Plain || role == Role::ShiftAmount, || {
                    self.constant_for(element, role)
                })
            }
            TypeKind::Struct | TypeKind::Array { .. }
                if ty.member_count() <= MAX_MEMBERS
                    && self.module().size_of(ty).is_some_and(|size| size <= 1024) =>
            {
                let members: Vec<_> =
                    (0..ty.member_count()).map(|index| self.constant(ty.member(index))).collect();
                ty.const_aggregate(&members)
            }
            TypeKind::Pointer { .. } | TypeKind::Struct | TypeKind::Array { .. } => ty.zero(),
            _ => ty.poison(),
        }
    }

    /// A constant of `ty` whose lanes come from `lane`: mostly a splat, at times with a poison lane if allowed.
    pub fn lanes(&self, ty: Type<'m>, poison_allowed: bool, lane: impl Fn() -> Value<'m>) -> Value<'m> {
        let (first, count) = (lane(), ty.member_count());
        if !(2..=MAX_MEMBERS).contains(&count) {
            return ty.splat(first);
        }
        let uniform = self.rng().chance(65);
        let mut lanes: Vec<_> =
            (0..count).map(|_| if uniform || self.rng().chance(25) { first } else { lane() }).collect();
        if poison_allowed && self.rng().chance(12) {
            lanes[self.rng().below(count as usize)] = first.ty().poison();
        }
        ty.const_aggregate(&lanes)
    }

    /// A comparison for values of `ty` whose answer depends on them.
    pub fn predicate_for(&self, ty: Type<'m>) -> Predicate {
        self.rng().choose(if ty.is_float() { &Predicate::FLOAT[1..15] } else { &Predicate::INT })
    }

    /// An integer with the bits from `low` up to but not including `high` set.
    pub fn bit_run(&self, ty: Type<'m>, low: u32, high: u32) -> Value<'m> {
        let below = |end: u32, word: u32| {
            u64::MAX.checked_shr(64 - end.saturating_sub(word * 64).min(64)).unwrap_or(0)
        };
        let words: Vec<_> =
            (0..high.div_ceil(64).max(1)).map(|word| below(high, word) & !below(low, word)).collect();
        ty.const_bits(&words)
    }

    fn int_for(&self, ty: Type<'m>, bits: u32, role: Role) -> Value<'m> {
        let rng = self.rng();
        let number = match role {
            Role::ShiftAmount => {
                let any = rng.between(0, bits - 1);
                rng.weighted(&[
                    (3, 1),
                    (3, bits - 1),
                    (2, bits / 2),
                    (1, 8),
                    (1, 2),
                    (1, bits.saturating_sub(2)),
                    (5, any),
                ]) % bits
            }
            // One past the end is only poison, and folds do get it wrong.
            Role::Lane(count) => rng.between(0, count - u32::from(rng.chance(96))),
            Role::Extent => rng.weighted(&[(3, 0), (5, 1), (4, 2), (3, 3), (3, 4), (1, 5), (1, 7), (2, 8)]),
            Role::Divisor => {
                return Some(self.int(ty, bits))
                    .filter(|divisor| divisor.as_int() != Some(0))
                    .unwrap_or(ty.const_int(1));
            }
            _ => return self.int(ty, bits),
        };
        ty.const_int(number.into())
    }

    fn int(&self, ty: Type<'m>, bits: u32) -> Value<'m> {
        let rng = self.rng();
        let bit = || {
            if rng.chance(35) {
                // Beyond 64 bits, code that keeps a constant in one word loses the rest.
                rng.choose(&if bits > 64 {
                    [31, 32, 63, 63, 64, 64, bits / 2]
                } else {
                    [7, 8, 15, 16, 31, 32, bits / 2]
                }) % bits
            } else {
                rng.between(0, bits - 1)
            }
        };
        match rng.between(0, if bits > MAX_PATTERN_BITS { 33 } else { 99 }) {
            0..=21 => ty.const_int(rng.weighted(&[(3, 0), (4, 1), (4, -1)])),
            22..=33 => ty.const_int(i128::from(rng.between(0, 24)) - 8),
            34..=38 => self.bit_run(ty, bits - 1, bits),
            39..=42 => self.bit_run(ty, 0, bits - 1),
            43..=51 => {
                let bit = bit();
                self.bit_run(ty, bit, bit + 1)
            }
            52..=58 => self.bit_run(ty, 0, bit() + 1),
            59..=64 => self.bit_run(ty, bit(), bits),
            65..=67 => {
                let (one, other) = (bit(), bit());
                self.bit_run(ty, one.min(other), one.max(other) + 1)
            }
            68..=71 => ty.const_int(i128::from(bits) - i128::from(rng.between(0, 1))),
            72 => {
                ty.const_bits(&[rng.choose(&[0x55, 0x33, 0x0F, 0x01, 0xAA, 0x80]) * 0x0101_0101_0101_0101; 2])
            }
            73..=75 => ty.const_bits(&[rng.bits(), rng.bits()]),
            _ => self.related_int(ty, bits),
        }
    }

    /// Many folds need two constants to stand in some relation.
    fn related_int(&self, ty: Type<'m>, bits: u32) -> Value<'m> {
        let rng = self.rng();
        let relative = || rng.pick(self.relatives().iter().filter_map(|constant| constant.as_int()));
        let (Ok(one), Ok(other)) = (relative(), relative()) else {
            return ty.const_int(rng.between(2, 130).into());
        };
        let shift = (other as u32) % bits.min(127);
        ty.const_int(match rng.between(0, 19) {
            0..=4 => one,
            5 | 6 => one.wrapping_add(1),
            7 | 8 => one.wrapping_sub(1),
            9 => one.wrapping_neg(),
            10 => !one,
            11 => i128::from(bits).wrapping_sub(one),
            12 => 1 << shift,
            13 => (1 << shift) - 1,
            14 => rng.choose(&[-1 << shift, (u128::MAX >> (128 - bits.min(128)) >> shift) as i128]),
            15 => one.trailing_zeros().into(),
            16 => rng.choose(&[one << 1, one >> 1, one << shift]),
            17 => one.wrapping_mul(other),
            18 => rng.choose(&[one.wrapping_add(other), one.wrapping_sub(other)]),
            _ => rng.choose(&[one ^ other, one & other, one | other]),
        })
    }

    fn float(&self, ty: Type<'m>) -> Value<'m> {
        let rng = self.rng();
        let negative = rng.chance(30);
        let magnitude = match rng.between(0, 99) {
            0..=19 => 0.0,
            20..=34 => 1.0,
            35..=49 => rng.choose(&[0.5, 2.0, 2.0, 4.0, 0.25, 3.0, 10.0, 1.5, 0.1, 1.0 / 3.0, 2.5]),
            50..=57 => f64::INFINITY,
            58..=69 => {
                use Extreme::*;
                let which = rng.weighted(&[
                    (3, Largest),
                    (3, SmallestNormal),
                    (2, SmallestSubnormal),
                    (3, QuietNan),
                    (1, SignallingNan),
                ]);
                return ty.const_extreme(which, negative);
            }
            // Where integer types and significands end.
            70..=77 => {
                (1u128 << rng.choose(&[7, 8, 11, 15, 16, 23, 24, 31, 32, 53, 63, 64])) as f64
                    - rng.choose(&[0.0, 0.0, 1.0, 0.5])
            }
            78..=84 => rng.between(0, 400) as f64 / rng.choose(&[1.0, 1.0, 8.0]),
            85..=87 => f64::from_bits(u64::from(rng.between(870, 1170)) << 52 | rng.bits() >> 12),
            _ => {
                let relative = rng.pick(self.relatives().iter().filter_map(|constant| constant.as_float()));
                // A computed NaN's sign depends on the processor.
                let x = relative.ok().filter(|x| x.is_finite()).unwrap_or(42.0);
                rng.choose(&[x, x, x, x + 1.0, x * 2.0, 1.0 / x])
            }
        };
        ty.const_float(if negative { -magnitude } else { magnitude })
    }

    /// The first scalar constants of the module.
    fn relatives(&self) -> &[Value<'m>] {
        self.constants.get_or_init(|| {
            let operands = self.module().instructions().flat_map(|instruction| instruction.operands());
            operands
                .filter_map(Value::splat_value)
                .filter(|constant| constant.ty().is_number())
                .take(MAX_RELATIVES)
                .collect()
        })
    }
}
