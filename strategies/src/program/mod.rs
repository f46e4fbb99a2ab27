//! Whole programs for back ends: chains of calls with their frames, and functions with more live values than registers.
//!
//! They are written as text, since their signatures and attributes are most of what matters. No statement can be undefined.

mod body;
mod calls;
mod control;
mod memory;

use irmut_ir::{Module, NO_TARGET, Pipeline, Target};
use irmut_mutation::{Growth, Mutation, NotApplicable, Outcome, Rng};

use self::body::{Body, Ty};
use crate::Edit;

pub const CALL_CHAIN: Edit = Edit::new(
    "call-chain",
    Growth::Grows,
    |mutation| add(mutation, &write(mutation, false)),
    "Adds functions that call each other, with many and wide arguments, tail calls, and variable or over-aligned frames",
);

pub const PRESSURE: Edit = Edit::new(
    "pressure",
    Growth::Grows,
    |mutation| add(mutation, &write(mutation, true)),
    "Adds a long function with loops, branches and calls, which has more live values than there are registers",
);

pub const OPTIMIZED_PROGRAM: Edit = Edit::new(
    "optimized-program",
    Growth::Grows,
    add_optimized,
    "Adds what the O2 pipeline makes of a chain of calls or of a long function, as a compiler's back end gets it",
);

/// What all functions of one program share.
struct Program<'a> {
    rng: &'a Rng,
    module: &'a Module,
    triple: String,
    /// The few types that most values have.
    types: Vec<Ty>,
    /// How often each kind of statement is drawn, beside 100 for arithmetic.
    weights: [u32; 8],
    /// The functions and declarations so far.
    text: String,
    names: usize,
    /// Whether the functions that are being written are called by an `invoke`, and so may be unwound.
    is_guarded: bool,
}

impl Program<'_> {
    fn some_type(&self) -> Ty {
        if self.rng.chance(85) { self.rng.choose(&self.types) } else { self.rng.weighted(&body::TYPES) }
    }

    /// A name that neither this program nor the module has.
    fn global_name(&mut self, stem: &str) -> String {
        loop {
            self.names += 1;
            let name = format!("{stem}{}", self.names);
            if self.module.function(&name).is_none() {
                return format!("@{name}");
            }
        }
    }
}

fn write(mutation: &Mutation<'_>, is_long: bool) -> Module {
    let (rng, module) = (mutation.rng(), mutation.module());
    let mut types = vec![rng.choose(&["i32", "i64", "i64"])];
    types.extend((0..rng.between(0, 3)).map(|_| rng.weighted(&body::TYPES)));
    // In the order of `Body::statement`.
    let usual = if is_long { [12, 5, 2, 4, 3, 14, 1, 8] } else { [20, 10, 4, 120, 90, 20, 14, 10] };
    let weights = usual.map(|weight| weight * rng.choose(&[0, 1, 1, 2]));
    let mut program = Program {
        rng,
        module,
        triple: module.triple(),
        types,
        weights,
        text: String::new(),
        names: 0,
        is_guarded: false,
    };
    let (values, statements) = if is_long {
        (rng.between(12, 36), rng.between(12, 50))
    } else {
        (rng.between(1, 4), rng.between(0, 3))
    };
    let entry = Body::entry(&mut program, values, statements, !is_long);
    Module::parse(entry + &program.text).unwrap_or_else(|error| panic!("the program is invalid: {error}"))
}

fn add(mutation: &Mutation<'_>, program: &Module) -> Outcome {
    mutation.module().import_function(&program.to_bitcode(), 0).map(drop).ok_or(NotApplicable)
}

fn add_optimized(mutation: &Mutation<'_>) -> Outcome {
    let triple = mutation.module().triple();
    let target =
        Target::forced(if triple.is_empty() { NO_TARGET } else { &triple }).map_err(|_| NotApplicable)?;
    let plain = write(mutation, mutation.rng().chance(65)).to_bitcode();
    // A GPU keeps its stack in another address space. A module with no target only takes a program with none.
    let mut program =
        Module::parse_for(&plain, (!triple.is_empty()).then_some(&target)).map_err(|_| NotApplicable)?;
    let mut pipeline = Pipeline::new("default<O2>", &target, &[], ["", ""]).map_err(|_| NotApplicable)?;
    pipeline.run(&mut program, |_, _, _| ()).map_err(|_| NotApplicable)?;
    add(mutation, &program)
}

#[cfg(test)]
mod tests {
    use irmut_ir::{Code, CodeGenerator, Codegen};

    use super::*;
    use crate::testkit::*;

    const X86: &str = "target triple = \"x86_64-unknown-linux-gnu\"";

    #[test]
    fn call_chains_have_each_way_of_passing_and_each_kind_of_frame() {
        let seen = [
            "preserve_allcc",
            "musttail call tailcc",
            "byval(",
            "sret(",
            "signext",
            ", ...)",
            "align 64",
            "llvm.stacksave",
            "llvm.lifetime.end",
            "\"frame-pointer\"",
            "\"probe-stack\"",
            "sspstrong",
            "cmpxchg",
            "@_longjmp",
            "x86_fp80",
            "indirectbr",
            "va_arg",
            "catch ptr null",
            "resume {",
        ];
        assert_sweep_sees(&CALL_CHAIN, X86, 1500, &seen);
        assert_sweep_sees(&OPTIMIZED_PROGRAM, X86, 10, &["local_unnamed_addr"]);
    }

    #[test]
    fn programs_are_valid_for_any_target() {
        for triple in ["", "aarch64", "i686", "riscv64", "thumbv7m", "s390x", "powerpc64le"] {
            for strategy in [&CALL_CHAIN, &PRESSURE] {
                assert_eq!(mutants(strategy, &format!("target triple = \"{triple}\""), 40).len(), 40);
            }
        }
    }

    #[test]
    fn most_long_functions_spill() {
        let target = Target::forced("x86_64-unknown-linux-gnu").unwrap();
        let mut generator = CodeGenerator::new(&Codegen::default(), &target).unwrap();
        let spills = |mutant: &&String| {
            let mut module = Module::parse_for(mutant.as_bytes(), Some(&target)).unwrap();
            let code = String::from_utf8(generator.emit(&mut module, Code::Assembly).unwrap()).unwrap();
            // Only a spill or a stack slot is addressed so.
            code.contains("(%rsp)") || code.contains("(%rbp)")
        };
        let mut mutants = mutants(&PRESSURE, X86, 60);
        mutants.retain(|mutant| !mutant.contains("alloca") && !mutant.contains("cc "));
        assert!(mutants.len() >= 10 && 2 * mutants.iter().filter(spills).count() > mutants.len());
    }
}
