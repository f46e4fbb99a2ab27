//! The library as another crate uses it.

mod common;

use arbitrary::{Arbitrary, Unstructured};
use common::*;
use irmut::inkwell::context::Context;
use irmut::inkwell::memory_buffer::MemoryBuffer;
use irmut::ir::{Module, Opcode};
use irmut::{
    ArbitraryModule, MutateError, Mutation, Mutator, NotApplicable, Outcome, Registry, SettingsError,
    Strategy,
};
use proptest::prelude::{ProptestConfig, prop, prop_assert, prop_assert_eq, proptest};

struct Custom(&'static str, fn(&Mutation<'_>) -> Outcome);

impl Strategy for Custom {
    fn name(&self) -> &'static str {
        self.0
    }

    fn summary(&self) -> &'static str {
        "for a test"
    }

    fn mutate(&self, mutation: &Mutation<'_>) -> Outcome {
        self.1(mutation)
    }
}

fn increment(mutation: &Mutation<'_>) -> Outcome {
    let add = mutation.pick_instruction(|instruction| instruction.opcode() == Opcode::Add)?;
    add.set_operand(1, add.ty().const_int(add.operand(1).as_int().unwrap() + 1));
    Ok(())
}

/// One good strategy, and one for each way of breaking the rules.
fn mixed_mutator() -> Mutator {
    let strategies = [
        Custom("increment", increment),
        Custom("invalid", |mutation| {
            mutation.pick_instruction(|i| i.opcode() == Opcode::Add).map(|add| add.set_operand(0, *add))
        }),
        Custom("idle", |_| Ok(())),
        Custom("panics", |mutation| increment(mutation).map(|()| panic!("on purpose"))),
        Custom("changes-and-refuses", |mutation| increment(mutation).and(Err(NotApplicable))),
    ];
    let mut registry = Registry::default();
    strategies.into_iter().for_each(|strategy| registry.register(strategy, 1).unwrap());
    Mutator::new(registry).unwrap()
}

#[test]
fn faulty_steps_are_undone_and_counted() {
    let mut mutator = mixed_mutator();
    let mutant = mutator.mutate(ADD.as_bytes(), 1, 10).unwrap();
    assert_eq!(mutant.module.to_text(), ADD.replace(", 1", ", 11"));
    assert_eq!(mutant.strategies, ["increment"; 10]);
    for (name, counts) in mutator.stats().strategies {
        let expected = if name == "increment" { (10, 0) } else { (0, counts.tried) };
        assert!(counts.tried > 0 && (counts.applied, counts.rejected) == expected, "{name}: {counts:?}");
    }
}

#[test]
fn an_inkwell_module_changes_in_place_and_sees_no_faulty_step() {
    let context = Context::create();
    let text = format!("{ADD}\0");
    let mut module = context
        .create_module_from_ir(MemoryBuffer::create_from_memory_range_copy(text.as_bytes(), "m"))
        .unwrap();
    let function = module.get_function("f").unwrap();
    mixed_mutator().mutate_in_place(&mut module, 1, 10).unwrap();
    assert!(module.print_to_string().to_string().contains("add i8 %x, 11"));
    assert_eq!(module.get_function("f"), Some(function));

    for seed in 0..100 {
        let before = module.print_to_string();
        assert_eq!(mutator().mutate_in_place(&mut module, seed, 1).unwrap().len(), 1);
        assert!(module.verify().is_ok() && module.print_to_string() != before);
    }
}

#[test]
fn the_registry_refuses_what_cannot_work() {
    let mut registry = irmut::registry();
    assert_eq!(
        registry.register(Custom("exact", increment), 1),
        Err(SettingsError::DuplicateStrategy("exact".into()))
    );
    assert_eq!(registry.register(Custom("a,b", increment), 1), Err(SettingsError::BadName("a,b".into())));
    assert_eq!(Mutator::new(Registry::default()).err(), Some(SettingsError::AllWeightsZero));
}

#[test]
fn a_long_chain_stays_small() {
    let mutant = mutator().mutate(b"", 5, 1500).unwrap();
    let size = mutant.module.instructions().count();
    assert!(mutant.strategies.len() == 1500 && size < 300, "{size} instructions");
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_bytes_make_a_valid_arbitrary_module(bytes: Vec<u8>) {
        let module = ArbitraryModule::arbitrary(&mut Unstructured::new(&bytes)).unwrap();
        prop_assert!(Module::parse(module.to_text()).is_ok());
        prop_assert_eq!(ArbitraryModule::arbitrary(&mut Unstructured::new(&bytes)).unwrap(), module);
    }

    #[test]
    fn corrupt_bitcode_is_an_error_or_a_valid_mutant(at: prop::sample::Index, byte: u8) {
        let mut bytes = std::fs::read(project("tests/data/people/llvm19.bc")).unwrap();
        *at.get_mut(&mut bytes) = byte;
        match mutator().mutate_bytes(&bytes, 0, 1) {
            Ok(mutant) => prop_assert!(Module::parse(mutant).is_ok()),
            Err(error) => prop_assert!(matches!(error, MutateError::Input(_)), "{error}"),
        }
    }
}

#[test]
fn the_widest_integers_get_constants_that_can_be_printed() {
    let only = irmut::Settings::parse("constant", "").unwrap();
    let mut mutator = Mutator::new(irmut::registry().configured(&only).unwrap()).unwrap();
    for seed in 0..20 {
        let mutant = mutator.mutate(ADD.replace("i8", "i65536").as_bytes(), seed, 1).unwrap();
        assert!(mutant.module.to_text().len() < 200);
    }
}
