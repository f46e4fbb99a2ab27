//! Finding memory that new code may safely touch.

use irmut_ir::{Builder, Instruction, Opcode, Slot, Type, Value, ValueKind};

use crate::Site;

/// The bytes that a pointer parameter is taken to point to.
const PARAMETER_BYTES: u64 = 32;

/// A pointer to memory that is initialised and writable.
#[derive(Clone, Copy, Debug)]
pub struct Place<'m> {
    /// The pointer.
    pub pointer: Value<'m>,
    /// The bytes from there on.
    pub bytes: u64,
    /// The alignment that it is known to have.
    pub alignment: u32,
}

impl<'m> Place<'m> {
    /// Loads from it, claiming no more alignment than it has.
    pub fn load(self, builder: Builder<'m>, ty: Type<'m>) -> Instruction<'m> {
        self.aligned(builder.load(ty, self.pointer))
    }

    /// Stores to it, claiming no more alignment than it has.
    pub fn store(self, builder: Builder<'m>, value: Value<'m>) -> Instruction<'m> {
        self.aligned(builder.store(value, self.pointer))
    }

    fn aligned(self, access: Instruction<'m>) -> Instruction<'m> {
        access.set_alignment(access.alignment().min(self.alignment));
        access
    }

    /// The place at `pointer`, which is `offset` bytes further on, or any multiple of `offset` up to `reach`.
    pub fn moved(self, pointer: Value<'m>, offset: u64, reach: u64) -> Self {
        let alignment = 1 << (offset | u64::from(self.alignment)).trailing_zeros();
        Self { pointer, bytes: self.bytes.saturating_sub(reach), alignment }
    }
}

impl<'m> Site<'_, 'm> {
    /// Room for at least `bytes`, mostly in memory that the function already uses.
    pub fn place(&self, bytes: u64) -> Place<'m> {
        self.place_apart(bytes, &[])
    }

    /// As [`Self::place`], but not in one of the objects `taken`, since many copies must not overlap.
    pub fn place_apart(&self, bytes: u64, taken: &[Value<'m>]) -> Place<'m> {
        let is_inner = |pointer: Value<'m>| {
            pointer.as_instruction().is_some_and(|i| i.opcode() == Opcode::GetElementPtr)
        };
        let is_apart = |pointer| !taken.contains(&pointer) && (taken.is_empty() || !is_inner(pointer));
        let globals = self.module().globals().into_iter().take(16).map(|global| *global);
        let known =
            self.values().into_iter().chain(globals).filter_map(|pointer| self.known_place(pointer, 0));
        if let Some(place) = self
            .rng()
            .pick(known.filter(|place| place.bytes >= bytes && is_apart(place.pointer)))
            .ok()
            .filter(|_| self.rng().chance(85))
        {
            return place;
        }
        if bytes <= PARAMETER_BYTES
            && self.rng().chance(65)
            && let Some(pointer) = self.parameter(self.module().pointer_type())
        {
            return Place { pointer, bytes: PARAMETER_BYTES, alignment: 8 };
        }
        let bits = self.rng().choose(&[8, 16, 32, 32, 64]);
        let length = (bytes * self.rng().choose(&[1, 2, 4])).div_ceil(u64::from(bits) / 8).max(1);
        let ty = self.module().int_type(bits).array(length);
        if self.rng().chance(50) { self.new_local(ty) } else { self.new_global(ty) }
    }

    /// A new global variable of `ty`, which needs a fixed size.
    pub fn new_global(&self, ty: Type<'m>) -> Place<'m> {
        let initial = if has_packed_lanes(ty) { ty.zero() } else { self.mutation.constant(ty) };
        let global = self.module().add_global("g", initial);
        Place {
            pointer: *global,
            bytes: self.module().size_of(ty).unwrap_or(0),
            alignment: self.module().align_of(ty) as u32,
        }
    }

    /// A new, initialised stack slot of `ty`, which needs a fixed size. Where the stack has an
    /// address space of its own it is a global instead.
    pub fn new_local(&self, ty: Type<'m>) -> Place<'m> {
        let entry = self.function().blocks().next().and_then(|entry| entry.insertion_points().next());
        let Some(entry) = entry.filter(|_| {
            !self.module().triple().starts_with("amdgcn") && !self.module().data_layout().contains('A')
        }) else {
            return self.new_global(ty);
        };
        let builder = self.module().before(entry);
        let slot = builder.alloca(ty);
        let bytes = self.module().size_of(ty).unwrap_or(0);
        if ty.is_aggregate() && self.rng().chance(70) {
            let int = |bits, number| self.module().int_type(bits).const_int(number);
            let arguments =
                [*slot, int(8, self.rng().choose(&[0, 0, 1, -1])), int(64, bytes.into()), int(1, 0)];
            builder.intrinsic("llvm.memset", self.module().void_type(), &arguments);
        } else {
            builder.store(self.mutation.constant(ty), *slot);
        }
        self.offer(*slot);
        Place { pointer: *slot, bytes, alignment: slot.alignment() }
    }

    /// What is known of the memory behind `pointer`, if it is safe to touch.
    pub fn place_at(&self, pointer: Value<'m>) -> Option<Place<'m>> {
        self.known_place(pointer, 0)
    }

    fn known_place(&self, pointer: Value<'m>, depth: u32) -> Option<Place<'m>> {
        let module = self.module();
        if pointer.ty() != module.pointer_type() || pointer.is_swift_error() || depth > 4 {
            return None;
        }
        let place = |bytes, alignment| Some(Place { pointer, bytes, alignment });
        if pointer.kind() == ValueKind::Argument {
            let index = self.function().parameters().position(|parameter| parameter == pointer);
            let attributes = index
                .map(|index| self.function().attributes(Slot::Parameter(index)).list())
                .unwrap_or_default();
            let restricted = attributes
                .iter()
                .any(|a| a.ty().is_some() || matches!(a.name(), "readonly" | "readnone" | "writeonly"));
            return if restricted { None } else { place(PARAMETER_BYTES, 8) };
        }
        if let Some(global) = pointer.as_global() {
            let ty = global.value_type();
            let plain = !global.is_read_only() && global.is_plain();
            return plain.then(|| {
                place(module.size_of(ty)?, global.alignment().unwrap_or(module.align_of(ty) as u32))
            })?;
        }
        let instruction = pointer.as_instruction()?;
        match instruction.opcode() {
            Opcode::Alloca if instruction.operand(0).as_int() == Some(1) => {
                let scoped = |user: &Value<'m>| {
                    user.as_instruction().and_then(Instruction::intrinsic) == Some("llvm.lifetime.start")
                };
                (!pointer.users().iter().any(scoped))
                    .then(|| place(module.size_of(instruction.element_type())?, instruction.alignment()))?
            }
            Opcode::GetElementPtr if instruction.operand_count() == 2 => {
                let steps = u64::try_from(instruction.operand(1).as_int()?).ok()?;
                let offset = steps.checked_mul(module.size_of(instruction.element_type())?)?;
                Some(self.known_place(instruction.operand(0), depth + 1)?.moved(pointer, offset, offset))
            }
            _ => None,
        }
    }
}

/// Lanes that are no whole bytes, whose layout in an initialiser the oracle leaves undecided.
fn has_packed_lanes(ty: Type<'_>) -> bool {
    match ty.is_aggregate() {
        true => (0..ty.member_count().min(4)).any(|index| has_packed_lanes(ty.member(index))),
        false => ty.is_vector() && ty.int_width().is_some_and(|bits| !bits.is_multiple_of(8)),
    }
}
