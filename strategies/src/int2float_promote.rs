//! Moves integer arithmetic or a comparison to floating point, where ranges prove it exact.

use irmut_ir::{Builder, FloatKind, Instruction, Opcode, Predicate, Type, Value};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::transforms::float2int::range::Range;

/// How many operations deep a promoted tree may be.
const DEPTH: u32 = 3;
const FORMATS: [FloatKind; 4] = [FloatKind::BFloat, FloatKind::Half, FloatKind::Float, FloatKind::Double];

pub const INT2FLOAT_PROMOTE: Edit = Edit::new(
    "int2float-promote",
    Growth::Grows,
    mutate,
    "Moves integer arithmetic or a comparison to floating point, where ranges prove it exact",
)
.preserving_semantics();

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let functions = mutation.definitions().into_iter().filter(|&function| mutation.may_grow(function));
    let roots = functions.flat_map(|function| function.instructions()).filter_map(Root::of);
    let root = mutation.rng().pick(roots)?;
    let kind = mutation.rng().pick(FORMATS.into_iter().filter(|&kind| root.is_exact_in(kind)))?;

    let (old, module) = (root.instruction, mutation.module());
    let (at, float) = (module.before(old), module.float_type(kind));
    let [left, right] = [&root.left, &root.right].map(|term| term.build(at, float));
    let new = match root.end {
        End::Compare(predicates) => at.compare(mutation.rng().choose(&predicates), left, right),
        End::Convert(opcode) => {
            at.cast(opcode, *at.binary(float_opcode(old.opcode()), left, right), old.ty())
        }
    };
    let operands: Vec<_> = old.operands().collect();
    mutation.replace(old, *new);
    mutation.erase_unused(operands);
    Ok(())
}

/// An instruction that can be promoted.
struct Root<'m> {
    instruction: Instruction<'m>,
    left: Term<'m>,
    right: Term<'m>,
    end: End,
    /// Holds every value on the way.
    whole: Range,
}

#[derive(Clone, Copy)]
enum End {
    /// The ordered and the unordered predicate, which agree since there is no NaN.
    Compare([Predicate; 2]),
    Convert(Opcode),
}

impl<'m> Root<'m> {
    fn of(instruction: Instruction<'m>) -> Option<Self> {
        let opcode = instruction.opcode();
        if !matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::ICmp) {
            return None;
        }
        let ty = instruction.operand(0).ty();
        let bits = ty.int_width().filter(|&bits| bits <= 64 && !ty.is_vector())?;
        let term = |index| Term::of(instruction.operand(index), bits, DEPTH - 1);
        let (mut left, mut right) = (term(0)?, term(1)?);
        let (end, result) = if let Some(predicate) = instruction.predicate() {
            let unsigned =
                matches!(predicate, Predicate::Ugt | Predicate::Uge | Predicate::Ult | Predicate::Ule);
            for (index, term) in [&mut left, &mut right].into_iter().enumerate() {
                if unsigned && term.range.low < 0 {
                    *term = Term::converted(instruction.operand(index), false)?;
                }
            }
            (End::Compare(float_predicates(predicate)), left.range)
        } else {
            let result = left.range.combine(opcode, right.range)?;
            let fits = |signed| Range::of_type(bits, signed).is_some_and(|all| all.union(result) == all);
            let conversion =
                if fits(false) { Opcode::FPToUI } else { fits(true).then_some(Opcode::FPToSI)? };
            (End::Convert(conversion), result)
        };
        let whole = result.union(left.whole).union(right.whole);
        Some(Self { instruction, left, right, end, whole }).filter(|root| root.is_exact_in(FloatKind::Double))
    }

    fn is_exact_in(&self, kind: FloatKind) -> bool {
        self.whole.signed_bits() <= kind.precision()
    }
}

/// An integer value, and how to compute it in floating point.
struct Term<'m> {
    shape: Shape<'m>,
    range: Range,
    /// Holds its parts too.
    whole: Range,
}

