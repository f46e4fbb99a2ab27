//! Adds a loop, a nest or neighbouring loops, of the kinds that loop passes and the vectoriser work on.

mod body;
pub mod count;
mod traced;

use irmut_ir::{Block, Flags, Instruction, Opcode, Predicate, Value};
use irmut_mutation::{Growth, Mutation, Outcome, Site};

use self::count::Count;
pub use self::traced::TRACED_LOOP;
use crate::Edit;
use crate::code::{block_to, cut, cutting_site, end_of};
use crate::grow::Grower;
use crate::variable::Variable;

pub const LOOP: Edit = Edit::new(
    "loop",
    Growth::Grows,
    |mutation| mutate(mutation, true),
    "Adds a loop or a nest, with inductions, reductions, recurrences, array accesses and early exits",
);

pub const SCALAR_LOOP: Edit = Edit::new(
    "scalar-loop",
    Growth::Grows,
    |mutation| mutate(mutation, false),
    "Adds a loop that touches no memory, whose tests and results are worked out from its counters",
);

/// The rounds of a loop that has another in it, or is in one.
const NESTED_ROUNDS: i128 = 5;

fn mutate(mutation: &Mutation<'_>, has_memory: bool) -> Outcome {
    let (site, rng) = (cutting_site(mutation), mutation.rng());
    // A pass gives up on a loop for any one thing that it cannot follow, so most are small.
    let scale = rng.weighted(&[(12, 0), (6, 1), (2, 2)]);
    let mut grower = Grower::new(mutation, [5, 10, 20][scale as usize]);
    grower.style.percent_phis = grower.style.percent_phis * scale / 4;
    grower.style.percent_constants = rng.choose(&[2, 2, 12]);
    grower.style.percent_other_widths = 10 * scale;
    grower.style.percent_reuse = 0;
    // A loop mostly branches on what it computes, or stores it.
    grower.style.percent_poison /= 10;
    grower.style.percent_loads = if has_memory { grower.style.percent_loads.max(45) } else { 0 };
    if !has_memory {
        use Opcode::*;
        grower.style.casts = rng.choose(&[0, 10, 30]);
        (grower.style.percent_floats, grower.style.intrinsics) = (0, grower.style.intrinsics / 2);
        grower.style.opcodes = [(); 3]
            .map(|()| rng.choose(&[Add, Add, Add, Sub, Mul, Mul, Shl, UDiv, UDiv, URem, SDiv, And, LShr]));
    }
    let habits = [(); body::KINDS].map(|()| rng.choose(&[0, 1, 1, 3]));
    let mut loops = Loops { grower, has_memory, scale, habits, open: Vec::new(), results: Vec::new() };
    let depth = rng.weighted(&[(24, 1), (4 + 2 * scale, 2), (scale, 3)]);
    let bounds = loops.bounds(&site, depth > 1);
    loops.add(&site, bounds, depth);
    if rng.chance(8) {
        let bounds = if rng.chance(70) { bounds } else { loops.bounds(&site, depth > 1) };
        loops.add(&site, bounds, rng.between(1, depth));
    }
    let results = Vec::from_iter(loops.results.iter().map(|variable| variable.get(site.point())));
    results.into_iter().for_each(|value| site.sink(value));
    loops.grower.finish();
    Ok(())
}

/// A count whose start or limit may be hidden from the passes.
#[derive(Clone, Copy)]
struct Bounds<'m> {
    count: Count,
    start: Value<'m>,
    step: Value<'m>,
    limit: Value<'m>,
}

/// A loop whose body is being built.
#[derive(Clone, Copy)]
struct Open<'m> {
    /// The jump into it, in front of which its variables get their first values.
    entry: Instruction<'m>,
    exit: Block<'m>,
    counter: Value<'m>,
}

struct Loops<'a, 'm> {
    grower: Grower<'a, 'm>,
    has_memory: bool,
    /// How many more statements than one a body may have.
    scale: u32,
    /// A factor on the odds of each kind of statement.
    habits: [u32; body::KINDS],
    /// The outermost first.
    open: Vec<Open<'m>>,
    /// What is used after the last loop.
    results: Vec<Variable<'m>>,
}

