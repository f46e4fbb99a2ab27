//! Runs the cases in `refinement/`. Each starts with `;;; VERDICT: what it shows`, and holds
//! `@src` and `@tgt`. The verdict is `ok`, `suspicious`, the name of a fault, or the name of a reason.

use std::path::Path;

use irmut_ir::Module;
use irmut_oracle::{Settings, Severity, Verdict, check_functions};

#[test]
fn each_case_gets_its_verdict() {
    let mut settings = Settings::quick();
    (settings.inputs, settings.steps_per_change) = (1024, u64::MAX);
    let (mut cases, mut failures) = (0, Vec::new());
    for file in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/refinement")).unwrap() {
        for case in std::fs::read_to_string(file.unwrap().path()).unwrap().split(";;; ").skip(1) {
            let (title, text) = case.split_once('\n').unwrap();
            let module = match Module::parse(text) {
                // The case needs newer IR.
                Err(_) if irmut_ir::LLVM_MAJOR < 22 => continue,
                module => module.unwrap_or_else(|error| panic!("{title}: {error}")),
            };
            let verdict = check_functions(&module, "src", "tgt", &settings).verdict;
            let name = match &verdict {
                Verdict::Miscompile(found) => found.fault.name(),
                Verdict::Inconclusive(reason) => reason.name(),
                Verdict::Suspicious(_) => "suspicious",
                _ => "ok",
            };
            cases += 1;
            if title.split(':').next() != Some(name) {
                failures.push(format!("{title}\n  {verdict:?}"));
            }
        }
    }
    assert!(cases > 50 && failures.is_empty(), "{}", failures.join("\n"));
}

fn is_ok_under(llvm_major: u32, text: &str) -> bool {
    let mut settings = Settings::thorough();
    settings.llvm_major = llvm_major;
    match check_functions(&Module::parse(text).unwrap(), "src", "tgt", &settings).verdict {
        Verdict::Ok => true,
        Verdict::Miscompile(_) => false,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_lane_mask_for_no_trips_is_poison_before_22() {
    let text = "define <2 x i1> @src() { %m = call <2 x i1> @llvm.get.active.lane.mask.v2i1.i32(i32 0, i32 0)
                                         ret <2 x i1> %m }
                define <2 x i1> @tgt() { ret <2 x i1> <i1 true, i1 true> }";
    assert_eq!([19, 21, 22, 23].map(|major| is_ok_under(major, text)), [true, true, false, false]);
}

#[test]
fn nsz_on_a_maximum_only_orders_opposite_zeros_either_way() {
    let pair = |other: &str| {
        let side = |name, flag| {
            format!(
                "define half @{name}(half %x) {{ %r = call {flag} half @llvm.maximum.f16(half %x, half {other})\n ret half %r }}\n"
            )
        };
        side("src", "") + &side("tgt", "nsz")
    };
    for major in [22, 23] {
        assert_eq!(["-1.0", "0.0"].map(|other| is_ok_under(major, &pair(other))), [true, false]);
    }
}

#[test]
fn nsz_frees_the_sign_of_a_result_before_23() {
    let absolute = |source: &str, target: &str| {
        format!(
            "define half @src(half %x) {{ %r = call {source} half @llvm.fabs.f16(half %x)\n ret half %r }}
             define half @tgt(half %x) {{ %r = call {target} half @llvm.fabs.f16(half %x)\n ret half %r }}"
        )
    };
    assert_eq!([22, 23].map(|major| is_ok_under(major, &absolute("", "nsz"))), [false, true]);
    let negative = "define half @src() { %r = call nsz half @llvm.fabs.f16(half 0.0)\n ret half %r }
                    define half @tgt() { ret half -0.0 }";
    assert_eq!([22, 23].map(|major| is_ok_under(major, negative)), [true, false]);
}

#[test]
fn reassociation_under_nsz_may_give_the_other_zero() {
    let pair = |flags: &str| {
        format!(
            "define half @src(half %x) {{ %r = fsub {flags} half 1.0, 1.0\n ret half %r }}
             define half @tgt(half %x) {{ ret half -0.0 }}"
        )
    };
    assert_eq!(["reassoc nsz", "nsz"].map(|flags| is_ok_under(23, &pair(flags))), [true, false]);
}

#[test]
fn the_sign_of_a_zero_result_under_nsz_is_fine_print_from_23_on() {
    let text = "define half @src() { %r = fdiv nsz half -1.0, 0xH7C00\n ret half %r }
                define half @tgt() { ret half 0.0 }";
    let mut settings = Settings::quick();
    settings.llvm_major = 23;
    let verdict = check_functions(&Module::parse(text).unwrap(), "src", "tgt", &settings).verdict;
    assert!(
        matches!(&verdict, Verdict::Miscompile(it) if it.severity() == Severity::FinePrint),
        "{verdict:?}"
    );
}

/// The size of `strncmp`'s result is a choice, and the target's differs from most.
#[test]
fn a_witness_is_ranked_against_the_nearest_choice_of_the_source() {
    let text = "declare i32 @strncmp(ptr, ptr, i64)
        define i32 @src(ptr %p, ptr %q, i8 %x, ptr noalias %out) { %y = add i8 %x, 1
            %r = call i32 @strncmp(ptr %p, ptr %q, i64 1)
            store i8 %y, ptr %out
            ret i32 %r }
        define i32 @tgt(ptr %p, ptr %q, i8 %x, ptr noalias %out) { %y = add nuw i8 %x, 1
            %a = load i8, ptr %p
            %b = load i8, ptr %q
            %c = zext i8 %a to i32
            %d = zext i8 %b to i32
            %r = sub i32 %c, %d
            store i8 %y, ptr %out
            ret i32 %r }";
    let verdict = check_functions(&Module::parse(text).unwrap(), "src", "tgt", &Settings::thorough()).verdict;
    assert!(matches!(&verdict, Verdict::Miscompile(it) if it.severity() == Severity::Poison), "{verdict:?}");
}

#[test]
fn a_few_inputs_mostly_hold_the_same_infinity_twice() {
    let text = "define float @src(float %x, float %y) { %r = fsub float %x, %y\n %s = fneg ninf float %r\n ret float %s }
        define float @tgt(float %x, float %y) { %r = fsub ninf float %x, %y\n %s = fneg float %r\n ret float %s }";
    let (module, mut settings) = (Module::parse(text).unwrap(), Settings::quick());
    let is_caught = |seed: &u64| {
        (settings.seed, settings.inputs) = (*seed, 25);
        matches!(check_functions(&module, "src", "tgt", &settings).verdict, Verdict::Miscompile(_))
    };
    let caught = (0..100).filter(is_caught).count();
    assert!(caught > 55, "{caught}");
}

/// The target no longer takes the function's address, but a caller may still have it.
#[test]
fn a_function_that_only_the_source_points_to_is_no_wild_pointer_for_the_target() {
    let module = |start: &str| {
        let rest = "define i8 @one() { ret i8 1 }
            define i8 @f(ptr %p) { %callee = load ptr, ptr %p\n %r = call i8 %callee()\n ret i8 %r }";
        Module::parse(format!("define i8 @main() {{ {start} }}\n{rest}")).unwrap()
    };
    let source = module("%p = alloca ptr\n store ptr @one, ptr %p\n %r = call i8 @f(ptr %p)\n ret i8 %r");
    let verdict = irmut_oracle::check(&source, &module("ret i8 1"), &Settings::thorough()).verdict;
    assert!(!matches!(verdict, Verdict::Miscompile(_)), "{verdict:?}");
}
