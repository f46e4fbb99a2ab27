//! What a front end emits, as far as some of its modules show it.

use std::collections::HashSet;

use irmut_ir::{
    Attributes, Flags, FloatKind, Instruction, Module, Opcode, Ordering, Slot, Type, TypeKind, ValueKind,
};

/// A type, operation, flag or attribute.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Word {
    /// With its lanes and whether they are scalable, if it is a vector.
    Number(Lane, Option<(u32, bool)>),
    Array,
    Struct,
    Instruction(Opcode),
    Intrinsic(&'static str),
    Flag(Flags),
    Volatile,
    Atomic,
    Attribute(String),
    Convention(u32),
    /// An integer that is a constant expression, as the address of a global is.
    ComputedInteger,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Lane {
    Int(u32),
    Float(FloatKind),
    /// In this address space.
    Pointer(u32),
}

/// The types, instructions, intrinsics, flags and attributes of some modules.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Repertoire(HashSet<Word>);

fn of_type(ty: Type<'_>, take: &mut dyn FnMut(Word)) {
    let lane = match ty.scalar().kind() {
        TypeKind::Int(bits) => Lane::Int(bits),
        TypeKind::Float(kind) => Lane::Float(kind),
        TypeKind::Pointer { address_space } => Lane::Pointer(address_space),
        TypeKind::Array { element, .. } => {
            take(Word::Array);
            return of_type(element, take);
        }
        TypeKind::Struct => {
            take(Word::Struct);
            return (0..ty.member_count()).for_each(|index| of_type(ty.member(index), take));
        }
        _ => return,
    };
    take(Word::Number(lane, ty.lanes().map(|lanes| (lanes, ty.is_scalable()))));
}

fn of_attributes<'m>(count: usize, at: impl Fn(Slot) -> Attributes<'m>, take: &mut dyn FnMut(Word)) {
    let slots = [Slot::Function, Slot::Return].into_iter().chain((0..count).map(Slot::Parameter));
    slots
        .flat_map(|slot| at(slot).list())
        .for_each(|attribute| take(Word::Attribute(attribute.name().to_owned())));
}

fn of_instruction(instruction: Instruction<'_>, take: &mut dyn FnMut(Word)) {
    let opcode = instruction.opcode();
    take(instruction.intrinsic().map_or(Word::Instruction(opcode), Word::Intrinsic));
    instruction.flags().iter().for_each(|flag| take(Word::Flag(flag)));
    instruction.operands().chain([*instruction]).for_each(|value| of_type(value.ty(), take));
    if instruction.operands().any(|it| it.kind() == ValueKind::ConstantExpression && it.ty().is_int()) {
        take(Word::ComputedInteger);
    }
    match opcode {
        Opcode::Alloca | Opcode::GetElementPtr => of_type(instruction.element_type(), take),
        Opcode::Load | Opcode::Store => {
            instruction.is_volatile().then(|| take(Word::Volatile));
            (instruction.ordering() != Ordering::NotAtomic).then(|| take(Word::Atomic));
        }
        _ if opcode.is_call() => {
            of_attributes(instruction.argument_count(), |slot| instruction.attributes(slot), take)
        }
        _ => {}
    }
}

fn words(module: &Module, take: &mut dyn FnMut(Word)) {
    module.globals().into_iter().for_each(|global| of_type(global.value_type(), take));
    for function in module.functions().into_iter().filter(|function| function.intrinsic().is_none()) {
        take(Word::Convention(function.calling_convention()));
        function
            .parameters()
            .map(|it| it.ty())
            .chain([function.return_type()])
            .for_each(|ty| of_type(ty, take));
        of_attributes(function.parameters().count(), |slot| function.attributes(slot), take);
        function.instructions().for_each(|instruction| of_instruction(instruction, take));
    }
}

impl Repertoire {
    /// Adds all that a module has.
    pub fn add(&mut self, module: &Module) {
        words(module, &mut |word| _ = self.0.insert(word));
    }

    /// Whether a module has anything else.
    pub fn lacks_part_of(&self, module: &Module) -> bool {
        let mut lacks = false;
        words(module, &mut |word| lacks = lacks || !self.0.contains(&word));
        lacks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_novelty_is_seen() {
        let seed = "define i32 @f(i32 noundef %x, ptr %p) { %y = add nsw i32 %x, 1\n store i32 %y, ptr %p\n ret i32 %y }";
        let mut repertoire = Repertoire::default();
        repertoire.add(&Module::parse(seed).unwrap());
        let lacks = |old, new| repertoire.lacks_part_of(&Module::parse(seed.replace(old, new)).unwrap());
        assert!(!lacks("nsw i32 %x, 1", "i32 7, %x") && !lacks("noundef", ""));
        for (old, new) in [
            ("i32", "i33"),
            ("add", "mul"),
            ("nsw", "nuw"),
            (", 1", ", ptrtoint (ptr @f to i32)"),
            ("noundef", "signext"),
            ("store", "store volatile"),
        ] {
            assert!(lacks(old, new), "{new}");
        }
    }
}
