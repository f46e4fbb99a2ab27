//! Turns a module into the compact form. This is the only part of the oracle that looks at LLVM.
//!
//! Lowering never fails: what is not supported becomes a step that ends a run as undecided.

mod allocation;
mod attributes;
mod buffers;
mod callee;
mod calls;
mod compose;
mod constants;
mod constrained;
mod function;
mod globals;
mod glossary;
mod instructions;
mod intrinsics;
mod library;
mod loops;
mod memory;
mod predicated;
mod printing;
mod tags;
mod types;
mod variadic;
mod vectors;
mod x86;

use std::cell::Cell;

use irmut_ir::{Block, Module, Slot, Value};
use rustc_hash::FxHashMap;

use crate::program::{Contents, Program, Tag, Target};
use crate::verdict::Reason;

/// A function is checked at the first `VSCALES_TRIED` of these that its `vscale_range` allows.
const VSCALES: [u32; 5] = [1, 2, 4, 8, 16];
const VSCALES_TRIED: usize = 2;

type Lowering<T = ()> = Result<T, Reason>;

/// A module's programs: one, or one for each `vscale` if that matters to it.
pub(crate) struct Lowered(Vec<(u32, Program)>);

impl Lowered {
    pub fn new(module: &Module) -> Self {
        Self::lower(module, None, false)
    }

    /// For a source that machine code is held to, and no pass.
    pub fn for_machine(module: &Module) -> Self {
        Self::lower(module, None, true)
    }

    pub fn for_vscales_of(module: &Module, source: &Self) -> Self {
        Self::lower(module, Some(source), false)
    }

    fn lower(module: &Module, source: Option<&Self>, is_for_machine: bool) -> Self {
        let lower = |vscale| (vscale, Unit { is_for_machine, ..Unit::new(module, vscale) }.lower());
        let mut programs = vec![lower(1)];
        if programs[0].1.uses_vscale {
            let functions = &source.map_or(&programs[0].1, Self::first).functions;
            let is_needed = |vscale: &u32| {
                functions
                    .iter()
                    .any(|function| tried_vscales(function.vscale_range).any(|tried| tried == *vscale))
            };
            let needed: Vec<_> = VSCALES[1..].iter().copied().filter(is_needed).collect();
            programs.extend(needed.into_iter().map(lower));
        }
        Self(programs)
    }

    pub fn first(&self) -> &Program {
        &self.0[0].1
    }

    pub fn at(&self, vscale: u32) -> &Program {
        self.0
            .iter()
            .find(|(lowered_for, _)| *lowered_for == vscale)
            .map_or(self.first(), |(_, program)| program)
    }

    /// The values at which to check the named function of the source.
    pub fn vscales_for((source, name): (&Self, &str), target: &Self) -> Vec<u32> {
        match source.first().definition(name) {
            Some(function) if source.first().uses_vscale || target.first().uses_vscale => {
                tried_vscales(source.first().functions[function].vscale_range).collect()
            }
            _ => vec![1],
        }
    }
}

fn tried_vscales((least, greatest): (u32, u32)) -> impl Iterator<Item = u32> {
    VSCALES.into_iter().filter(move |vscale| (least..=greatest).contains(vscale)).take(VSCALES_TRIED)
}

/// The state of lowering one module.
struct Unit<'m> {
    module: &'m Module,
    target: Target,
    vscale: u32,
    uses_vscale: bool,
    is_for_machine: bool,
    idealised: Cell<Option<&'static str>>,
    functions: FxHashMap<Value<'m>, usize>,
    /// The variables, then each function and block whose address is taken.
    globals: Vec<Value<'m>>,
    global_numbers: FxHashMap<Value<'m>, usize>,
    blocks: FxHashMap<Block<'m>, u32>,
    tags: Vec<Tag>,
    tag_numbers: FxHashMap<tags::Nodes<'m>, u32>,
    node_numbers: FxHashMap<Value<'m>, u32>,
    next_site: u32,
    signatures: Vec<irmut_ir::Type<'m>>,
    /// Whether a hint lets the vectoriser reorder arithmetic on floats. Inlining can bring any into its loop.
    may_reorder: bool,
    floats: FloatUse,
}

/// The kinds of floating-point arithmetic that a module has.
#[derive(Default)]
struct FloatUse {
    loose_sums: bool,
    other_than_loose_sums: bool,
    constrained: bool,
    unconstrained: bool,
}

impl<'m> Unit<'m> {
    fn new(module: &'m Module, vscale: u32) -> Self {
        let globals: Vec<_> = module.globals().into_iter().map(|global| *global).collect();
        Self {
            module,
            target: Target { pointer_width: module.pointer_bits(), big_endian: module.is_big_endian() },
            vscale,
            uses_vscale: false,
            is_for_machine: false,
            idealised: Cell::new(None),
            functions: module.functions().into_iter().map(|function| *function).zip(0..).collect(),
            global_numbers: globals.iter().copied().zip(0..).collect(),
            globals,
            blocks: module.functions().into_iter().flat_map(|function| function.blocks()).zip(0..).collect(),
            tags: vec![Tag::default()],
            tag_numbers: FxHashMap::from_iter([(Default::default(), 0)]),
            node_numbers: FxHashMap::default(),
            next_site: 0,
            signatures: Vec::new(),
            may_reorder: loops::allows_reordering(module),
            floats: FloatUse::default(),
        }
    }

    fn lower(mut self) -> Program {
        let functions = self.module.functions();
        let mut lowered: Vec<_> =
            functions.iter().map(|&function| function::lower(&mut self, function)).collect();
        let mut globals = Vec::new();
        // An initialiser may take the address of one more function.
        while let Some(&global) = self.globals.get(globals.len()) {
            globals.push(self.global(global));
        }
        for global in &globals {
            if let Contents::Function(index) = global.contents {
                lowered[index].owed_by_pointer = attributes::owed_by_pointer(functions[index]);
            }
        }
        let is_speculatable = |function: &irmut_ir::Function<'_>| {
            !function.is_declaration()
                && function.is_used()
                && function.attributes(Slot::Function).has("speculatable")
        };
        let doubt = functions
            .iter()
            .any(is_speculatable)
            .then(|| Reason::unsupported("speculatable on a definition"));
        // Neither a back end nor the loader of its code runs a constructor.
        let mut variables = self.module.globals().into_iter().filter(|_| !self.is_for_machine);
        let constructors = variables.find(|global| global.name() == "llvm.global_ctors");
        Program {
            constructors: constructors.and_then(|list| Some(list.initializer()?.to_string())),
            functions: lowered,
            globals,
            tags: self.tags,
            target: self.target,
            doubt,
            idealised: self.idealised.get(),
            uses_vscale: self.uses_vscale,
            vscale: self.vscale,
            has_only_loose_sums: self.floats.loose_sums && !self.floats.other_than_loose_sums,
            takes_any_rounding: self.floats.constrained && !self.floats.unconstrained,
        }
    }

    fn signature_number(&mut self, signature: irmut_ir::Type<'m>) -> usize {
        self.signatures.iter().position(|&known| known == signature).unwrap_or_else(|| {
            self.signatures.push(signature);
            self.signatures.len() - 1
        })
    }

    fn idealise(&self, what: &'static str) {
        self.idealised.set(Some(what));
    }

    fn vscale(&mut self) -> u32 {
        self.uses_vscale = true;
        self.vscale
    }

    fn global_number(&mut self, global: Value<'m>) -> usize {
        *self.global_numbers.entry(global).or_insert_with(|| {
            self.globals.push(global);
            self.globals.len() - 1
        })
    }
}
