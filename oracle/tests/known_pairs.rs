//! The oracle against pairs whose verdict is known: real LLVM bugs, and Alive2's test suite.

use std::path::{Path, PathBuf};

use irmut_ir::Module;
use irmut_oracle::{Settings, Verdict, check, check_functions};

/// Filed as correct only because Alive2's callees never write to the caller's stack. In each, the
/// source passes an `alloca` to a declared function and reads it back, and the target ignores what
/// was written.
const WRONG_DESPITE_ALIVE2: [&str; 3] = ["bugs--pr10067.ll", "bugs--pr1014.ll", "calls--nocapture.ll"];

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn read(path: &Path) -> Module {
    Module::parse(std::fs::read(path).unwrap()).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

struct Judged {
    name: String,
    uses_target_intrinsic: bool,
    verdict: Verdict,
}

fn judge_alive2(folder: &str) -> Option<Vec<Judged>> {
    let Some(shared) = std::env::var_os("IRMUT_SHARED") else {
        eprintln!("skipped: IRMUT_SHARED does not name a folder with data/alive2");
        return None;
    };
    let judge = |path: PathBuf| {
        let module = read(&path);
        Judged {
            name: path.file_name().unwrap().to_string_lossy().into(),
            uses_target_intrinsic: module
                .functions()
                .iter()
                .any(|function| function.name().starts_with("llvm.x86.")),
            verdict: check_functions(&module, "src", "tgt", &Settings::thorough()).verdict,
        }
    };
    Some(entries(&Path::new(&shared).join("data/alive2").join(folder)).into_iter().map(judge).collect())
}

#[test]
fn correct_pairs_raise_no_alarm_and_most_are_ok() {
    let Some(pairs) = judge_alive2("correct") else { return };
    for Judged { name, verdict, .. } in &pairs {
        let is_wrong = WRONG_DESPITE_ALIVE2.contains(&name.as_str());
        assert_eq!(matches!(verdict, Verdict::Miscompile(_)), is_wrong, "{name}: {verdict:?}");
    }
    let portable: Vec<_> = pairs.iter().filter(|pair| !pair.uses_target_intrinsic).collect();
    let ok = portable.iter().filter(|pair| pair.verdict == Verdict::Ok).count();
    println!("{ok} of {} pairs without target intrinsics are ok", portable.len());
    assert!(ok * 100 >= portable.len() * 80);
}

#[test]
fn most_wrong_pairs_are_caught() {
    let Some(pairs) = judge_alive2("wrong") else { return };
    let caught = pairs.iter().filter(|pair| matches!(pair.verdict, Verdict::Miscompile(_))).count();
    println!("{caught} of {} wrong pairs are caught", pairs.len());
    assert!(caught * 100 >= pairs.len() * 75);
}

#[test]
fn real_miscompiles_are_caught_whatever_the_seed() {
    let mut bugs = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/data/bugs"));
    bugs.retain(|bug| bug.join("after.ll").exists());
    assert!(bugs.len() > 20);
    for bug in bugs {
        let (before, after) = (read(&bug.join("before.ll")), read(&bug.join("after.ll")));
        for seed in 0..5 {
            let mut settings = Settings::thorough();
            settings.seed = seed;
            let verdict = check(&before, &after, &settings).verdict;
            if bug.ends_with("powi-exponent-wrap") {
                assert!(matches!(verdict, Verdict::Suspicious(_)), "seed {seed}: {verdict:?}");
            } else {
                assert!(matches!(verdict, Verdict::Miscompile(_)), "{}: {verdict:?}", bug.display());
            }
        }
    }
}
