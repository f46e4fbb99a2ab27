//! The operations of a recipe: instructions, intrinsics, library calls and a few shorthands.

use irmut_ir::{Flags, FloatKind, Instruction, Opcode, Predicate, Type, Value};
use irmut_mutation::Rng;

use super::build::Build;

const INT_PREDICATES: [&str; 10] = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
const FLOAT_PREDICATES: [&str; 16] = [
    "ffalse", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "fugt", "fuge", "fult", "fule",
    "une", "ftrue",
];

/// A mask from two vectors of `from` lanes to `to` lanes, mostly of a shape that folds look for.
fn shuffle_mask(rng: &Rng, from: u32, to: u32) -> Vec<Option<u32>> {
    let (shape, offset) = (rng.between(0, 11), rng.between(0, from - 1));
    let source = |lane: u32| match shape {
        0 => lane,
        1 => from - 1 - lane % from,
        2 => 0,
        3 => offset,
        4 | 5 => lane % from + from * rng.between(0, 1),
        6 => lane / 2 + lane % 2 * from,
        7 => lane * 2 + offset % 2,
        8 => lane + offset,
        9 => rng.between(0, from - 1),
        _ => rng.between(0, 2 * from - 1),
    };
    let percent_poison = rng.choose(&[0, 0, 0, 25]);
    (0..to).map(|lane| (!rng.chance(percent_poison)).then(|| source(lane) % (2 * from))).collect()
}

fn predicate(name: &str) -> Option<Predicate> {
    let named =
        INT_PREDICATES.iter().zip(Predicate::INT).chain(FLOAT_PREDICATES.iter().zip(Predicate::FLOAT));
    named.into_iter().find(|pair| *pair.0 == name).map(|pair| pair.1)
}

impl<'m> Build<'_, '_, 'm> {
    pub fn operation(&self, name: &str, operands: &[Value<'m>], stated: Option<Type<'m>>) -> Value<'m> {
        if matches!(name, "zext" | "sext") && operands[0].ty() == stated.unwrap_or(self.main) {
            return operands[0];
        }
        let instruction = self.instruction(name, operands, stated);
        if instruction.opcode() == Opcode::GetElementPtr {
            instruction.set_flags(self.site.rng().choose(&[
                Flags::empty(),
                Flags::INBOUNDS,
                Flags::INBOUNDS | Flags::NUW,
                Flags::NUW,
                Flags::NUSW,
            ]));
            return *instruction;
        }
        self.policy.apply(self.site.rng(), instruction)
    }

