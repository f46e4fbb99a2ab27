//! The strategies that add one recipe of a vocabulary table and use its result.

use irmut_mutation::Growth::Grows;
use irmut_mutation::{Mutation, Outcome};

use crate::Edit;
use crate::recipe::{self, Table};

/// Adds a recipe of `table` at some site.
fn add(mutation: &Mutation<'_>, table: &Table) -> Outcome {
    let site = mutation.site();
    site.sink(table.build(&site));
    Ok(())
}

pub const INSERT: Edit =
    Edit::new("insert", Grows, |mutation| add(mutation, &recipe::INSTRUCTIONS), "Adds an instruction");
pub const INTRINSIC: Edit = Edit::new(
    "intrinsic",
    Grows,
    |mutation| add(mutation, &recipe::INTRINSICS),
    "Adds a call of a target-independent intrinsic",
);
pub const INTEGER_IDIOM: Edit = Edit::new(
    "integer-idiom",
    Grows,
    |mutation| add(mutation, &recipe::INTEGER_IDIOMS),
    "Adds a clamp, rotate, saturation or other integer pattern, with random holes",
);
pub const COMPARE_IDIOM: Edit = Edit::new(
    "compare-idiom",
    Grows,
    |mutation| add(mutation, &recipe::COMPARE_IDIOMS),
    "Adds a range check, bit test or other pattern of comparisons",
);
pub const FLOAT_IDIOM: Edit = Edit::new(
    "float-idiom",
    Grows,
    |mutation| add(mutation, &recipe::FLOAT_IDIOMS),
    "Adds a floating-point pattern: signs, classes, minima, powers",
);
pub const VECTOR_IDIOM: Edit = Edit::new(
    "vector-idiom",
    Grows,
    |mutation| add(mutation, &recipe::VECTOR_IDIOMS),
    "Adds a pattern of shuffles, lanes, reductions or masked accesses",
);
pub const POINTER_IDIOM: Edit = Edit::new(
    "pointer-idiom",
    Grows,
    |mutation| add(mutation, &recipe::POINTER_IDIOMS),
    "Adds address arithmetic or a small group of memory accesses",
);
pub const LIBRARY_CALL: Edit = Edit::new(
    "library-call",
    Grows,
    |mutation| add(mutation, &recipe::LIBRARY_CALLS),
    "Adds a call of a C library function that LLVM folds",
);
pub const MACHINE_IDIOM: Edit = Edit::new(
    "machine-idiom",
    Grows,
    |mutation| add(mutation, &recipe::MACHINE_IDIOMS),
    "Adds an average, widening, packing or other pattern that back ends match or expand",
);
pub const ASSUME: Edit =
    Edit::new("assume", Grows, assume, "Adds an llvm.assume, and code that could profit from it");

/// Builds only on parameters, since what is assumed of a computed value may never hold.
fn assume(mutation: &Mutation<'_>) -> Outcome {
    let site = mutation.site();
    site.sink(recipe::ASSUMPTIONS.build_on_input(&site));
    Ok(())
}

#[cfg(test)]
mod tests {
    use irmut_ir::Module;

    use super::*;
    use crate::testkit::*;

    const IDENTITY: &str = "define i8 @f(i8 %x) { ret i8 %x }";

    #[test]
    fn insert_puts_its_instruction_between_a_value_and_its_user() {
        let wanted = "define i8 @f(i8 %x) {\n  %1 = xor i8 %x, -1\n  ret i8 %1\n}\n";
        assert!(mutants(&INSERT, IDENTITY, 2000).iter().any(|mutant| mutant == wanted));
    }

    #[test]
    fn insert_reaches_every_kind_of_instruction_from_nothing() {
        let opcodes = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem fneg icmp fcmp select freeze \
            trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp bitcast extractelement insertelement shufflevector";
        let opcodes: Vec<_> = opcodes.split_whitespace().map(|opcode| format!("= {opcode} ")).collect();
        let types = ["i33", "half", "bfloat", "fp128", "<vscale x", "poison>"];
        assert_sweep_sees(
            &INSERT,
            "",
            4000,
            &opcodes.iter().map(String::as_str).chain(types).collect::<Vec<_>>(),
        );
    }

    #[test]
    fn each_table_brings_its_own() {
        assert_sweep_sees(
            &INTRINSIC,
            IDENTITY,
            1000,
            &["llvm.smax", "llvm.fshl", "with.overflow", "llvm.fma", "vector.reduce"],
        );
        assert_sweep_sees(&INTEGER_IDIOM, IDENTITY, 300, &["llvm.abs", "select", "lshr"]);
        assert_sweep_sees(&COMPARE_IDIOM, IDENTITY, 300, &["icmp ult", "and i1", "i1 true"]);
        assert_sweep_sees(&FLOAT_IDIOM, IDENTITY, 300, &["llvm.is.fpclass", "llvm.copysign", "fcmp"]);
        assert_sweep_sees(&VECTOR_IDIOM, "", 600, &["shufflevector", "llvm.masked.", "llvm.vector.reverse"]);
        assert_sweep_sees(&POINTER_IDIOM, "", 600, &["getelementptr", "ptrtoint", "inttoptr", "llvm.memcpy"]);
        assert_sweep_sees(&LIBRARY_CALL, "", 600, &["@powf(", "@strlen(", "@malloc("]);
        assert_sweep_sees(&ASSUME, "", 300, &["llvm.assume(i1 %", "\"align\"("]);
    }

    #[test]
    fn every_new_value_is_used() {
        for mutant in
            [INSERT, INTRINSIC, COMPARE_IDIOM].iter().flat_map(|strategy| mutants(strategy, IDENTITY, 300))
        {
            let module = Module::parse(&mutant).unwrap();
            assert!(
                module.instructions().all(|instruction| instruction.ty().is_void() || instruction.is_used()),
                "{mutant}"
            );
        }
    }

    #[test]
    fn new_globals_are_plain_pointers_whatever_the_layout_prefers() {
        let made = mutants(&LIBRARY_CALL, "target datalayout = \"G1\"", 200);
        assert!(made.iter().any(|mutant| mutant.contains("@s = constant")));
        assert!(!made.iter().any(|mutant| mutant.contains("addrspace")));
    }

    #[test]
    fn refuses_to_build_in_naked_or_strict_functions() {
        for attribute in ["naked", "strictfp"] {
            let input = format!("define void @g(i8 %x) {attribute} {{ unreachable }}");
            assert!(
                mutants(&INSERT, &input, 50)
                    .iter()
                    .all(|mutant| mutant.contains("@g(i8 %x) #0 {\n  unreachable\n}"))
            );
        }
    }
}
