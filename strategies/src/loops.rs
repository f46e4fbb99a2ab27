//! Adds a counted loop with inductions, reductions and array accesses.

use irmut_ir::{Block, Flags, Instruction, Opcode, Predicate, Type, Value};
use irmut_mutation::{Growth, Mutation, Outcome, Role, Site};

use crate::Edit;
use crate::code::{block_to, condition, cut, cutting_site, end_of};
use crate::flags::FlagPolicy;
use crate::recipe::computed;

/// The counter stays below this, and arrays have room for it at any stride and offset used here.
const MAX_COUNTER: i128 = 72;
const ARRAY_LENGTH: u64 = 2 * MAX_COUNTER as u64 + 8;

pub const LOOP: Edit = Edit::new(
    "loop",
    Growth::Grows,
    mutate,
    "Adds a counted loop with inductions, reductions and array accesses",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (site, rng, module) = (cutting_site(mutation), mutation.rng(), mutation.module());
    let count = Count::new(&site);
    let element = if rng.chance(72) {
        module.int_type(rng.choose(&[8, 16, 32, 32, 64]))
    } else {
        mutation.float_type()
    };
    let initial = site.operand(element, Role::Plain);
    let invariant = condition(&site);
    let arrays = [array(&site, element, count), array(&site, element, count)];

    let gap = cut(&site);
    let header = block_to(mutation, gap.head, gap.tail);
    module.at_end(gap.head).jump(header);
    let counter = module.before(end_of(header)).phi(count.start.ty());
    let carried = module.before(end_of(header)).phi(element);
    // A loop is tested at its bottom, as optimisers leave it, or at its top, as front ends do.
    let tested_first = rng.chance(30);
    let body = if tested_first { block_to(mutation, header, gap.tail) } else { header };
    if tested_first {
        close(
            mutation,
            header,
            count.goes_on(&mutation.site_before(end_of(header)), *counter),
            body,
            gap.tail,
        );
    }

    let inner = Body { site: mutation.site_before(end_of(body)), counter: *counter, arrays, element };
    let (next_carried, latch) = inner.fill(*carried, invariant);
    let at_latch = mutation.site_before(end_of(latch));
    let next = at_latch.builder().binary(Opcode::Add, *counter, counter.ty().const_int(count.step));
    next.set_flags(rng.choose(&[
        Flags::empty(),
        Flags::NSW,
        if count.step > 0 { Flags::NSW | Flags::NUW } else { Flags::NSW },
    ]));
    if tested_first {
        end_of(latch).set_successor(0, header);
    } else {
        close(mutation, latch, count.goes_on(&at_latch, *next), header, gap.tail);
    }
    for (phi, first, later) in [(counter, count.start, *next), (carried, initial, next_carried)] {
        phi.add_incoming(first, gap.head);
        phi.add_incoming(later, latch);
    }

    let results = if tested_first { [*carried, *counter] } else { [next_carried, *next] };
    mutation.site_before(site.point()).sink(results[usize::from(rng.chance(15))]);
    Ok(())
}

/// Replaces the jump at the end of `block` with a branch.
fn close<'m>(
    mutation: &Mutation<'m>,
    block: Block<'m>,
    goes_on: Value<'m>,
    again: Block<'m>,
    exit: Block<'m>,
) {
    mutation.module().erase(*end_of(block));
    mutation.module().at_end(block).branch(goes_on, again, exit);
}

#[derive(Clone, Copy)]
struct Count<'m> {
    start: Value<'m>,
    limit: Value<'m>,
    step: i128,
    /// The largest value that the limit can have.
    most: i128,
}

impl<'m> Count<'m> {
    fn new(site: &Site<'_, 'm>) -> Self {
        let (rng, builder) = (site.rng(), site.builder());
        let ty = site.module().int_type(rng.weighted(&[(10, 64), (8, 32), (1, 16), (1, 8)]));
        let most = rng.choose(&[4, 8, 8, 13, 16, 32, 64, 64, 64]);
        let far = match rng.between(0, 9) {
            0..=2 => ty.const_int(most),
            3..=4 => {
                let name = rng.choose(&["llvm.umin", "llvm.smin"]);
                let capped = builder.intrinsic(name, ty, &[site.live(ty), ty.const_int(most)]);
                *builder.intrinsic("llvm.smax", ty, &[*capped, ty.const_int(1)])
            }
            _ => *builder.binary(
                Opcode::Add,
                *builder.binary(Opcode::And, site.live(ty), ty.const_int(most - 1)),
                ty.const_int(1),
            ),
        };
        match rng.weighted(&[(14, 1), (2, 2), (1, 3), (1, 4), (4, -1)]) {
            step @ 0.. => Self { start: ty.zero(), limit: far, step, most },
            step => Self { start: far, limit: ty.zero(), step, most },
        }
    }

