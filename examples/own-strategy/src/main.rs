//! A libFuzzer program that fuzzes LLVM with irmut's strategies and one of its own. Plain
//! `cargo run --release` builds it, since its coverage needs no instrumentation.

#![no_main]

use irmut::{Mutation, Outcome, Registry, Role, Strategy};

struct FreezeOperand;

impl Strategy for FreezeOperand {
    fn name(&self) -> &'static str {
        "freeze-operand"
    }

    fn summary(&self) -> &'static str {
        "Freezes an operand"
    }

    fn mutate(&self, mutation: &Mutation<'_>) -> Outcome {
        let operands = mutation.free_operands().filter(|&(user, index)| Role::of(user, index) == Role::Plain);
        let (user, index) = mutation.rng().pick(operands)?;
        let frozen = mutation.site_of_operand(user, index).builder().freeze(user.operand(index));
        mutation.set_operand(user, index, *frozen);
        Ok(())
    }
}

fn registry() -> Registry {
    let mut registry = irmut::registry();
    registry.register(FreezeOperand, 40).expect("the name is free");
    registry
}

irmut_libfuzzer::ir_fuzz_target!(registry());
