//! A function to run, and where the globals of its module lie.

use std::sync::Arc;

use super::Machine;
use crate::edition::Edition;
use crate::inputs::Palette;
use crate::memory::{self, Storage};
use crate::program::{Contents, Function, Program};
use crate::value::Scalar;
use crate::verdict::{Reason, Settings};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    /// This object of the input.
    Shared(usize),
    /// This one of the objects that the run adds first, with the [identity](crate::memory::Object::identity) that both sides give it.
    Own(usize, Option<u32>),
    Unreached,
}

/// A function to run, and how its module's globals map onto the objects of an input.
pub(crate) struct Subject<'a> {
    pub program: &'a Program,
    pub function: usize,
    pub palette: &'a Palette,
    pub edition: Edition,
    /// The functions that are [called beside it](super::companions).
    pub(super) companions: Vec<usize>,
    /// The functions that it can get to.
    reached: Vec<usize>,
    /// The globals that it can get to or that the input has. A large module has many more.
    placed: Vec<usize>,
    homes: Vec<Home>,
    /// The objects of the input whose initialiser only the other side has.
    unknown: Vec<usize>,
}

impl<'a> Subject<'a> {
    pub fn new(program: &'a Program, function: usize, palette: &'a Palette) -> Self {
        let home = |global: &crate::program::Global| palette.object_of_global(&global.name);
        let mut homes: Vec<_> =
            program.globals.iter().map(|global| home(global).map_or(Home::Unreached, Home::Shared)).collect();
        let names = palette.pair.iter().flat_map(|pair| &pair.companions);
        let companions = Vec::from_iter(names.filter_map(|name| program.definition(name)));
        let reach = program.reach_of_all(
            &[&[function], &companions[..]].concat(),
            (0..homes.len()).filter(|&global| homes[global] != Home::Unreached),
        );
        let (mut own, mut unknown) = (0.., palette.defined_globals());
        for &global in &reach.globals {
            match (homes[global], &program.globals[global].contents) {
                (Home::Shared(_), Contents::External) => {}
                (Home::Shared(object), _) => unknown.retain(|&other| other != object),
                _ => {
                    let name = &program.globals[global].name;
                    let known = palette
                        .pair
                        .as_ref()
                        .and_then(|pair| pair.own_names.iter().position(|own| own == name));
                    homes[global] =
                        Home::Own(own.next().unwrap_or_default(), known.map(|known| known as u32 + 1));
                }
            }
        }
        let (reached, placed) = (reach.functions, reach.globals);
        Self {
            program,
            function,
            palette,
            edition: Edition::BUILT_IN,
            companions,
            reached,
            placed,
            homes,
            unknown,
        }
    }

    /// Applies the rules of the LLVM that `settings` name.
    pub fn under(self, settings: &Settings) -> Self {
        Self { edition: Edition(settings.llvm_major), ..self }
    }

    pub fn entry(&self) -> &'a Function {
        &self.program.functions[self.function]
    }

    /// The function, and all that it can get to.
    pub fn functions(&self) -> impl Iterator<Item = &'a Function> {
        self.reached.iter().map(|&function| &self.program.functions[function])
    }

    /// Whether it can leave something in an internal variable for its next call.
    pub fn keeps_state(&self) -> bool {
        self.placed
            .iter()
            .map(|&global| &self.program.globals[global])
            .any(|global| !global.shared && !global.constant)
    }
}

impl<'a> Machine<'a> {
    fn object_of_global(&self, global: usize) -> usize {
        match self.subject.homes[global] {
            Home::Shared(object) => object,
            Home::Own(position, _) => self.memory.shared + position,
            Home::Unreached => unreachable!("a run names only what it can get to"),
        }
    }

    pub(super) fn address_of(&self, global: usize) -> Scalar {
        if self.subject.program.globals[global].optional && self.input.lacks_optional_symbols {
            return Scalar::null();
        }
        self.memory.start_of(self.object_of_global(global))
    }

    /// The global that `pointer` points to the start of.
    pub(super) fn global_at(&self, pointer: &Scalar) -> Option<&'a Contents> {
        let object = self.memory.object_of(pointer)?;
        let global = self.subject.placed.iter().find(|&&global| self.object_of_global(global) == object)?;
        (self.memory.objects[object].address == pointer.address())
            .then(|| &self.subject.program.globals[*global].contents)
    }

    pub(super) fn place_globals(&mut self) {
        let Subject { program, placed, homes, unknown, palette, .. } = self.subject;
        for &global in placed {
            let Home::Own(_, identity) = homes[global] else { continue };
            let global = &program.globals[global];
            let variable = Storage::Global { constant: global.constant };
            let (storage, bytes) = match &global.contents {
                Contents::Function(_) | Contents::Block(_) => (Storage::Function, Ok(Arc::default())),
                Contents::Unavailable(reason) => (variable, Err(reason.clone())),
                _ => (variable, Err(Reason::unsupported("a global that only the target has"))),
            };
            self.memory.add(storage, global.size, global.align, bytes);
            if let (Some(object), Some(identity)) = (self.memory.objects.last_mut(), identity) {
                object.identity = identity;
            }
        }
        for &object in unknown.iter().filter(|&&object| palette.is_initialised(object, self.input)) {
            self.memory.objects[object].bytes =
                Err(Reason::unsupported("a global that only the source defines"));
        }
        for &number in placed {
            let (global, object) = (&program.globals[number], self.object_of_global(number));
            let Contents::Image { bytes, relocations } = &global.contents else { continue };
            if object < self.memory.shared && !global.constant && !self.input.globals_are_initial {
                continue;
            }
            let mut bytes = bytes.clone();
            for relocation in relocations {
                let base = self.address_of(relocation.global);
                let address = program.target.wrap(base.address().wrapping_add(relocation.offset));
                let place = &mut Arc::make_mut(&mut bytes)[relocation.at..][..program.target.pointer_bytes()];
                memory::encode(&Scalar::pointer(address, base.provenance), place, program.target);
            }
            self.memory.objects[object].size = global.size;
            self.memory.objects[object].bytes = Ok(bytes);
        }
    }
}
