//! The oracle against pairs whose verdict is known: real LLVM bugs, and Alive2's test suite.

use std::io::Write;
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

/// A folder of data that the project may not hold itself.
fn shared_data(name: &str) -> Option<PathBuf> {
    let shared = std::env::var_os("IRMUT_SHARED");
    if shared.is_none() {
        // The test runner hides what `eprintln!` prints.
        let note = format!("skipped: IRMUT_SHARED does not name a folder with data/{name}\n");
        std::io::stderr().write_all(note.as_bytes()).unwrap();
    }
    Some(Path::new(&shared?).join("data").join(name))
}

fn own_data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/data").join(name)
}

fn judge_alive2(folder: &str) -> Option<Vec<Judged>> {
    Some(judge_pairs(&shared_data("alive2")?.join(folder)))
}

fn judge_pairs(folder: &Path) -> Vec<Judged> {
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
    entries(folder).into_iter().map(judge).collect()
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
    assert!(caught * 100 >= pairs.len() * 90);
}

#[test]
fn real_miscompiles_are_caught_whatever_the_seed() {
    let mut bugs = entries(&own_data("bugs"));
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

/// The names in `folder` whose `after.ll` is not shown to be a miscompile, and the number of all.
fn missed_in(folder: &Path) -> (Vec<String>, usize) {
    let mut bugs = entries(folder);
    bugs.retain(|bug| bug.join("after.ll").exists());
    let is_missed = |bug: &&PathBuf| {
        let report =
            check(&read(&bug.join("before.ll")), &read(&bug.join("after.ll")), &Settings::thorough());
        !matches!(report.verdict, Verdict::Miscompile(_))
    };
    (
        bugs.iter().filter(is_missed).map(|bug| bug.file_name().unwrap().to_string_lossy().into()).collect(),
        bugs.len(),
    )
}

#[test]
fn miscompiles_that_llvm_has_fixed_are_caught() {
    let Some(history) = shared_data("history") else { return };
    let (missed, all) = missed_in(&history);
    println!("{} of {all} fixed miscompiles are caught", all - missed.len());
    assert!(all > 30 && missed.len() <= 1, "{missed:?}");
}

#[test]
#[cfg(feature = "llvm22")]
fn miscompiles_of_memory_loop_and_call_passes_are_caught() {
    assert_eq!(missed_in(&own_data("deep-bugs")), (Vec::new(), 7));
}

#[test]
#[cfg(feature = "llvm22")]
fn pairs_about_calls_memory_and_attributes_get_their_labels() {
    let alarms = |folder: &str, wanted: bool| {
        let mut pairs = judge_pairs(&own_data("pairs").join(folder));
        assert!(pairs.len() > 10);
        pairs.retain(|pair| matches!(pair.verdict, Verdict::Miscompile(_)) == wanted);
        pairs.into_iter().map(|pair| pair.name).collect::<Vec<_>>()
    };
    assert_eq!(alarms("correct", true), [""; 0]);
    // Alive2's suite files the like of this one as correct, so it is inconclusive.
    assert_eq!(alarms("wrong", false), ["endless-loop-deleted.ll"]);
}

#[test]
#[cfg(feature = "llvm22")]
fn pairs_from_the_langref_get_their_labels() {
    let Some(langref) = shared_data("langref") else { return };
    for (folder, is_wrong) in [("correct", false), ("wrong", true)] {
        for Judged { name, verdict, .. } in judge_pairs(&langref.join(folder)) {
            assert_eq!(matches!(verdict, Verdict::Miscompile(_)), is_wrong, "{name}: {verdict:?}");
        }
    }
}
