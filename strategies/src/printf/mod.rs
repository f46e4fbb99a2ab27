//! Adds a printf, sprintf, snprintf or puts call, or edits a format together with its arguments.

mod add;
mod edit;
mod item;

use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

pub const PRINTF: Edit = Edit::new(
    "printf",
    Growth::Grows,
    mutate,
    "Adds a printf, sprintf, snprintf or puts call, or edits a format together with its arguments",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    if mutation.rng().chance(60) {
        edit::edit_call(mutation).or_else(|_| add::add_call(mutation))
    } else {
        add::add_call(mutation).or_else(|_| edit::edit_call(mutation))
    }
}

#[cfg(test)]
mod tests {
    use irmut_ir::Module;
    use irmut_mutation::Strategy;

    use super::*;
    use crate::Transform;
    use crate::testkit::*;
    use crate::transforms::printf::FormatCall;

    const VALUES: &str = "i8 %a, i64 %b, float %c, <4 x float> %d";

    fn printing(format: &str, arguments: &str) -> String {
        let call = function(VALUES, &format!("call i32 (ptr, ...) @printf(ptr @format{arguments})"));
        let size = format.len() + 1;
        format!(
            "@format = private constant [{size} x i8] c\"{format}\\00\"\ndeclare i32 @printf(ptr, ...)\n{call}"
        )
    }

    #[test]
    fn prints_a_live_value() {
        assert_can_make(
            &PRINTF,
            "define void @f(float %x) { ret void }",
            r#"@str = private unnamed_addr constant [3 x i8] c"%g\00"
            define void @f(float %x) {
              %1 = fpext float %x to double
              %2 = call i32 (ptr, ...) @printf(ptr @str, double %1)
              ret void
            }
            declare i32 @printf(ptr, ...)"#,
        );
    }

    #[test]
    fn a_sweep_adds_every_function_and_the_formats_that_llvm_folds() {
        let fragments = [
            "@printf(ptr @str",
            "@sprintf(ptr @",
            "@snprintf(ptr @",
            "@puts(ptr @str",
            "@snprintf(ptr null, i64 0",
            r#"c"%s\0A\00""#,
            r#"c"%c\00""#,
            r#"c"%s\00""#,
            "[1 x i8] zeroinitializer",
            "%%",
            "%*",
            ".*",
            "hhd",
            "llu",
            "%#",
            "%-",
            "%f",
            "%E",
            "%g",
            "%a",
            "sext i8 %a",
            "zext i8 %a",
            "fpext float %c",
            "extractelement",
        ];
        assert_sweep_sees(&PRINTF, &function(VALUES, ""), 2000, &fragments);
    }

    #[test]
    fn a_sweep_removes_swaps_respells_and_inserts() {
        let fragments =
            [r#"c"%ld\00""#, r#"c"%c\00""#, r#"c"%c%ld\00""#, "i32 65, i64 %b)", r#"c"%x%c\00""#, "%ld%c%"];
        assert_sweep_sees(&PRINTF, &printing("%ld%c", ", i64 %b, i32 65"), 2000, &fragments);
    }

    #[test]
    fn opencl_prints_whole_vectors_and_has_only_printf() {
        let input = format!("target triple = \"spir64\"\n{}", function(VALUES, ""));
        assert_sweep_sees(
            &PRINTF,
            &input,
            200,
            &["v4hlf", "<4 x float> %d)", "float %c)", "ptr addrspace(2) @str"],
        );
        assert!(mutants(&PRINTF, &input, 200).iter().all(|mutant| mutant.contains("@printf(")));
    }

    #[test]
    fn every_call_in_a_chain_of_steps_fits_its_format() {
        for (seed, triple) in
            (0..200).zip(["x86_64-linux-gnu", "i686-windows-msvc", "spir64", "avr"].iter().cycle())
        {
            let input = format!("target triple = \"{triple}\"\n{}", function(VALUES, ""));
            let mut module = Module::parse(input).unwrap();
            for step in 0..10 {
                PRINTF.mutate(&Mutation::new(&module, seed * 10 + step)).unwrap();
                module.settle();
            }
            let text = module.to_text();
            assert_eq!(module.verify(), Ok(()), "{text}");
            // A format with %n does not parse.
            assert!(
                module.instructions().filter_map(FormatCall::of).all(|call| call.format().is_ok()),
                "{text}"
            );
            assert_eq!(Transform::Printf.apply(&mut module), [""; 0], "{text}");
            assert_eq!(module.to_text(), text);
        }
    }

    #[test]
    fn refuses_where_a_call_would_be_undefined() {
        assert_refuses(&PRINTF, "define void @f() memory(none) { ret void }");
        let taken =
            ["printf", "sprintf", "snprintf", "puts"].map(|name| format!("declare void @{name}(float)\n"));
        assert_refuses(&PRINTF, &(taken.concat() + &function("", "")));
    }
}
