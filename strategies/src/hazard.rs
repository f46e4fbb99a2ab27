//! Adds one of the things that a fold tends to overlook. They are few, so an engine can try each in turn.

use irmut_ir::{Flags, FloatKind, Instruction, Opcode, Slot, Type};
use irmut_mutation::{Growth, Mutation, NotApplicable, Outcome, Role};

use crate::Edit;
use crate::code::point_after;
use crate::flags::TELLING;
use crate::retype::{self, Change};

pub const HAZARD: Edit = Edit::new(
    "hazard",
    Growth::Neutral,
    mutate,
    "Adds one thing that folds overlook: a flag, a promise on a call, a poison lane, a select for and/or, an odd width",
);

/// The classes of `nofpclass`: NaNs, infinities, and all that is negative.
const FLOAT_CLASSES: [u64; 3] = [3, 516, 60];
/// A constant with a poison lane is spelt out lane by lane.
const MAX_LANES: u32 = 64;
const NARROW_WIDTHS: [u32; 5] = [2, 3, 5, 6, 7];
const WIDE_WIDTHS: [u32; 4] = [33, 65, 128, 128];

#[derive(Clone, Copy)]
enum Hazard<'m> {
    /// The flag is flipped.
    Flag(Instruction<'m>, Flags),
    /// The instruction gets this flag and no other instruction keeps any, since those would hide its poison.
    LoneFlag(Instruction<'m>, Flags),
    /// Every instruction that can have the flag gets it.
    CommonFlag(Flags),
    Promise(Instruction<'m>, Promise),
    /// An `and` or `or` becomes a `select` on this operand, which stops the other one's poison.
    ShortCircuit(Instruction<'m>, usize),
    /// The constant with this number gets a poison lane, in code that is made of vectors if need be.
    PoisonLane(usize),
    Type(Instruction<'m>, Type<'m>),
    SecondUse(Instruction<'m>),
    /// The instruction takes or puts a lane that its vector lacks, which gives poison.
    MissingLane(Instruction<'m>, u32),
}

/// What a call says of its result. A fold that edits the call in place may leave it there.
#[derive(Clone, Copy)]
enum Promise {
    Defined,
    NotZero,
    Sign { is_negative: bool },
    Lacks(u64),
}

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let all = Vec::from_iter(mutation.targets().filter(|it| mutation.may_grow(it.function())));
    let hazards = of_flags(&all).chain(all.iter().flat_map(|&it| of_instruction(it)));
    let hazards = Vec::from_iter(hazards.chain(of_types(mutation, &all)));
    // Many bugs take two flags, or a flag on top of another hazard.
    let flaggable = all.iter().filter(|&&it| !telling(it).is_empty()).count();
    let takes_flags =
        |it: &&Hazard<'_>| flaggable > 0 && matches!(it, Hazard::ShortCircuit(..) | Hazard::PoisonLane(_));
    let mixes =
        hazards.iter().filter(takes_flags).flat_map(|&it| [Some(it); 2]).chain(vec![
            None;
            flaggable
                .saturating_sub(1)
        ]);
    let alone = hazards.iter().map(|&it| (Some(it), false));
    let (hazard, has_more_flags) = mutation.pick_in_turn(alone.chain(mixes.map(|it| (it, true))))?;
    if has_more_flags {
        scatter_flags(mutation, &all);
    }
    hazard.map_or(Ok(()), |hazard| add(mutation, &all, hazard))
}

/// Flips one flag each on about half of the instructions, and on one at least.
fn scatter_flags(mutation: &Mutation<'_>, all: &[Instruction<'_>]) {
    let (rng, mut holders) = (mutation.rng(), all.to_vec());
    holders.retain(|&it| !telling(it).is_empty());
    rng.shuffle(&mut holders);
    for (position, holder) in holders.into_iter().enumerate() {
        if let Ok(flag) = rng.pick(telling(holder).iter())
            && (position == 0 || rng.chance(50))
        {
            crate::flags::flip(holder, flag);
        }
    }
}

fn add<'m>(mutation: &Mutation<'m>, all: &[Instruction<'m>], hazard: Hazard<'m>) -> Outcome {
    match hazard {
        Hazard::Flag(holder, flag) => crate::flags::flip(holder, flag),
        Hazard::LoneFlag(holder, flag) => {
            all.iter().for_each(|it| it.set_flags(Flags::empty()));
            holder.set_flags(flag);
        }
        Hazard::CommonFlag(flag) => all.iter().for_each(|it| it.set_flags(it.flags() | flag)),
        Hazard::Promise(call, promise) => make(mutation, call, promise),
        Hazard::ShortCircuit(logic, first) => short_circuit(mutation, logic, first),
        Hazard::PoisonLane(number) => poison_a_lane(mutation, all, number)?,
        Hazard::Type(chosen, ty) => retype::apply(mutation, chosen, Change::Lane(ty)),
        Hazard::MissingLane(access, lane) => {
            let index = access.operand_count() - 1;
            access.set_operand(index, access.operand(index).ty().const_int(lane.into()))
        }
        Hazard::SecondUse(value) => {
            mutation.site_before(point_after(value).ok_or(NotApplicable)?).store_away(*value)
        }
    }
    Ok(())
}

/// The flags that can make the instruction poison, or let it choose a zero's sign.
pub fn telling(instruction: Instruction<'_>) -> Flags {
    instruction.allowed_flags() - (Flags::FAST - TELLING)
}

fn of_flags<'m>(all: &[Instruction<'m>]) -> impl Iterator<Item = Hazard<'m>> {
    let flagged = all.iter().filter(|it| !it.flags().is_empty()).count();
    let each = all.iter().flat_map(move |&holder| {
        let is_alone = flagged == usize::from(!holder.flags().is_empty());
        telling(holder).iter().flat_map(move |flag| {
            // Otherwise it would be the same as a flip, or no change. `inbounds` brings `nusw` along.
            let differs = !is_alone || !(holder.flags() - flag - Flags::NUSW).is_empty();
            [Some(Hazard::Flag(holder, flag)), differs.then_some(Hazard::LoneFlag(holder, flag))]
        })
    });
    let lack = |flag| all.iter().filter(|&&it| (telling(it) - it.flags()).contains(flag)).count();
    each.flatten().chain(Flags::all().iter().filter(move |&flag| lack(flag) > 1).map(Hazard::CommonFlag))
}

