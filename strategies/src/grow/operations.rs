//! The operations that a row can be of, and those that fold a row into one value.

use irmut_ir::{Flags, FloatKind, Instruction, Opcode, Predicate, Type, Value};
use irmut_mutation::{Role, Site};

use super::{Grower, Row};

/// Each name has its number of operands, and whether a flag follows them.
#[rustfmt::skip]
const INT_INTRINSICS: [(&str, usize, bool); 18] = [
    ("smin", 2, false), ("smax", 2, false), ("umin", 2, false), ("umax", 2, false), ("smin", 2, false), ("umax", 2, false),
    ("abs", 1, true), ("abs", 1, true), ("ctlz", 1, true), ("cttz", 1, true), ("ctpop", 1, false), ("bitreverse", 1, false),
    ("fshl", 3, false), ("fshr", 3, false), ("uadd.sat", 2, false), ("usub.sat", 2, false), ("sadd.sat", 2, false),
    ("ssub.sat", 2, false),
];
#[rustfmt::skip]
const FLOAT_INTRINSICS: [(&str, usize, bool); 9] = [
    ("fabs", 1, false), ("fmuladd", 3, false), ("fma", 3, false), ("minnum", 2, false), ("maxnum", 2, false),
    ("maximum", 2, false), ("copysign", 2, false), ("sqrt", 1, false), ("floor", 1, false),
];

/// A way to make one value of two, as a reduction does again and again.
#[derive(Clone, Copy)]
pub enum Fold {
    Binary(Opcode, Flags),
    Intrinsic(&'static str, Flags),
    /// A minimum or maximum that is spelt as a comparison and a `select`.
    Chosen(Predicate, Flags),
    /// A `select` that stands for `or` if this is true, and else for `and`.
    Logical(bool),
}

impl Fold {
    pub fn apply<'m>(self, site: &Site<'_, 'm>, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        let (builder, ty) = (site.builder(), left.ty());
        let (result, flags) = match self {
            Self::Binary(opcode, flags) => (builder.binary(opcode, left, right), flags),
            Self::Intrinsic(name, flags) => (builder.intrinsic(name, ty, &[left, right]), flags),
            Self::Chosen(predicate, flags) => {
                let test = builder.compare(predicate, left, right);
                test.set_flags(flags);
                (builder.select(*test, left, right), flags)
            }
            Self::Logical(true) => (builder.select(left, ty.const_int(1), right), Flags::empty()),
            Self::Logical(false) => (builder.select(left, right, ty.zero()), Flags::empty()),
        };
        result.set_flags(flags);
        *result
    }
}