impl<'m> Loops<'_, 'm> {
    fn variable(&self, site: &Site<'_, 'm>, ty: irmut_ir::Type<'m>) -> Variable<'m> {
        Variable::new(site.module(), site.function(), ty.zero())
    }

    fn bounds(&mut self, site: &Site<'_, 'm>, is_nested: bool) -> Bounds<'m> {
        let (rng, builder, most_rounds) =
            (site.rng(), site.builder(), if is_nested { NESTED_ROUNDS } else { 40 });
        let is_plain = rng.chance(if self.has_memory { 70 } else { 50 });
        let count = match is_plain {
            true => Count::plain(rng, rng.weighted(&[(10, 64), (8, 32), (1, 16), (1, 8)]), most_rounds),
            false => Count::wild(rng, rng.weighted(&[(8, 8), (4, 16), (8, 32), (5, 64)]), most_rounds),
        };
        let ty = site.module().int_type(count.bits);
        if !self.has_memory && self.open.is_empty() {
            self.grower.style.bits = count.bits;
        }
        let [start, step, limit] = [count.start, count.step, count.limit].map(|number| ty.const_int(number));
        let mut bounds = Bounds { count, start, step, limit };
        let hides_start = if is_plain { count.step < 0 } else { rng.chance(30) };
        let (hidden, known) =
            if hides_start { (&mut bounds.start, count.start) } else { (&mut bounds.limit, count.limit) };
        let outer = self
            .open
            .last()
            .map(|open| open.counter)
            .filter(|it| it.ty() == ty && is_plain && count.predicate != Predicate::Ne && rng.chance(40));
        *hidden = match rng.between(0, 9) {
            _ if outer.is_some() => outer.unwrap_or(*hidden),
            ..3 => *hidden,
            // The oracle finds a value with which it ends.
            3..6 if is_plain && (count.step.abs() == 1 || count.predicate != Predicate::Ne)
                || count.bits == 8 && !is_nested =>
            {
                self.grower.input(site, ty)
            }
            6 if is_plain && count.bits > 8 && count.step == 1 => {
                let narrow = self.grower.input(site, site.module().int_type(count.bits / 2));
                *builder.cast(rng.choose(&[Opcode::ZExt, Opcode::SExt]), narrow, ty)
            }
            7 => {
                let other = ty.const_int(known + count.step * if hides_start { -1 } else { 1 });
                *builder.select(self.grower.input(site, site.module().int_type(1)), *hidden, other)
            }
            _ => {
                let mask = ty.const_int(if is_nested || !is_plain { 3 } else { rng.choose(&[3, 7, 15]) });
                let mut more = *builder.binary(Opcode::And, self.grower.input(site, ty), mask);
                if count.step != 1 && (count.predicate == Predicate::Ne || !is_plain) {
                    more = *builder.binary(
                        Opcode::Mul,
                        more,
                        ty.const_int(if hides_start { -count.step } else { count.step }),
                    );
                }
                *builder.binary(Opcode::Add, more, *hidden)
            }
        };
        if is_plain && count.step > 0 && count.predicate != Predicate::Ne && rng.chance(6) {
            let some = builder.binary(Opcode::And, self.grower.input(site, ty), ty.const_int(3));
            bounds.step = *builder.binary(Opcode::Add, *some, step);
        }
        bounds
    }

    /// Ends `block` in a test of the loop, either way round.
    fn close(&self, block: Block<'m>, bounds: Bounds<'m>, tested: Value<'m>, [again, exit]: [Block<'m>; 2]) {
        let (module, rng, predicate) =
            (self.grower.mutation.module(), self.grower.rng, bounds.count.predicate);
        let (builder, mut operands) = (module.before(end_of(block)), [tested, bounds.limit]);
        if bounds.count.bits < 64 && rng.chance(10) {
            let is_signed =
                matches!(predicate, Predicate::Slt | Predicate::Sle | Predicate::Sgt | Predicate::Sge);
            let (opcode, wide) =
                (if is_signed { Opcode::SExt } else { Opcode::ZExt }, module.int_type(2 * bounds.count.bits));
            operands = operands.map(|operand| *builder.cast(opcode, operand, wide));
        }
        let (predicate, ways) =
            if rng.chance(50) { (predicate, [again, exit]) } else { (predicate.inverse(), [exit, again]) };
        // Other passes leave loops that go round only once.
        let test = match bounds.count.tests_next && rng.chance(if self.has_memory { 3 } else { 12 }) {
            true => module.int_type(1).const_int((ways[0] == exit).into()),
            false if bounds.count.is_small && bounds.count.step > 0 => {
                self.grower.flagged(builder.compare(predicate, operands[0], operands[1]))
            }
            false => *builder.compare(predicate, operands[0], operands[1]),
        };
        module.erase(*end_of(block));
        module.at_end(block).branch(test, ways[0], ways[1]);
    }

    /// Skips the loop unless something holds of its bounds, which passes may then rely on.
    fn guard(&mut self, site: &Site<'_, 'm>, bounds: Bounds<'m>, exit: Block<'m>) {
        let (rng, ty) = (site.rng(), bounds.limit.ty());
        let mut value = [bounds.limit, bounds.start]
            .into_iter()
            .find(|it| !it.is_constant())
            .unwrap_or_else(|| self.grower.input(site, ty));
        if rng.chance(35) {
            let opcode = rng.choose(&[Opcode::URem, Opcode::And, Opcode::Add]);
            value = *site.builder().binary(opcode, value, ty.const_int(rng.choose(&[1, 2, 3, 4, 8])));
        }
        let other = if rng.chance(70) {
            ty.const_int(rng.choose(&[0, 0, 1, 4, 16, -1]))
        } else {
            self.grower.input(site, ty)
        };
        let test = *site.builder().compare(site.mutation().predicate_for(ty), value, other);
        let gap = cut(site);
        site.module().at_end(gap.head).branch(test, gap.tail, exit);
    }

    /// Adds a nest of up to `depth` loops.
    fn add(&mut self, site: &Site<'_, 'm>, bounds: Bounds<'m>, depth: u32) {
        let (mutation, rng, module) = (site.mutation(), site.rng(), site.module());
        let (count, counter) = (bounds.count, self.variable(site, bounds.start.ty()));
        counter.set(site.point(), bounds.start);
        let gap = cut(site);
        let preheader = block_to(mutation, gap.head, gap.tail);
        let header = block_to(mutation, preheader, gap.tail);
        end_of(preheader).set_successor(0, header);
        module.at_end(gap.head).jump(preheader);
        let is_hidden = !bounds.start.is_constant() || !bounds.limit.is_constant();
        if is_hidden && rng.chance(35) {
            self.close(gap.head, bounds, bounds.start, [preheader, gap.tail]);
        }
        let entry = end_of(preheader);
        if rng.chance(if self.has_memory { 6 } else { 18 }) {
            self.guard(&mutation.site_before(entry), bounds, gap.tail);
        }
        let now = counter.get(end_of(header));
        // A loop is tested at its bottom, as optimisers leave it, or at its top, as front ends do.
        let is_tested_first = !count.tests_next && rng.chance(50);
        let body = if is_tested_first { block_to(mutation, header, gap.tail) } else { header };
        if is_tested_first {
            self.close(header, bounds, now, [body, gap.tail]);
        }
        let inside = mutation.site_before(end_of(body));
        let next = inside.builder().binary(Opcode::Add, now, bounds.step);
        next.set_flags(
            count.flags & rng.choose(&[Flags::empty(), Flags::NSW, Flags::NUW, Flags::all(), Flags::all()]),
        );

        self.open.push(Open { entry, exit: gap.tail, counter: now });
        let mark = self.grower.mark();
        let shown = if rng.chance(20) { *next } else { now };
        let index = match count.is_small || count.bits == 8 || !self.has_memory {
            true => shown,
            false => *inside.builder().binary(Opcode::And, shown, shown.ty().const_int(31)),
        };
        self.grower.indices.push(index);
        self.grower.offer(&[if self.has_memory { index } else { *next }]);
        self.grower.offer(&[shown]);
        self.fill(&inside, depth);
        self.grower.forget_since(mark);
        self.open.pop();

        if !next.is_used() {
            next.move_before(inside.point());
        }
        counter.set(inside.point(), *next);
        self.results
            .extend((rng.chance(18) || self.results.is_empty() && !self.has_memory).then_some(counter));
        match is_tested_first {
            true => inside.point().set_successor(0, header),
            false => self.close(
                inside.point().block(),
                bounds,
                if count.tests_next { *next } else { now },
                [header, gap.tail],
            ),
        }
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
            "phi i8 [ -",
            "phi ptr",
            "phi float",
            "add nsw i32 %",
            "icmp ne",
            "icmp slt",
            "getelementptr inbounds",
            "store ",
            "llvm.smax",
            "switch ",
            "@a = global",
        ];
        assert_sweep_sees(&LOOP, "", 600, &seen);
    }

    #[test]
    fn its_variables_become_phis() {
        assert!(
            mutants(&LOOP, "", 200)
                .iter()
                .all(|mutant| !mutant.contains("alloca i") && !mutant.contains("alloca ptr"))
        );
    }

    #[test]
    fn some_of_its_loops_are_vectorised() {
        assert!(share_changed_by(&LOOP, "default<O2>", |text| text.contains("vector.body")) >= 3);
    }
}
