//! The shape of a guard: building one, and knowing one again.

use std::collections::HashSet;

use irmut_ir::{
    Builder, FloatClass, Function, Instruction, Opcode, Predicate, Slot, Type, TypeKind, Value, ValueKind,
};

/// An aggregate's guard takes four instructions for each floating-point member.
const MAX_GUARDED_MEMBERS: usize = 256;

/// Whether a value of this type has a floating-point lane or member.
pub(super) fn holds_float(ty: Type<'_>) -> bool {
    if !ty.is_aggregate() {
        return ty.is_float();
    }
    let (mut pending, mut seen) = (vec![ty], HashSet::new());
    while let Some(ty) = pending.pop() {
        let distinct = match ty.kind() {
            TypeKind::Struct => ty.member_count(),
            TypeKind::Array { length, .. } => length.min(1),
            _ if ty.is_float() => return true,
            _ => 0,
        };
        pending.extend((0..distinct).map(|index| ty.member(index)).filter(|&member| seen.insert(member)));
    }
    false
}

/// The paths to an aggregate's floating-point members, unless there are too many to guard.
pub(super) fn float_paths(aggregate: Type<'_>) -> Option<Vec<Vec<u32>>> {
    fn visit(ty: Type<'_>, path: &mut Vec<u32>, paths: &mut Vec<Vec<u32>>) -> Option<()> {
        if ty.is_float() {
            paths.push(path.clone());
        } else if holds_float(ty) {
            for index in 0..ty.member_count() {
                path.push(index as u32);
                visit(ty.member(index), path, paths)?;
                path.pop();
            }
        }
        (paths.len() <= MAX_GUARDED_MEMBERS).then_some(())
    }
    let mut paths = Vec::new();
    visit(aggregate, &mut Vec::new(), &mut paths).map(|()| paths)
}

/// Builds `value` with +0.0 for each NaN. `strict` is for a `strictfp` function.
pub(super) fn build<'m>(at: Builder<'m>, value: Value<'m>, strict: bool) -> Value<'m> {
    let ty = value.ty();
    if ty.is_aggregate() {
        return float_paths(ty).unwrap_or_default().iter().fold(value, |whole, path| {
            let member = build(at, *at.extract_value(value, path), strict);
            *at.insert_value(whole, member, path)
        });
    }
    if !strict {
        return *at.select(*at.compare(Predicate::FOrd, value, value), value, ty.zero());
    }
    // A comparison raises an exception on a signalling NaN; this test never does.
    let classes = at.module().int_type(32).const_int(FloatClass::NAN.bits().into());
    let is_nan = at.intrinsic("llvm.is.fpclass", ty.with_int_width(1), &[value, classes]);
    is_nan.attributes(Slot::Function).add("strictfp", 0);
    *at.select(*is_nan, ty.zero(), value)
}

/// The instructions of a function that belong to a guard.
pub(super) struct Guards<'m>(HashSet<Instruction<'m>>);

impl<'m> Guards<'m> {
    pub(super) fn find(function: Function<'m>) -> Self {
        let mut parts = HashSet::new();
        for instruction in function.instructions() {
            if let Some(selects) = selects_of_guard(instruction) {
                parts.insert(instruction);
                parts.extend(selects);
            } else if starts_aggregate_guard(instruction) {
                parts.insert(instruction);
            }
        }
        Self(parts)
    }

    /// Whether this operand may be a NaN without harm.
    pub(super) fn accepts_nan(&self, user: Instruction<'m>, index: usize) -> bool {
        match user.opcode() {
            // The member has a guard of its own.
            Opcode::ExtractValue => true,
            Opcode::InsertValue => index == 0 && self.0.contains(&user),
            Opcode::Call if user.intrinsic() == Some("llvm.callbr.landingpad") => true,
            _ => self.0.contains(&user),
        }
    }

    /// The floating-point values and aggregates that have a use which accepts no NaN.
    pub(super) fn consumed_values(&self, function: Function<'m>) -> HashSet<Value<'m>> {
        let mut consumed = HashSet::new();
        for user in function.instructions() {
            for (index, operand) in user.operands().enumerate() {
                let ty = operand.ty();
                if (ty.is_float() || ty.is_aggregate()) && !self.accepts_nan(user, index) {
                    consumed.insert(operand);
                }
            }
        }
        consumed
    }
}

/// The value that `test` examines, and the test's result for a NaN.
fn nan_test(test: Instruction<'_>) -> Option<(Value<'_>, bool)> {
    if test.opcode() == Opcode::Call && test.intrinsic() == Some("llvm.is.fpclass") {
        let is_nan = test.operand(1).as_int() == Some(FloatClass::NAN.bits().into());
        return is_nan.then(|| (test.operand(0), true));
    }
    if test.opcode() != Opcode::FCmp || !test.flags().is_empty() {
        return None;
    }
    let (value, other) = (test.operand(0), test.operand(1));
    match test.predicate()? {
        Predicate::FOeq if other == value => Some((value, false)),
        Predicate::FUne if other == value => Some((value, true)),
        // instcombine compares with zero.
        Predicate::FOrd if other == value || is_positive_zero(other) => Some((value, false)),
        Predicate::FUno if other == value || is_positive_zero(other) => Some((value, true)),
        _ => None,
    }
}

fn is_positive_zero(value: Value<'_>) -> bool {
    matches!(value.kind(), ValueKind::Float | ValueKind::Zero) && value.is_zero()
}

/// The users of a test for NaN, if each only picks +0.0 over the NaN. Any other user could tell
/// that there was one.
fn selects_of_guard(test: Instruction<'_>) -> Option<Vec<Instruction<'_>>> {
    let (value, true_for_nan) = nan_test(test)?;
    let (kept, replaced) = if true_for_nan { (2, 1) } else { (1, 2) };
    let completes_guard = |user: &Instruction<'_>| {
        user.opcode() == Opcode::Select
            && user.flags().is_empty()
            && user.operand(kept) == value
            && is_positive_zero(user.operand(replaced))
    };
    test.users().into_iter().map(|user| user.as_instruction().filter(completes_guard)).collect()
}

/// Whether a chain of `insertvalue` from here overwrites each floating-point member before
/// anything else sees the aggregate.
fn starts_aggregate_guard(first: Instruction<'_>) -> bool {
    if first.opcode() != Opcode::InsertValue {
        return false;
    }
    let mut link = Some(first);
    float_paths(first.ty()).is_some_and(|paths| {
        paths.iter().all(|path| {
            let Some(insert) = link.filter(|insert| insert.member_path() == *path) else { return false };
            link = match insert.users()[..] {
                [user] => user
                    .as_instruction()
                    .filter(|next| next.opcode() == Opcode::InsertValue && next.operand(0) == *insert),
                _ => None,
            };
            true
        })
    })
}