fn promises(ty: Type<'_>) -> impl Iterator<Item = Promise> {
    let of_integers =
        [Promise::NotZero, Promise::Sign { is_negative: false }, Promise::Sign { is_negative: true }];
    let own = if ty.is_int() { of_integers } else { FLOAT_CLASSES.map(Promise::Lacks) };
    own.into_iter().chain([Promise::Defined])
}

/// Has a call that gives a number say something of it.
pub fn promise_something<'m>(mutation: &Mutation<'m>, call: Instruction<'m>) {
    mutation.rng().pick(promises(call.ty())).into_iter().for_each(|promise| make(mutation, call, promise));
}

fn of_instruction(it: Instruction<'_>) -> Vec<Hazard<'_>> {
    let (ty, mut hazards) = (it.ty(), Vec::new());
    if it.intrinsic().is_some() && ty.is_number() && it.attributes(Slot::Return).list().is_empty() {
        hazards.extend(promises(ty).map(|promise| Hazard::Promise(it, promise)));
    }
    if ty.int_width() == Some(1) && logic_operands(it).is_some_and(|(_, [left, right])| left != right) {
        let firsts = usize::from(it.opcode() == Opcode::Select)..2;
        hazards.extend(firsts.map(|first| Hazard::ShortCircuit(it, first)));
    }
    if matches!(it.opcode(), Opcode::ExtractElement | Opcode::InsertElement)
        && let Some(lanes) = it.operand(0).ty().lanes()
        && it.operand(it.operand_count() - 1).as_int().is_some_and(|lane| (0..lanes.into()).contains(&lane))
    {
        hazards.push(Hazard::MissingLane(it, lanes));
    }
    let feeds_more = || it.users().iter().any(|user| !user.ty().is_void()) && !it.has_several_uses();
    hazards.extend(
        (ty.is_number() && feeds_more() && point_after(it).is_some()).then_some(Hazard::SecondUse(it)),
    );
    hazards
}

fn of_types<'m>(mutation: &Mutation<'m>, all: &[Instruction<'m>]) -> Vec<Hazard<'m>> {
    let (module, rng) = (mutation.module(), mutation.rng());
    let Some(&chosen) = all.iter().find(|&&it| retype::can_lead(it)) else { return Vec::new() };
    let old = retype::leading_type(chosen).scalar();
    let others = match old.int_width() {
        Some(1) => Vec::new(),
        Some(_) => {
            [&NARROW_WIDTHS[..], &WIDE_WIDTHS].map(|widths| module.int_type(rng.choose(widths))).into()
        }
        None => vec![module.float_type(rng.choose(&[FloatKind::Half, FloatKind::BFloat, FloatKind::Fp128]))],
    };
    let types = others.into_iter().filter(|&ty| ty != old).map(|ty| Hazard::Type(chosen, ty));
    types.chain((0..whole_constants(all.iter().copied()).count()).map(Hazard::PoisonLane)).collect()
}

/// The operands of lane-wise operations that are one number in every lane, and could have poison in one.
fn whole_constants<'m>(
    instructions: impl Iterator<Item = Instruction<'m>>,
) -> impl Iterator<Item = (Instruction<'m>, usize)> {
    let operands = instructions
        .filter(|&it| crate::rebuild::is_generic(it))
        .flat_map(|user| (0..user.input_count()).map(move |index| (user, index)));
    operands.filter(|&(user, index)| {
        let (ty, lanes) = (user.operand(index).ty(), user.operand(index).lane_values().unwrap_or_default());
        let is_number = |lane: &irmut_ir::Value<'_>| lane.bits().is_some() || lane.float_class().is_some();
        matches!(Role::of(user, index), Role::Plain | Role::ShiftAmount)
            && (ty.lanes().is_none_or(|count| (2..=MAX_LANES).contains(&count)) && !ty.is_scalable())
            && (!lanes.is_empty() && lanes.iter().all(is_number))
    })
}

fn poison_a_lane<'m>(mutation: &Mutation<'m>, all: &[Instruction<'m>], number: usize) -> Outcome {
    let (user, _) = whole_constants(all.iter().copied()).nth(number).ok_or(NotApplicable)?;
    let block = user.block();
    let earlier =
        whole_constants(all.iter().copied()).take(number).filter(|it| it.0.block() == block).count();
    if !user.ty().is_vector() {
        retype::apply(mutation, user, Change::Shape(user.ty().vector(2, false)));
    }
    // The new vectors may have come with a poison lane, and then there is none left to add.
    if let Some((user, index)) = whole_constants(block.instructions()).nth(earlier)
        && let (ty, Some(lanes)) = (user.operand(index).ty(), user.operand(index).lane_values())
        && let Some(count) = ty.lanes()
    {
        let mut lanes = Vec::from_iter(lanes.into_iter().cycle().take(count as usize));
        let lane = mutation.rng().below(lanes.len());
        lanes[lane] = ty.scalar().poison();
        user.set_operand(index, ty.const_aggregate(&lanes));
    }
    Ok(())
}

/// Whether an operation on bits is an `or`, and its operands, if it is that or an `and` in either spelling.
fn logic_operands(it: Instruction<'_>) -> Option<(bool, [irmut_ir::Value<'_>; 2])> {
    let is_all = |index, bit: i128| it.operand(index) == it.ty().const_int(bit);
    match it.opcode() {
        opcode @ (Opcode::And | Opcode::Or) => Some((opcode == Opcode::Or, [it.operand(0), it.operand(1)])),
        Opcode::Select if it.operand(0).ty() != it.ty() => None,
        Opcode::Select if is_all(1, 1) => Some((true, [it.operand(0), it.operand(2)])),
        Opcode::Select if is_all(2, 0) => Some((false, [it.operand(0), it.operand(1)])),
        _ => None,
    }
}

