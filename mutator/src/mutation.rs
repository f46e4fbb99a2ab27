//! What a strategy is handed: the module, the random stream, and ways to find sites.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashSet;

use irmut_ir::{Function, Instruction, Module, Opcode, Slot, Value};

use crate::{NotApplicable, Rng, Role, Site};

/// One step in the making.
pub struct Mutation<'m> {
    module: &'m Module,
    rng: Rng,
    pub(crate) donor: Option<&'m [u8]>,
    /// Whether to spare what steers accesses and loops.
    pub(crate) is_careful: bool,
    /// The choice that [`Self::pick_in_turn`] is to make, if the engine goes through them all.
    pub(crate) number: Option<u16>,
    pub(crate) scalable_vectors: bool,
    pub(crate) any_processor: bool,
    pub(crate) is_for_back_end: bool,
    steering: OnceCell<HashSet<Instruction<'m>>>,
    instructions: OnceCell<Vec<Instruction<'m>>>,
    pub(crate) constants: OnceCell<Vec<Value<'m>>>,
}

impl<'m> Mutation<'m> {
    /// A step on `module`. The mutator makes these; a test of a strategy may too.
    pub fn new(module: &'m Module, seed: u64) -> Self {
        Self {
            module,
            rng: Rng::new(seed),
            donor: None,
            is_careful: false,
            number: None,
            scalable_vectors: true,
            any_processor: false,
            is_for_back_end: false,
            steering: OnceCell::new(),
            instructions: OnceCell::new(),
            constants: OnceCell::new(),
        }
    }