impl<'m> Grower<'_, 'm> {
    pub fn fold(&self, ty: Type<'m>) -> Fold {
        use Opcode::*;
        let rng = self.rng;
        if ty.is_float() {
            let exact = rng.choose(&[Flags::empty(), Flags::NNAN | Flags::NSZ]);
            let loose =
                rng.choose(&[Flags::FAST, Flags::REASSOC | Flags::NSZ, Flags::REASSOC, Flags::empty()]);
            return match rng.below(8) {
                ..4 => Fold::Binary(rng.choose(&[FAdd, FAdd, FAdd, FMul, FSub]), loose),
                4 => Fold::Chosen(self.mutation.predicate_for(ty), exact),
                _ => Fold::Intrinsic(
                    rng.choose(&["llvm.maxnum", "llvm.minnum", "llvm.minimum", "llvm.maximum"]),
                    exact,
                ),
            };
        }
        let flags = rng.weighted(&[(8, Flags::empty()), (1, Flags::NSW), (1, Flags::NUW | Flags::DISJOINT)]);
        match rng.below(10) {
            ..6 if ty.int_width() == Some(1) => Fold::Logical(rng.chance(50)),
            ..7 => Fold::Binary(rng.choose(&[Add, Add, Add, Add, Mul, And, Or, Or, Xor, Sub]), flags),
            7 => Fold::Chosen(rng.choose(&Predicate::INT[2..]), Flags::empty()),
            _ => Fold::Intrinsic(
                rng.choose(&["llvm.smax", "llvm.smin", "llvm.umax", "llvm.umin"]),
                Flags::empty(),
            ),
        }
    }

    pub fn flagged(&self, instruction: Instruction<'m>) -> Value<'m> {
        // On constants a flag is as likely to be false, and would leave nothing but poison.
        let is_open = instruction.operands().any(|operand| !operand.is_constant());
        self.style
            .flags
            .filter(|_| is_open)
            .map_or(*instruction, |policy| policy.apply(self.rng, instruction))
    }

    /// The depth of an operand other than the first, which keeps trees lopsided as real ones are.
    fn lower(&self, depth: u32) -> u32 {
        self.rng.between(0, depth)
    }

    /// Second operands for `first`. An operation on one value twice is too easy to fold to be common.
    fn partners(
        &mut self,
        site: &Site<'_, 'm>,
        first: &[Value<'m>],
        depth: u32,
        percent_constant: u32,
    ) -> Row<'m> {
        let (ty, width) = (first[0].ty(), first.len());
        let row = (!self.rng.chance(percent_constant)).then(|| self.row(site, ty, width, self.lower(depth)));
        row.filter(|row| row != first || self.rng.chance(25))
            .unwrap_or_else(|| (0..width).map(|_| self.constant(ty, Role::Plain)).collect())
    }

    /// `depth` is that of its operands.
    pub(super) fn operation(
        &mut self,
        site: &Site<'_, 'm>,
        ty: Type<'m>,
        width: usize,
        depth: u32,
    ) -> Row<'m> {
        let (style, is_bit) = (&self.style, ty.int_width() == Some(1));
        let comparisons = if is_bit { 120 } else { 0 };
        let weights =
            [(50, 0), (style.casts, 1), (style.selects, 2), (style.intrinsics, 3), (comparisons, 4), (2, 5)];
        match self.rng.weighted(&weights) {
            0 if is_bit && self.rng.chance(50) => {
                let (fold, left) = (Fold::Logical(self.rng.chance(50)), self.row(site, ty, width, depth));
                let right = self.row(site, ty, width, self.lower(depth));
                left.into_iter().zip(right).map(|(left, right)| fold.apply(site, left, right)).collect()
            }
            0 => self.arithmetic(site, ty, width, depth),
            1 => self.casts(site, ty, width, depth),
            2 => self.selects(site, ty, width, depth),
            3 => self.intrinsics(site, ty, width, depth),
            4 => self.comparison(site, width, depth),
            _ => {
                let negates = ty.is_float() && self.rng.chance(75);
                let unary =
                    |lane| if negates { *site.builder().fneg(lane) } else { *site.builder().freeze(lane) };
                self.row(site, ty, width, depth).into_iter().map(unary).collect()
            }
        }
    }

    fn arithmetic(&mut self, site: &Site<'_, 'm>, ty: Type<'m>, width: usize, depth: u32) -> Row<'m> {
        use Opcode::*;
        let rng = self.rng;
        let draw = || match ty.is_float() {
            true => rng.choose(&[FAdd, FAdd, FSub, FMul, FMul, FDiv]),
            false if rng.chance(80) => rng.choose(&self.style.opcodes),
            false => rng.choose(&[Add, Sub, Mul, And, Or, Xor, Shl, LShr]),
        };
        let (main, other, mixing) = (draw(), draw(), rng.weighted(&[(10, 0), (2, 1), (4, 2)]));
        let percent_missing = if width > 1 && rng.chance(self.style.percent_odd_lanes) { 40 } else { 0 };
        let left = self.row(site, ty, width, depth);
        let right = self.partners(site, &left, depth, if width == 1 { 40 } else { 25 });
        let (percent_swapped, takes_constants) = (rng.choose(&[0, 0, 30]), rng.chance(70));
        let mut lane = |(lane, (left, right)): (usize, (Value<'m>, Value<'m>))| {
            let opcode = if [false, lane % 2 == 1, rng.chance(40)][mixing] { other } else { main };
            let (left, right) = if rng.chance(percent_swapped) { (right, left) } else { (left, right) };
            let role = [(opcode.is_shift(), Role::ShiftAmount), (opcode.is_int_division(), Role::Divisor)];
            let right = match role.into_iter().find(|role| role.0) {
                None if right.is_constant() && ty.is_int() && rng.chance(self.style.percent_identities) => {
                    ty.const_int(i128::from(opcode == Mul) - i128::from(opcode == And))
                }
                None => right,
                Some((_, role)) if takes_constants || right.is_constant() => self.constant(ty, role),
                Some(_) if rng.chance(40) => right,
                Some((_, Role::Divisor)) => *site.builder().binary(Or, right, ty.const_int(1)),
                Some(_) => *site.builder().binary(
                    And,
                    right,
                    ty.const_int(i128::from(ty.int_width().unwrap_or(1)) - 1),
                ),
            };
            self.made.push(right);
            if rng.chance(percent_missing) {
                left
            } else {
                self.flagged(site.builder().binary(opcode, left, right))
            }
        };
        left.into_iter().zip(right).enumerate().map(&mut lane).collect()
    }

    fn casts(&mut self, site: &Site<'_, 'm>, to: Type<'m>, width: usize, depth: u32) -> Row<'m> {
        use Opcode::*;
        let (rng, module) = (self.rng, self.mutation.module());
        let ints =
            [(2, 1), (5, 8), (4, 16), (5, 32), (5, 64)].map(|(weight, bits)| (weight, module.int_type(bits)));
        let same_size = match (to.is_int(), to.lane_bits().unwrap_or(0)) {
            (true, 32) => Some(module.float_type(FloatKind::Float)),
            (true, 64) => Some(module.float_type(FloatKind::Double)),
            (false, bits @ (32 | 64)) => Some(module.int_type(bits)),
            _ => None,
        };
        let same_size = same_size.filter(|_| rng.chance(if to.is_int() { 6 } else { 30 }));
        let from = if let Some(same_size) = same_size {
            same_size
        } else if rng.chance(self.style.percent_floats / 2) {
            self.mutation.float_type()
        } else {
            rng.weighted(&ints)
        };
        let opcodes: &[_] = match (from.is_int(), to.is_int(), from.lane_bits().cmp(&to.lane_bits())) {
            _ if same_size.is_some() => &[BitCast],
            (true, true, std::cmp::Ordering::Less) => &[ZExt, SExt],
            (true, true, std::cmp::Ordering::Greater) => &[Trunc],
            (false, false, std::cmp::Ordering::Less) => &[FPExt],
            (false, false, std::cmp::Ordering::Greater) => &[FPTrunc],
            (true, false, _) => &[SIToFP, UIToFP],
            (false, true, _) => &[FPToSI, FPToUI],
            _ => return self.arithmetic(site, to, width, depth),
        };
        let (main, percent_mixed) = (rng.choose(opcodes), rng.choose(&[0, 0, 0, 60]));
        let row = self.row(site, from, width, depth);
        let cast = |lane| {
            site.builder().cast(if rng.chance(percent_mixed) { rng.choose(opcodes) } else { main }, lane, to)
        };
        row.into_iter().map(|lane| self.flagged(cast(lane))).collect()
    }

    pub fn comparison(&mut self, site: &Site<'_, 'm>, width: usize, depth: u32) -> Row<'m> {
        let (rng, ty) = (self.rng, self.some_type());
        let (main, percent_mixed) = (self.mutation.predicate_for(ty), rng.choose(&[0, 0, 40]));
        let (other, left) = (self.mutation.predicate_for(ty), self.row(site, ty, width, depth));
        let right = self.partners(site, &left, depth, 45);
        let compare = |(left, right)| {
            let (left, right) = if rng.chance(percent_mixed) { (right, left) } else { (left, right) };
            self.flagged(site.builder().compare(
                if rng.chance(percent_mixed) { other } else { main },
                left,
                right,
            ))
        };
        let row = Vec::from_iter(left.into_iter().zip(right).map(compare));
        self.made.extend(&row);
        row
    }

    fn selects(&mut self, site: &Site<'_, 'm>, ty: Type<'m>, width: usize, depth: u32) -> Row<'m> {
        let yes = self.row(site, ty, width, depth);
        let no = self.row(site, ty, width, self.lower(depth));
        if self.rng.chance(25) {
            let fold = Fold::Chosen(self.mutation.predicate_for(ty), Flags::empty());
            return yes.into_iter().zip(no).map(|(yes, no)| fold.apply(site, yes, no)).collect();
        }
        let lanes = if self.rng.chance(25) { 1 } else { width };
        let tests = self.row(site, self.mutation.module().int_type(1), lanes, 1);
        (0..width)
            .map(|lane| self.flagged(site.builder().select(tests[lane % lanes], yes[lane], no[lane])))
            .collect()
    }

    fn intrinsics(&mut self, site: &Site<'_, 'm>, ty: Type<'m>, width: usize, depth: u32) -> Row<'m> {
        let (name, count, has_flag) =
            self.rng.choose(if ty.is_int() { &INT_INTRINSICS } else { &FLOAT_INTRINSICS });
        let operands = Vec::from_iter(
            (0..count).map(|at| self.row(site, ty, width, if at == 0 { depth } else { self.lower(depth) })),
        );
        let (bit, percent_set) = (self.mutation.module().int_type(1), self.rng.choose(&[0, 50, 100]));
        let call = |lane: usize| {
            let flag = has_flag.then(|| bit.const_int(self.rng.chance(percent_set).into()));
            let arguments = Vec::from_iter(operands.iter().map(|row| row[lane]).chain(flag));
            self.flagged(site.builder().intrinsic(&format!("llvm.{name}"), ty, &arguments))
        };
        (0..width).map(call).collect()
    }
}