    fn instruction(&self, name: &str, v: &[Value<'m>], stated: Option<Type<'m>>) -> Instruction<'m> {
        use Opcode::*;
        let (builder, rng) = (self.site.builder(), self.site.rng());
        let result = stated.or(v.first().map(|first| first.ty())).unwrap_or(self.main);
        // Passes put operands in an order of their own, but only some of the time.
        let swap = v.len() == 2 && !v[1].is_constant() && rng.chance(30);
        if let Some(predicate) = predicate(name) {
            return if swap {
                builder.compare(predicate.swapped(), v[1], v[0])
            } else {
                builder.compare(predicate, v[0], v[1])
            };
        }
        if let Some(function) = name.strip_prefix('@') {
            return self.library_call(function, result, v);
        }
        match (Opcode::from_name(name), name) {
            (Some(opcode @ (Add | Mul | And | Or | Xor | FAdd | FMul)), _) if swap => {
                builder.binary(opcode, v[1], v[0])
            }
            (Some(opcode), _) if opcode.is_binary() => builder.binary(opcode, v[0], v[1]),
            (Some(opcode), "ptrtoaddr") => builder.cast(opcode, v[0], self.address_type(v[0])),
            (Some(opcode), _) if opcode.is_cast() => builder.cast(opcode, v[0], stated.unwrap_or(self.main)),
            (Some(FNeg), _) => builder.fneg(v[0]),
            (Some(Freeze), _) => builder.freeze(v[0]),
            (Some(Select), _) => builder.select(v[0], v[1], v[2]),
            (Some(Load), _) => unaligned(builder.load(stated.unwrap_or(self.main), v[0])),
            (Some(Store), _) => unaligned(builder.store(v[0], v[1])),
            (_, "cmp") => builder.compare(
                rng.choose(if v[0].ty().is_float() { &Predicate::FLOAT } else { &Predicate::INT }),
                v[0],
                v[1],
            ),
            (_, "op") => {
                let choices = if v[0].ty().is_int() {
                    &[Add, Sub, Mul, And, Or, Xor][..]
                } else {
                    &[FAdd, FSub, FMul, FDiv]
                };
                builder.binary(rng.choose(choices), v[0], v[1])
            }
            (_, "not") => builder.binary(Xor, v[0], result.const_int(-1)),
            (_, "neg") => builder.binary(Sub, result.zero(), v[0]),
            (_, "land") => builder.select(v[0], v[1], result.zero()),
            (_, "lor") => builder.select(v[0], result.const_int(1), v[1]),
            (_, "extract") => builder.extract_element(v[0], v[1]),
            (_, "insert") => builder.insert_element(v[0], v[1], v[2]),
            (_, "first") => builder.extract_value(v[0], &[0]),
            (_, "second") => builder.extract_value(v[0], &[1]),
            (_, "withfirst") => builder.insert_value(v[0], v[1], &[0]),
            (_, "withsecond") => builder.insert_value(v[0], v[1], &[1]),
            (_, "gep") => builder.gep(stated.unwrap_or(self.site.module().int_type(8)), v[0], &v[1..]),
            (_, "splat") => {
                let ty = self.main.with_scalar(v[0].ty());
                let first = builder.insert_element(ty.poison(), v[0], self.site.module().int_type(64).zero());
                builder.shuffle(*first, ty.poison(), &vec![Some(0); ty.lanes().unwrap_or(1) as usize])
            }
            (_, "ptrmask") => builder.intrinsic(
                "llvm.ptrmask",
                result,
                &[v[0], self.site.convert(v[1], self.address_type(v[0]))],
            ),
            (_, "shuffle") => self.shuffle(v, result),
            (_, "abs" | "ctlz" | "cttz") if v.len() == 1 => builder.intrinsic(
                &format!("llvm.{name}"),
                result,
                &[v[0], self.site.module().int_type(1).const_int(rng.chance(35).into())],
            ),
            _ => match name.strip_prefix("assume.") {
                Some(tag) => builder.assume_bundle(tag, v),
                None => builder.intrinsic(&format!("llvm.{name}"), result, v),
            },
        }
    }

    /// The integer that is as wide as `pointer`, which some operations insist on.
    fn address_type(&self, pointer: Value<'m>) -> Type<'m> {
        let bytes = self.site.module().size_of(pointer.ty().scalar()).unwrap_or(8);
        pointer.ty().with_int_width(8 * bytes as u32)
    }

    fn shuffle(&self, v: &[Value<'m>], result: Type<'m>) -> Instruction<'m> {
        let rng = self.site.rng();
        let (from, to) = (v[0].ty().lanes().unwrap_or(1), result.lanes().unwrap_or(1));
        let new_mask = || shuffle_mask(rng, from, to);
        let mut mask = if rng.chance(65) { self.masks.get_or((from, to), new_mask) } else { new_mask() };
        if v.len() == 1 {
            mask.iter_mut().flatten().for_each(|lane| *lane %= from);
        }
        self.site.builder().shuffle(v[0], v.get(1).copied().unwrap_or(v[0].ty().poison()), &mask)
    }

    fn library_call(&self, stem: &str, result: Type<'m>, arguments: &[Value<'m>]) -> Instruction<'m> {
        let module = self.site.module();
        let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let suffix = match parameters.iter().find_map(|ty| ty.float_kind()) {
            Some(FloatKind::Float) => "f",
            _ => "",
        };
        let (name, signature) = (format!("{stem}{suffix}"), result.function(&parameters, false));
        let known = module
            .function(&name)
            .filter(|known| known.signature() == signature && known.has_plain_convention());
        let call = self
            .site
            .builder()
            .call(known.unwrap_or_else(|| module.add_function(&name, signature)), arguments);
        if result.is_float() && parameters.iter().all(|ty| !ty.is_pointer()) && self.site.rng().chance(50) {
            // As under -fno-math-errno, which most folds of these functions need.
            call.attributes(irmut_ir::Slot::Function).add("memory", 0);
        }
        call
    }
}

fn unaligned(access: Instruction<'_>) -> Instruction<'_> {
    access.set_alignment(1);
    access
}
