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

#[test]
fn a_lane_mask_for_no_trips_follows_the_langref_in_use() {
    let text = "define <2 x i1> @src() { %m = call <2 x i1> @llvm.get.active.lane.mask.v2i1.i32(i32 0, i32 0)
                                         ret <2 x i1> %m }
                define <2 x i1> @tgt() { ret <2 x i1> <i1 true, i1 true> }";
    let verdict = check_functions(&Module::parse(text).unwrap(), "src", "tgt", &Settings::quick()).verdict;
    assert_eq!(verdict == Verdict::Ok, irmut_ir::LLVM_MAJOR == 19, "{verdict:?}");
}