    fn goes_on(self, site: &Site<'_, 'm>, counter: Value<'m>) -> Value<'m> {
        use Predicate::*;
        let choices: &[_] = match self.step {
            1 => &[Ne, Ne, Ult, Slt, Slt, Sle, Ule],
            -1 => &[Ne, Sgt, Ugt, Sge],
            _ => &[Ult, Slt],
        };
        *site.builder().compare(site.rng().choose(choices), counter, self.limit)
    }
}

/// A pointer parameter for a short loop, since those may alias; otherwise a global.
fn array<'m>(site: &Site<'_, 'm>, element: Type<'m>, count: Count<'m>) -> Value<'m> {
    let (module, rng) = (site.module(), site.rng());
    let bytes = module.size_of(element).unwrap_or(16) * count.most as u64;
    let parameter = (bytes <= 256 && rng.chance(70)).then(|| site.parameter(module.pointer_type())).flatten();
    let ty = element.array(ARRAY_LENGTH);
    let known = module
        .globals()
        .into_iter()
        .take(16)
        .filter(|global| global.value_type() == ty && site.place_at(**global).is_some());
    parameter.unwrap_or_else(|| {
        *rng.pick(known).ok().filter(|_| rng.chance(40)).unwrap_or_else(|| module.add_global("a", ty.zero()))
    })
}

struct Body<'a, 'm> {
    site: Site<'a, 'm>,
    counter: Value<'m>,
    arrays: [Value<'m>; 2],
    element: Type<'m>,
}

impl<'m> Body<'_, 'm> {
    fn address(&self, site: &Site<'_, 'm>) -> Value<'m> {
        let (rng, builder, ty) = (site.rng(), site.builder(), self.counter.ty());
        let wide = site.module().int_type(64);
        let mut index = if ty == wide {
            self.counter
        } else {
            *builder.cast(rng.choose(&[Opcode::ZExt, Opcode::SExt]), self.counter, wide)
        };
        for (percent, opcode, amount) in [(15, Opcode::Shl, 1), (25, Opcode::Add, rng.choose(&[1, 1, 2, 4]))]
        {
            if rng.chance(percent) {
                index =
                    FlagPolicy::new(rng).apply(rng, builder.binary(opcode, index, wide.const_int(amount)));
            }
        }
        let address = builder.gep(self.element, rng.choose(&self.arrays), &[index]);
        address.set_flags(if rng.chance(80) { Flags::INBOUNDS } else { Flags::empty() });
        *address
    }

    fn access(&self, access: Instruction<'m>) -> Value<'m> {
        access.set_alignment(access.alignment().min(8));
        *access
    }

    /// Builds the body. Returns the next carried value, and the block that the body ends in.
    fn fill(&self, carried: Value<'m>, invariant: Value<'m>) -> (Value<'m>, Block<'m>) {
        let (site, rng) = (&self.site, self.site.rng());
        let load = |site: &Site<'_, 'm>| self.access(site.builder().load(self.element, self.address(site)));
        let mut value = match rng.between(0, 9) {
            0..=6 => load(site),
            7 => site.operand(self.element, Role::Plain),
            _ => site.convert(self.counter, self.element),
        };
        site.offer(value);
        if rng.chance(30) {
            value = self.combine(site, value, load(site));
        }
        if rng.chance(45) {
            value = self.combine(site, value, computed(site, self.element));
        }
        let store = |site: &Site<'_, 'm>| self.access(site.builder().store(value, self.address(site)));
        if rng.chance(25) {
            let guard = if rng.chance(35) { invariant } else { condition(site) };
            let gap = cut(site);
            let guarded = block_to(site.mutation(), gap.head, gap.tail);
            site.module().at_end(gap.head).branch(guard, guarded, gap.tail);
            let inside = site.mutation().site_before(end_of(guarded));
            store(&inside);
            let next = site.builder().phi(self.element);
            next.add_incoming(self.combine(&inside, carried, value), guarded);
            next.add_incoming(carried, gap.head);
            return (*next, gap.tail);
        }
        if rng.chance(50) {
            store(site);
        }
        let next = match rng.between(0, 9) {
            // The value of the previous round, a recurrence.
            0 => {
                self.access(site.builder().store(self.combine(site, carried, value), self.address(site)));
                value
            }
            1 => *site.builder().select(condition(site), value, carried),
            2 => self.combine(site, carried, site.mutation().constant(self.element)),
            _ => self.combine(site, carried, value),
        };
        (next, site.point().block())
    }

    fn combine(&self, site: &Site<'_, 'm>, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        let names: &[_] = match self.element.is_int() {
            true => &[
                "add",
                "add",
                "add",
                "sub",
                "mul",
                "and",
                "or",
                "xor",
                "llvm.smax",
                "llvm.smin",
                "llvm.umax",
                "llvm.umin",
            ],
            false => &["fadd", "fadd", "fsub", "fmul", "llvm.maxnum", "llvm.minimum"],
        };
        let name = site.rng().choose(names);
        let combined = match Opcode::from_name(name) {
            Some(opcode) => site.builder().binary(opcode, left, right),
            None => site.builder().intrinsic(name, self.element, &[left, right]),
        };
        FlagPolicy::new(site.rng()).apply(site.rng(), combined)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn has_each_shape() {
        let seen = [
            "phi i64 [ 0,",
            "add nsw i32 %",
            ", -1",
            "icmp ne",
            "icmp slt",
            "getelementptr inbounds",
            "load ",
            "store ",
            "llvm.smax",
            "fadd",
            "@a = global",
        ];
        assert_sweep_sees(&LOOP, "", 400, &seen);
    }

    #[test]
    fn some_of_its_loops_are_vectorised() {
        let target = irmut_ir::Target::forced("x86_64-unknown-linux-gnu").unwrap();
        let mut pipeline = irmut_ir::Pipeline::new("default<O2>", &target, &[], ["", ""]).unwrap();
        let is_vectorised = |mutant: &&String| {
            let mut module = irmut_ir::Module::parse_for(mutant.as_bytes(), Some(&target)).unwrap();
            pipeline.run(&mut module, |_, _, _| ()).unwrap();
            module.to_text().contains("vector.body")
        };
        assert!(mutants(&LOOP, "", 60).iter().filter(is_vectorised).count() >= 6);
    }
}
