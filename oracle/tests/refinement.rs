//! Runs the cases in `refinement/`. Each starts with `;;; VERDICT: what it shows`, and holds
//! `@src` and `@tgt`. The verdict is `ok`, `suspicious`, the name of a fault, or the name of a reason.

use std::path::Path;

use irmut_ir::Module;
use irmut_oracle::{Settings, Verdict, check_functions};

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