pub fn short_circuit<'m>(mutation: &Mutation<'m>, logic: Instruction<'m>, first: usize) {
    if let Some((is_or, operands)) = logic_operands(logic) {
        let fold = crate::grow::Fold::Logical(is_or);
        mutation
            .replace(logic, fold.apply(&mutation.site_before(logic), operands[first], operands[1 - first]));
    }
}

fn make<'m>(mutation: &Mutation<'m>, call: Instruction<'m>, promise: Promise) {
    let (result, lane) = (call.attributes(Slot::Return), call.ty().scalar());
    let least = || lane.int_width().map_or(lane.zero(), |bits| mutation.bit_run(lane, bits - 1, bits));
    match promise {
        Promise::Defined => result.add("noundef", 0),
        Promise::NotZero => result.add_range(lane.const_int(1), lane.zero()),
        Promise::Sign { is_negative: true } => result.add_range(least(), lane.zero()),
        Promise::Sign { is_negative: false } => result.add_range(lane.zero(), least()),
        Promise::Lacks(classes) => result.add("nofpclass", classes),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn each_flag_comes_alone_and_beside_the_others() {
        let input = function("float %x", "%a = fneg nsz float %x; %b = fcmp olt float %a, %x");
        let seen = [
            "%b = fcmp ninf olt",
            "%a = fneg float %x; %b = fcmp nnan olt",
            "fneg nnan nsz float %x; %b = fcmp nnan",
        ];
        assert_sweep_sees(&HAZARD, &input, 200, &seen);
    }

    #[test]
    fn makes_each_other_kind() {
        let input = "define i1 @f(i8 %x, i1 %c) { %m = call i8 @llvm.smax.i8(i8 %x, i8 3)
            %t = icmp eq i8 %m, 7\n %r = or i1 %t, %c\n ret i1 %r }";
        let seen = [
            "call range(i8 1, 0) i8",
            "call noundef i8",
            "select i1 %c, i1 true, i1 %t",
            "<i8 3, i8 poison>",
            "<i8 poison, i8 7>",
            "smax.i33",
            "smax.i5",
            "store i8 %m",
        ];
        assert_sweep_sees(&HAZARD, input, 600, &seen);
    }

    #[test]
    fn a_lane_may_lie_outside_its_vector() {
        let input = function("<2 x i8> %x", "%a = extractelement <2 x i8> %x, i32 0");
        assert_sweep_sees(&HAZARD, &input, 50, &["%x, i32 2"]);
    }

    #[test]
    fn numbered_steps_make_unlike_mutants_and_then_end() {
        let mut registry = irmut_mutation::Registry::default();
        registry.register(HAZARD, 1).unwrap();
        let mut mutator = irmut_mutation::Mutator::new(registry).unwrap();
        let input =
            irmut_ir::Module::parse(function("i8 %x", "%a = add nsw i8 %x, %x; %b = shl i8 %a, %x")).unwrap();
        let mut parent = irmut_ir::Template::new(input.to_bitcode().into(), None);
        let made = Vec::from_iter((0..).map_while(|number| {
            let start = mutator.repeat(&mut parent, None, &[]).unwrap();
            let mutant = mutator.extend_in_turn(start, &mut parent, "hazard", number, 7).ok()?;
            let again =
                mutator.repeat(&mut parent, None, &[<[u64; 2]>::from(mutant.steps[0]).into()]).unwrap();
            assert_eq!(again.module.to_text(), mutant.module.to_text());
            Some(mutant.fingerprint())
        }));
        assert!(
            made.len() > 8 && std::collections::HashSet::<&u64>::from_iter(&made).len() >= made.len() - 1
        );
    }
}