enum Shape<'m> {
    Constant,
    Converted(Opcode, Value<'m>),
    Operation(Opcode, Box<[Term<'m>; 2]>),
}

impl<'m> Term<'m> {
    fn leaf(shape: Shape<'m>, range: Range) -> Self {
        Self { shape, range, whole: range }
    }

    fn converted(value: Value<'m>, signed: bool) -> Option<Self> {
        let shape = Shape::Converted(if signed { Opcode::SIToFP } else { Opcode::UIToFP }, value);
        Some(Self::leaf(shape, Range::of_type(value.ty().int_width()?, signed)?))
    }

    /// The signed reading of a value of `bits`.
    fn of(value: Value<'m>, bits: u32, depth: u32) -> Option<Self> {
        if let Some(constant) = value.as_int() {
            return Some(Self::leaf(Shape::Constant, Range::single(constant)));
        }
        let known = value.as_instruction().and_then(|instruction| match instruction.opcode() {
            opcode @ (Opcode::SExt | Opcode::ZExt) => {
                Self::converted(instruction.operand(0), opcode == Opcode::SExt)
            }
            opcode @ (Opcode::Add | Opcode::Sub | Opcode::Mul) if depth > 0 => {
                let term = |index| Self::of(instruction.operand(index), bits, depth - 1);
                let (left, right) = (term(0)?, term(1)?);
                let range =
                    left.range.combine(opcode, right.range).filter(|range| range.signed_bits() <= bits)?;
                let whole = range.union(left.whole).union(right.whole);
                Some(Self { shape: Shape::Operation(opcode, Box::new([left, right])), range, whole })
            }
            _ => Some(Self::leaf(Shape::Converted(Opcode::SIToFP, value), bounded(instruction, bits)?)),
        });
        known.or_else(|| Self::converted(value, true))
    }

    fn build(&self, at: Builder<'m>, float: Type<'m>) -> Value<'m> {
        match &self.shape {
            Shape::Constant => float.const_float(self.range.low as f64),
            Shape::Converted(opcode, value) => *at.cast(*opcode, *value, float),
            Shape::Operation(opcode, terms) => {
                *at.binary(float_opcode(*opcode), terms[0].build(at, float), terms[1].build(at, float))
            }
        }
    }
}

/// The range of an operation that a positive constant keeps small.
fn bounded(instruction: Instruction<'_>, bits: u32) -> Option<Range> {
    let constant = instruction.opcode().is_int_binary().then(|| instruction.operand(1))?.as_int()?;
    let bits_left = || bits.checked_sub(u32::try_from(constant).ok()?).filter(|&left| left > 0);
    match instruction.opcode() {
        _ if constant <= 0 => None,
        Opcode::And => Some(Range { low: 0, high: constant }),
        Opcode::URem => Some(Range { low: 0, high: constant - 1 }),
        Opcode::SRem => Some(Range { low: 1 - constant, high: constant - 1 }),
        Opcode::LShr => Range::of_type(bits_left()?, false),
        Opcode::AShr => Range::of_type(bits_left()?, true),
        _ => None,
    }
}

fn float_opcode(opcode: Opcode) -> Opcode {
    match opcode {
        Opcode::Add => Opcode::FAdd,
        Opcode::Sub => Opcode::FSub,
        _ => Opcode::FMul,
    }
}

fn float_predicates(predicate: Predicate) -> [Predicate; 2] {
    use Predicate::*;
    match predicate {
        Eq => [FOeq, FUeq],
        Ne => [FOne, FUne],
        Sgt | Ugt => [FOgt, FUgt],
        Sge | Uge => [FOge, FUge],
        Slt | Ult => [FOlt, FUlt],
        _ => [FOle, FUle],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn promotes_a_product_to_each_format_that_holds_it() {
        let edit = |float| {
            format!(
                "%1 = sitofp i16 %x to {float}; %2 = fmul {float} %1, -3.000000e+00; %3 = fptosi {float} %2 to i32"
            )
        };
        let input = function("i16 %x", "%a = sext i16 %x to i32; %b = mul i32 %a, -3");
        assert_edits(&INT2FLOAT_PROMOTE, &input, &[&edit("float"), &edit("double")]);
    }

    #[test]
    fn an_unsigned_comparison_converts_without_sign() {
        let edit = |predicate| {
            format!("%1 = uitofp i32 %x to double; %2 = fcmp {predicate} double %1, 5.000000e+00")
        };
        let input = function("i32 %x", "%c = icmp ult i32 %x, 5");
        assert_edits(&INT2FLOAT_PROMOTE, &input, &[&edit("olt"), &edit("ult")]);
    }

    #[test]
    fn a_sweep_sees_every_kind_of_term() {
        let body = "%a = and i64 %x, 7; %b = lshr i64 %x, 60; %c = add i64 %a, %b; \
                    %d = srem i64 %x, 3; %e = ashr i64 %x, 62; %g = sub i64 %d, %e; %h = mul i64 %c, %g; \
                    %i = urem i64 %x, 9; %j = zext i1 %y to i64; %k = icmp ne i64 %i, %j";
        let fragments = [
            "sitofp i64 %a",
            "sitofp i64 %b",
            "sitofp i64 %d",
            "sitofp i64 %e",
            "sitofp i64 %i",
            "uitofp i1 %y",
            "fadd bfloat",
            "fsub half",
            "fmul float",
            "fptoui double",
            "fptosi",
            "fcmp one",
            "fcmp une",
        ];
        assert_sweep_sees(&INT2FLOAT_PROMOTE, &function("i64 %x, i1 %y", body), 200, &fragments);
    }

    #[test]
    fn refuses_what_may_wrap_or_round() {
        for body in [
            "%a = add nsw i8 %x, 1",
            "%a = zext i8 %x to i9; %b = mul i9 %a, 3",
            "%a = icmp slt i64 %y, 0",
            "%a = lshr i64 %y, 8; %b = add i64 %a, 1",
            "%a = and i64 %y, -8; %b = add i64 %a, 1",
        ] {
            assert_refuses(&INT2FLOAT_PROMOTE, &function("i8 %x, i64 %y", body));
        }
        assert_refuses(
            &INT2FLOAT_PROMOTE,
            "define i1 @f(i8 %x) strictfp { %c = icmp eq i8 %x, 0\n ret i1 %c }",
        );
    }
}