    /// The module to edit.
    pub fn module(&self) -> &'m Module {
        self.module
    }

    /// Whether new code may have scalable vectors, or ask for `vscale`.
    pub fn allows_scalable_vectors(&self) -> bool {
        self.scalable_vectors
    }

    /// Whether functions may be given a `target-cpu`.
    pub fn allows_any_processor(&self) -> bool {
        self.any_processor
    }

    /// The source of every choice.
    pub fn rng(&self) -> &Rng {
        &self.rng
    }

    /// Bitcode to take code from: the other parent of a crossover, or else the module itself.
    pub fn donor(&self) -> Cow<'m, [u8]> {
        self.donor.map_or_else(|| self.module.to_bitcode().into(), Cow::from)
    }

    /// The functions with a body that may be edited. A naked one is only a shell for assembly.
    pub fn definitions(&self) -> Vec<Function<'m>> {
        let mut functions = self.module.functions();
        functions.retain(|function| {
            !function.is_declaration() && !function.attributes(Slot::Function).has("naked")
        });
        functions
    }

    /// The instructions of those functions, as they were when first asked for.
    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'m>> {
        let list = || self.definitions().into_iter().flat_map(Function::instructions).collect();
        self.instructions.get_or_init(list).iter().copied()
    }

    /// Whether this step should leave `instruction` alone, because it keeps an access in bounds or a
    /// loop finite. Most steps are that careful; the rest, and any second try, spare nothing.
    pub fn spares(&self, instruction: Instruction<'m>) -> bool {
        self.is_careful
            && self
                .steering
                .get_or_init(|| crate::steering::instructions(self.definitions()))
                .contains(&instruction)
    }

    /// The [instructions](Self::instructions) that this step does not [spare](Self::spares).
    pub fn targets(&self) -> impl Iterator<Item = Instruction<'m>> {
        self.instructions().filter(|&instruction| !self.spares(instruction))
    }

    /// One of the [targets](Self::targets) that `eligible` accepts.
    pub fn pick_instruction(
        &self,
        eligible: impl Fn(Instruction<'m>) -> bool,
    ) -> Result<Instruction<'m>, NotApplicable> {
        self.rng.pick(self.targets().filter(|&instruction| eligible(instruction)))
    }

    /// One of `choices` at random, or the one that a [numbered step](crate::Mutator::extend_in_turn) asks for.
    pub fn pick_in_turn<T>(&self, mut choices: impl Iterator<Item = T>) -> Result<T, NotApplicable> {
        match self.number {
            Some(number) => choices.nth(number.into()).ok_or(NotApplicable),
            None => self.rng.pick(choices),
        }
    }

    /// Every operand that may be replaced, as its user and index.
    pub fn free_operands(&self) -> impl Iterator<Item = (Instruction<'m>, usize)> {
        self.targets()
            .flat_map(|user| (0..user.operand_count()).map(move |index| (user, index)))
            .filter(|&(user, index)| Role::of(user, index) != Role::Fixed)
    }

    /// Whether new code may go into `function`. A `strictfp` one would need constrained intrinsics.
    pub fn may_grow(&self, function: Function<'m>) -> bool {
        let attributes = function.attributes(Slot::Function).list();
        !function.is_declaration()
            && !attributes.iter().any(|attribute| matches!(attribute.name(), "strictfp" | "naked"))
    }

    /// Whether `function` may gain or lose parameters, or return another type.
    pub fn may_reshape(&self, function: Function<'m>) -> bool {
        let ties_signature = |name: &str| {
            matches!(
                name,
                "sret" | "inalloca" | "preallocated" | "allocsize" | "allockind" | "allocalign" | "noreturn"
            )
        };
        let slots = (0..function.parameters().count()).map(Slot::Parameter).chain([Slot::Function]);
        !function.is_used()
            && function.has_plain_convention()
            && !function.is_variadic()
            && !slots
                .flat_map(|slot| function.attributes(slot).list())
                .any(|attribute| ties_signature(attribute.name()))
            && function.blocks().all(|block| block.has_free_end())
    }

    /// The instructions in front of which new code may go.
    pub fn insertion_points(&self) -> impl Iterator<Item = Instruction<'m>> {
        let functions = self.module.functions().into_iter().filter(|&function| self.may_grow(function));
        functions.flat_map(Function::blocks).flat_map(|block| block.insertion_points())
    }

    /// A random place for new code. If the module has none, this adds an empty function, which is a change.
    pub fn site(&self) -> Site<'_, 'm> {
        // Late points have more values to work on, and blocks that end in `unreachable` are optimised away.
        let points: Vec<_> = self.insertion_points().collect();
        if points.is_empty() {
            return self.new_function();
        }
        let draw = || self.rng.below(points.len());
        let mut point = points[if self.rng.chance(50) { draw().max(draw()) } else { draw() }];
        if point.opcode() == Opcode::Unreachable {
            point = points[draw()];
        }
        self.site_before(point)
    }

    /// Adds a function that only returns, and gives the place in it.
    pub fn new_function(&self) -> Site<'_, 'm> {
        let function = self.module.add_function("f", self.module.void_type().function(&[], false));
        self.site_before(self.module.at_end(function.add_block(None)).ret(None))
    }

    /// The place in front of `point`, which must be one of [`Self::insertion_points`] for building there.
    pub fn site_before(&self, point: Instruction<'m>) -> Site<'_, 'm> {
        Site::new(self, point)
    }

    /// The place whose values an operand can use: for a phi, the end of the incoming block.
    pub fn site_of_operand(&self, user: Instruction<'m>, index: usize) -> Site<'_, 'm> {
        let edge = (user.opcode() == Opcode::Phi).then(|| user.incoming_block(index).terminator()).flatten();
        self.site_before(edge.unwrap_or(user))
    }

    /// Replaces an operand. A phi must agree with itself about a block that it lists twice.
    pub fn set_operand(&self, user: Instruction<'m>, index: usize, value: Value<'m>) {
        if user.opcode() != Opcode::Phi {
            return user.set_operand(index, value);
        }
        let from = user.incoming_block(index);
        for same in (0..user.operand_count()).filter(|&other| user.incoming_block(other) == from) {
            user.set_operand(same, value);
        }
    }

    /// Puts `new` in the place of `old`, and erases `old`.
    pub fn replace(&self, old: Instruction<'m>, new: Value<'m>) {
        old.replace_uses_with(new);
        self.module.erase(*old);
    }

    /// Erases those of `values` that are unused and have no effect, and then their operands likewise.
    pub fn erase_unused(&self, values: impl IntoIterator<Item = Value<'m>>) {
        let mut pending: Vec<_> = values.into_iter().collect();
        while let Some(value) = pending.pop() {
            let Some(dead) = value.as_instruction().filter(|dead| !dead.is_erased() && !dead.is_used())
            else {
                continue;
            };
            if !dead.has_side_effects()
                && !dead.opcode().is_terminator()
                && !dead.opcode().is_pad()
                && !dead.is_musttail()
            {
                pending.extend(dead.operands());
                self.module.erase(value);
            }
        }
    }
}
