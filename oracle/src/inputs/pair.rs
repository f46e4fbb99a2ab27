//! What the search knows of two functions together before it runs either.

use std::mem::{Discriminant, discriminant};
use std::sync::Arc;

use crate::program::{Contents, Function, Manner, Op, Program, Vows};

const MAX_COMPANIONS: usize = 3;
const MAX_COMPANION_STEPS: usize = 64;
/// The module's own functions and variables that are told apart by their names.
const MAX_OWN_NAMES: usize = 32;

#[derive(Clone)]
pub(crate) struct Pair {
    /// Whether both are of one module, and the source says nothing of progress.
    pub may_assume_progress: bool,
    pub has_new_blocks: bool,
    pub has_new_fences: bool,
    /// Whether both run the same operations in the same order, so that only attributes and flags can differ.
    pub has_same_code: bool,
    pub adds_speculatable: bool,
    /// A weaker atomic load may be dropped, while a plain load is hoisted to where it was.
    pub weakest_kept_load: Manner,
    /// Other visible functions that use an internal variable of the source's, and are small enough to call beside it.
    pub companions: Vec<Arc<str>>,
    /// Functions and variables with an address of their own that no other module can name, and that both sides have.
    pub own_names: Vec<Arc<str>>,
}

fn is_simple(function: &Function) -> bool {
    let is_word = |kind: &crate::value::LaneType| !kind.is_pointer() && kind.width() <= 64;
    function.exported
        && !(function.replaceable || function.is_variadic || function.returns_fresh_memory)
        && (1..=MAX_COMPANION_STEPS).contains(&function.code.len())
        && function.parameters.iter().all(|parameter| parameter.ty.kinds().iter().all(is_word))
        && function
            .code
            .iter()
            .all(|it| !matches!(it.op, Op::Call(_) | Op::Undecided(_) | Op::Doubt(_) | Op::Unchecked(_)))
}

fn has_same_type(a: &Function, b: &Function) -> bool {
    a.result == b.result && a.parameters.iter().map(|it| &it.ty).eq(b.parameters.iter().map(|it| &it.ty))
}

fn operations(program: &Program, functions: &[usize]) -> impl Iterator<Item = Discriminant<Op>> {
    functions.iter().flat_map(|&it| &program.functions[it].code).map(|it| discriminant(&it.op))
}

impl Pair {
    pub fn new(sides: [(&Program, usize); 2]) -> Self {
        let ([(source, _), (target, _)], [from, to]) =
            (sides, sides.map(|(program, it)| &program.functions[it]));
        let count = |function: &Function, is_it: fn(&Op) -> bool| {
            function.code.iter().filter(|it| is_it(&it.op)).count()
        };
        let [old_fences, new_fences] =
            [from, to].map(|it| count(it, |op| matches!(op, Op::Order(order) if order.size == 0)));
        let has_plain_loads = count(from, |op| {
            matches!(op, Op::Load(load) if load.manner == Manner::Plain)
                || matches!(op, Op::Call(_) | Op::Library { .. })
        }) > 0;
        let reach = sides.map(|(program, it)| program.reach(it, []));
        let has_same_code =
            operations(source, &reach[0].functions).eq(operations(target, &reach[1].functions));
        let reached = reach.map(|reach| reach.globals);

        let is_state = |global: usize| !source.globals[global].shared && !source.globals[global].constant;
        let state = Vec::from_iter(reached[0].iter().copied().filter(|&global| is_state(global)));
        let is_companion = |own: &&Function| {
            let twin = || target.definition(&own.name).map(|twin| &target.functions[twin]);
            own.name != from.name
                && own.name != to.name
                && is_simple(own)
                && own
                    .code
                    .iter()
                    .any(|it| matches!(it.op, Op::GlobalAddress(global) if state.contains(&global)))
                && twin().is_some_and(|twin| is_simple(twin) && has_same_type(own, twin))
        };
        let companions = source.functions.iter().take_while(|_| !state.is_empty()).filter(is_companion);

        let is_in_both = |name: &Arc<str>| {
            [source, target].iter().all(|it| {
                it.definition(name).is_some() || it.globals.iter().any(|global| global.name == *name)
            })
        };
        let own = [source, target]
            .into_iter()
            .zip(&reached)
            .flat_map(|(program, reached)| reached.iter().map(|&it| &program.globals[it]));
        let own = own.filter(|it| {
            !it.shared && !it.mergeable && !it.name.is_empty() && !matches!(it.contents, Contents::Block(_))
        });
        Self {
            may_assume_progress: std::ptr::eq(source, target) && !from.behaviour.has(Vows::MUST_PROGRESS),
            has_new_blocks: to.blocks.len() > from.blocks.len(),
            has_new_fences: new_fences > old_fences,
            has_same_code,
            adds_speculatable: to.behaviour.has(Vows::SPECULATABLE)
                && !from.behaviour.has(Vows::SPECULATABLE),
            weakest_kept_load: if has_plain_loads { Manner::Atomic } else { Manner::Unordered },
            companions: companions.take(MAX_COMPANIONS).map(|it| it.name.clone()).collect(),
            own_names: own.take(MAX_OWN_NAMES).map(|it| it.name.clone()).filter(is_in_both).collect(),
        }
    }
}
