//! Cutting a module down to a size in bytes. It uses no strategy, so it works with any registry.

use irmut_ir::{Instruction, Module, Opcode, Value};

use crate::{Mutation, Rng, Role};

/// About the size of an empty module's bitcode, which no cut reduces.
const FIXED_BYTES: usize = 1300;

/// Enough to go from the reader's limit to one small function.
const MAX_ROUNDS: usize = 32;

/// A round takes at most this share of the code, so that a poor estimate leaves something.
const MAX_PERCENT: usize = 60;

/// `module` as bitcode of at most `max_size` bytes, with as much of its code as that allows.
pub(crate) fn to_fit(mut module: Module, max_size: usize, rng: &Rng) -> Option<Vec<u8>> {
    let mut bytes = module.to_bitcode();
    for round in 0..MAX_ROUNDS {
        if bytes.len() <= max_size || max_size < FIXED_BYTES {
            break;
        }
        let excess = 100 * (bytes.len() - max_size) / (bytes.len() - FIXED_BYTES);
        match round {
            0 => module.strip(),
            _ => cut(&mut module, (excess + 2 * round).min(MAX_PERCENT), rng),
        }
        if is_valid_when_swept(&mut module) {
            bytes = module.to_bitcode();
        } else {
            module = Module::parse(&bytes).ok()?;
        }
    }
    (bytes.len() <= max_size).then_some(bytes)
}

fn is_valid_when_swept(module: &mut Module) -> bool {
    module.settle();
    module.verify().is_ok() && {
        module.sweep();
        module.verify().is_ok()
    }
}

/// Removes about `percent` of the code: whole functions if there are enough, so that the rest stay intact.
fn cut(module: &mut Module, percent: usize, rng: &Rng) {
    for global in module.globals() {
        if global.initializer().is_some() && global.is_plain() && rng.chance(percent as u32) {
            global.set_initializer(global.value_type().zero());
        }
    }
    let definitions = module.functions().iter().filter(|function| !function.is_declaration()).count();
    let share = definitions * percent / 100;
    if share > 0 {
        let first = rng.below(definitions - share + 1);
        return module.remove_bodies(first..first + share);
    }
    let mutation = Mutation::new(module, rng.bits());
    let mut victims: Vec<_> = mutation.instructions().collect();
    rng.shuffle(&mut victims);
    let wanted = (victims.len() * percent).div_ceil(100);
    victims.into_iter().filter(|&victim| remove(&mutation, victim)).take(wanted).for_each(drop);
}

/// Whether it could. A branch is removed by giving it a constant, which the sweep folds.
fn remove<'m>(mutation: &Mutation<'m>, victim: Instruction<'m>) -> bool {
    let opcode = victim.opcode();
    if matches!(opcode, Opcode::Br | Opcode::Switch) && victim.operand_count() > 1 {
        victim.set_operand(0, mutation.constant(victim.operand(0).ty()));
        return true;
    }
    if opcode.is_terminator() || opcode.is_pad() || !victim.block().has_free_end() {
        return false;
    }
    if victim.is_used() {
        let Some(stand_in) = stand_in(mutation, victim) else { return false };
        victim.replace_uses_with(stand_in);
    }
    mutation.module().erase(*victim);
    true
}

/// A pointer has none, so it stays until its users are gone.
fn stand_in<'m>(mutation: &Mutation<'m>, victim: Instruction<'m>) -> Option<Value<'m>> {
    let ty = victim.ty();
    let mut roles = Vec::new();
    for user in victim.users().into_iter().filter_map(Value::as_instruction) {
        let uses = user.operands().enumerate().filter(|&(_, operand)| operand == *victim);
        roles.extend(uses.map(|(index, _)| Role::of(user, index)));
    }
    // The operands of a phi need not dominate its users.
    let operands = victim.operands().filter(|_| victim.opcode() != Opcode::Phi);
    let constant = match ty.is_int() {
        true => Some(ty.const_int(1)),
        false => (ty.is_float() || ty.is_aggregate()).then(|| mutation.constant(ty)),
    };
    let fits = |&value: &Value<'m>| {
        value.ty() == ty
            && value != *victim
            && roles.iter().all(|&role| role == Role::Condition || role.accepts(value))
    };
    operands.chain(victim.function().parameters()).chain(constant).find(fits)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chain(name: &str, length: usize) -> String {
        let step = |i| format!("%value{} = mul i64 %value{i}, {}\n", i + 1, 1_000_003 * (i + 1));
        let body: String = (0..length).map(step).collect();
        format!("define i64 @{name}(i64 %value0) {{\n{body} ret i64 %value{length}\n}}\n")
    }

    fn diamonds(count: usize) -> String {
        let diamond = |i| {
            let next = i + 1;
            format!(
                "b{i}: br i1 %c, label %s{i}, label %b{next}\n s{i}: store i8 1, ptr %p\n br label %b{next}\n"
            )
        };
        format!(
            "define void @f(i1 %c, ptr %p) {{\n{} b{count}: ret void }}",
            (0..count).map(diamond).collect::<String>()
        )
    }

    fn shrunk(text: &str, max_size: usize, seed: u64) -> Module {
        let module = Module::parse(text).unwrap();
        assert!(module.to_bitcode().len() > max_size);
        let bytes = to_fit(module, max_size, &Rng::new(seed)).unwrap();
        assert!(bytes.len() <= max_size);
        Module::parse(bytes).unwrap()
    }

    #[test]
    fn every_shape_of_large_module_fits_and_keeps_code() {
        let many: String = (0..300).map(|index| chain(&format!("f{index}"), 8)).collect();
        let table = format!(
            "@t = constant [9000 x i8] c\"{}\"\n define i8 @f() {{ %v = load i8, ptr @t\n ret i8 %v }}",
            "irm".repeat(3000)
        );
        for (text, least) in [(chain("f", 3000), 30), (many, 30), (diamonds(900), 30), (table, 1)] {
            for seed in 0..5 {
                let left = shrunk(&text, 3000, seed).instructions().count();
                assert!(left >= least, "{left} instructions are left of {text:.60}");
            }
        }
    }

    #[test]
    fn names_go_before_any_code_does() {
        let text = chain("f", 100);
        let size = Module::parse(&text).unwrap().to_bitcode().len();
        assert_eq!(shrunk(&text, size - 1, 0).instructions().count(), 101);
    }

    #[test]
    fn nothing_fits_below_the_size_of_an_empty_module() {
        let empty = Module::parse("").unwrap().to_bitcode().len();
        assert!((FIXED_BYTES..FIXED_BYTES + 200).contains(&empty), "{empty}");
        for max_size in [0, 100, FIXED_BYTES, empty - 1] {
            assert_eq!(to_fit(Module::parse(chain("f", 9)).unwrap(), max_size, &Rng::new(0)), None);
        }
    }
}
