//! The libFuzzer target, run as cargo-fuzz runs it.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const ADD: &str = "define i8 @f(i8 %x) {\n  %y = add i8 %x, %x\n  ret i8 %y\n}\n";

/// For runs whose mutants differ each time: the full vocabulary would now and then find a real bug.
const MILD: (&str, &str) = ("IRMUT_STRATEGIES", "wrap-flags,exact,predicate");

/// The exit status and standard error. It runs in `folder`, so artifacts land there.
fn fuzz(folder: &Path, settings: &[(&str, &str)], arguments: &[&str]) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ir_mutate"));
    // A real miscompile must not end a test of something else.
    command
        .current_dir(folder)
        .envs([("IRMUT_PASSES", "instcombine"), ("IRMUT_ORACLE", "0")])
        .envs(settings.iter().copied());
    let output = command.arg("-seed=1").args(arguments).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
}

fn folder_with(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in ["in", "out"] {
        std::fs::create_dir(folder.path().join(name)).unwrap();
    }
    files
        .iter()
        .for_each(|(name, bytes)| std::fs::write(folder.path().join("in").join(name), bytes).unwrap());
    folder
}

fn files(folder: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
        .collect()
}

#[test]
#[cfg(target_arch = "x86_64")]
fn an_input_that_reaches_new_blocks_is_kept_and_a_repeat_is_not() {
    // A merge runs the shorter files first.
    let repeat = |index: usize| format!("{ADD};{}", "-".repeat(index));
    let different = format!("{};{}", ADD.replace("add i8 %x, %x", "udiv i8 %x, 4"), "-".repeat(100));
    let inputs: Vec<_> = (0..40)
        .map(repeat)
        .chain([different.clone()])
        .enumerate()
        .map(|(i, text)| (i.to_string(), text))
        .collect();
    let folder =
        folder_with(&inputs.iter().map(|(name, text)| (name.as_str(), text.as_bytes())).collect::<Vec<_>>());
    let (status, log) = fuzz(folder.path(), &[], &["-merge=1", "out", "in"]);
    assert!(status == Some(0) && log.contains("coverage from breakpoints"), "{log}");
    let kept: Vec<_> =
        files(&folder.path().join("out")).iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
    assert!(kept.contains(&repeat(0)) && kept.contains(&different), "{kept:?}");
    // A few repeats do reach new blocks: LLVM's hash tables depend on addresses, and the passes get
    // their turn at blocks that they share with the reader.
    assert!(kept.len() <= 14, "{kept:?}");
}

#[test]
fn a_bare_run_skips_junk_keeps_valid_modules_and_writes_its_counts() {
    let mut corrupt = irmut_ir::Module::parse(ADD).unwrap().to_bitcode();
    corrupt.truncate(600);
    let folder = folder_with(&[("text", b"junk"), ("bitcode", &corrupt)]);
    let (status, log) =
        fuzz(folder.path(), &[MILD, ("IRMUT_STATS", "stats.json")], &["-runs=600", "out", "in"]);
    assert!(status == Some(0) && log.matches("irmut: skipped an input").count() == 2, "{log}");
    let kept = files(&folder.path().join("out"));
    assert!(
        kept.len() > 100
            && kept.iter().all(|file| irmut_ir::Module::parse(std::fs::read(file).unwrap()).is_ok())
    );
    let stats: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("stats.json")).unwrap()).unwrap();
    assert!(
        stats["format"] == 1 && stats["strategies"]["predicate"]["applied"].as_u64() > Some(0),
        "{stats}"
    );
}

#[test]
#[cfg(target_arch = "x86_64")]
fn an_outside_llvm_guides_the_fuzzer_and_its_crash_is_an_artifact() {
    let (folder, library) = (folder_with(&[("add", ADD.as_bytes())]), irmut_ir::llvm_file().unwrap());
    let llvm = ("IRMUT_LLVM", library.to_str().unwrap());
    let (status, log) = fuzz(folder.path(), &[MILD, llvm], &["-runs=300", "out"]);
    assert!(status == Some(0) && log.contains("coverage from breakpoints"), "{log}");
    assert!(files(&folder.path().join("out")).len() > 50, "{log}");
    let (status, log) =
        fuzz(folder.path(), &[llvm, ("IRMUT_PASSES", "trigger-crash-function")], &["-runs=1", "in"]);
    assert!(status != Some(0) && log.contains("crashed in the pass trigger-crash-function"), "{log}");
    assert_eq!(files(folder.path()).len(), 1, "{log}");
}

#[test]
fn forked_jobs_fill_one_corpus() {
    let folder = folder_with(&[]);
    let (status, log) = fuzz(folder.path(), &[MILD], &["-fork=2", "-runs=200", "out"]);
    assert!(status == Some(0) && files(&folder.path().join("out")).len() > 20, "{log}");
}

#[test]
fn without_blocks_it_says_so_and_is_still_guided() {
    let folder = folder_with(&[]);
    let (status, log) = fuzz(
        folder.path(),
        &[("IRMUT_COVERAGE", "passes"), ("IRMUT_PASSES", "default<O1>")],
        &["-runs=100", "out"],
    );
    assert!(status == Some(0) && log.contains("falling back to which passes changed"), "{log}");
    assert!((5..100).contains(&files(&folder.path().join("out")).len()));
}

#[test]
fn a_finding_is_described_and_its_artifact_replays() {
    for (passes, headline) in [
        ("trigger-crash-function", "crashed in the pass trigger-crash-function"),
        ("function(trigger-verifier-error)", "invalid IR in the pass trigger-verifier-error"),
    ] {
        let (folder, settings) = (folder_with(&[]), [("IRMUT_PASSES", passes)]);
        let (status, log) = fuzz(folder.path(), &settings, &["-runs=50", "out"]);
        assert!(status != Some(0) && log.contains(headline) && log.contains("\ndefine "), "{log}");

        let command = log.lines().find(|line| line.contains("-disable-output")).unwrap();
        let opt = Command::new("sh").args(["-c", command]).current_dir(&folder).output().unwrap();
        assert!(String::from_utf8_lossy(&opt.stderr).contains("Stack dump"), "{command}: {opt:?}");
        let (status, log) = fuzz(folder.path(), &settings, &[files(folder.path())[0].to_str().unwrap()]);
        assert!(status != Some(0) && log.contains(headline), "{log}");
    }
}

#[test]
fn a_suspicious_finding_is_printed_once_and_stored_and_ends_the_run_only_on_request() {
    let wraps = include_str!("../../tests/data/bugs/powi-exponent-wrap/before.ll");
    let folder = folder_with(&[("a", wraps.as_bytes()), ("b", format!("{wraps}; again").as_bytes())]);
    let (status, log) = fuzz(folder.path(), &[("IRMUT_ORACLE", "1")], &["-runs=0", "in"]);
    assert!(status == Some(0) && log.matches("irmut: suspicious: ").count() == 1, "{log}");
    assert!(log.contains("in the pass instcombine") && log.contains("24 of 24 are stable"), "{log}");

    let stored = files(folder.path()).remove(0);
    let settings = [("IRMUT_ORACLE", "1"), ("IRMUT_SUSPICIOUS", "abort")];
    let (status, log) = fuzz(folder.path(), &settings, &[stored.to_str().unwrap()]);
    assert!(status != Some(0) && log.contains("irmut: suspicious: "), "{log}");
}

#[test]
fn a_known_bug_does_not_end_the_run_and_another_does() {
    for passes in ["trigger-crash-function", "function(trigger-verifier-error)"] {
        let folder = folder_with(&[("bug.ll", format!("; passes: {passes}\n{ADD}").as_bytes())]);
        let run = |passes| {
            let settings = [("IRMUT_PASSES", passes), ("IRMUT_KNOWN", "in"), ("IRMUT_COVERAGE", "passes")];
            fuzz(folder.path(), &settings, &["-runs=0", "in"])
        };
        let (status, log) = run(passes);
        assert!(status == Some(0) && log.contains("past the known bug in/bug.ll"), "{log}");
        assert_ne!(run("trigger-crash-module").0, Some(0));
    }
}

#[test]
fn bad_settings_end_it_with_status_2() {
    let cases = [
        ("IRMUT_PASSES", "nope", "unknown pass name 'nope'"),
        ("IRMUT_MTRIPLE", "abacus", "unknown target triple"),
        ("IRMUT_STRATEGIES", "nope", "unknown strategy"),
        ("IRMUT_WEIGHTS", "exact", "bad weight"),
        ("IRMUT_COVERAGE", "some", "IRMUT_COVERAGE"),
        ("IRMUT_KNOWN", "nowhere", "cannot read nowhere"),
        ("IRMUT_SUSPICIOUS", "panic", "neither print nor abort"),
    ];
    for (variable, value, message) in cases {
        let (status, log) = fuzz(folder_with(&[]).path(), &[(variable, value)], &["-runs=1"]);
        assert!(status == Some(2) && log.contains(message), "{log}");
    }
}

#[test]
fn it_takes_the_command_line_of_llvm_opt_fuzzer() {
    let folder = folder_with(&[("a", ADD.as_bytes())]);
    let with = |options: &[&str]| {
        let flags = ["-runs=0", "in", "-ignore_remaining_args=1", "-mtriple=aarch64"];
        fuzz(folder.path(), &[("IRMUT_COVERAGE", "passes")], &[&flags, options].concat())
    };
    let (status, log) = with(&["-passes=trigger-crash-function", "-unroll-threshold=9"]);
    assert!(status != Some(0) && log.contains("target triple = \"aarch64\""), "{log}");
    assert!(log.contains("LLVM's options were: -unroll-threshold=9"), "{log}");
    let (status, log) = with(&["-passes=instcombine", "-instcombine-code-sinking=false"]);
    assert!(status == Some(0) && log.contains("fuzzing instcombine"), "{log}");
    for (option, cause) in
        [("-nope", "LLVM has no option -nope"), ("-unroll-threshold=x", "refuses the value")]
    {
        let (status, log) = with(&[option]);
        assert!(status == Some(2) && log.contains(cause), "{log}");
    }
}

#[test]
fn folders_after_the_tools_options_are_libfuzzers_as_cargo_fuzz_writes_them() {
    let folder = folder_with(&[("a", ADD.as_bytes())]);
    std::fs::create_dir(folder.path().join("instcombine")).unwrap();
    let arguments = ["-merge=1", "-ignore_remaining_args=1", "-passes", "instcombine", "out", "in"];
    let (status, log) = fuzz(folder.path(), &[("IRMUT_COVERAGE", "passes")], &arguments);
    assert!(status == Some(0) && files(&folder.path().join("out")).len() == 1, "{log}");
}

#[test]
fn ir_codegen_reports_a_fatal_error_with_an_llc_command_and_stores_the_input() {
    let foreign = "define i32 @f() { %r = call i32 @llvm.amdgcn.workitem.id.x()\n ret i32 %r }";
    let folder = folder_with(&[("fine", ADD.as_bytes()), ("foreign", foreign.as_bytes())]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_ir_codegen"));
    command.args(["-runs=0", "in", "-ignore_remaining_args=1", "-mtriple=x86_64", "-O1"]);
    let output = command.env("IRMUT_COVERAGE", "passes").current_dir(&folder).output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && log.contains("irmut: crash: "), "{log}");
    assert_eq!(std::fs::read_to_string(&files(folder.path())[0]).unwrap(), foreign);

    let command = log.lines().skip_while(|line| !line.starts_with("To see it")).nth(1).unwrap();
    let llc = Command::new("sh").args(["-c", command]).current_dir(&folder).output().unwrap();
    assert!(
        command.contains("-O1") && String::from_utf8_lossy(&llc.stderr).contains("Cannot select"),
        "{command}"
    );
}

#[test]
fn the_oss_fuzz_folder_runs_from_elsewhere_with_its_own_libraries() {
    const NAMES: [&str; 2] = ["llvm-opt-fuzzer--x86_64-earlycse", "llvm-isel-fuzzer--aarch64-O1"];
    let folder = folder_with(&[]);
    let run = |program: &Path, arguments: &[&str]| {
        let mut command = Command::new(program);
        command.env("IRMUT_BUILT_TARGETS", Path::new(env!("CARGO_BIN_EXE_ir_mutate")).parent().unwrap());
        command.env("LLVM", irmut_ir::LLVM_MAJOR.to_string()).env_remove("LD_LIBRARY_PATH");
        let output = command.args(arguments).current_dir(&folder).output().unwrap();
        (
            output.status.success(),
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
        )
    };
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../scripts/oss-fuzz");
    let (succeeded, log) = run(&script, &["out", NAMES[0], NAMES[1], "llvm-opt-fuzzer--typo"]);
    assert!(!succeeded && log.contains("\"typo\" is neither"), "{log}");
    let moved = folder.path().join("moved");
    std::fs::rename(folder.path().join("out"), &moved).unwrap();

    let (_, libraries) = run(Path::new("ldd"), &[moved.join(NAMES[0]).to_str().unwrap()]);
    let outside = libraries.lines().filter(|line| line.contains("=>") && !line.contains("/moved/"));
    assert!(
        outside.map(str::trim).all(|line| line.starts_with("libc.") || line.starts_with("libm.")),
        "{libraries}"
    );
    assert!(libraries.contains("moved/lib/libLLVM"), "{libraries}");

    for (name, stage) in NAMES.into_iter().zip(["early-cse", "llc -O1"]) {
        assert!(
            std::fs::read_to_string(moved.join(format!("{name}.options")))
                .unwrap()
                .starts_with("[libfuzzer]")
        );
        assert!(run(Path::new("unzip"), &["-o", &format!("moved/{name}_seed_corpus.zip"), "-d", "in"]).0);
        let seeds = files(&folder.path().join("in"));
        assert!(seeds.len() > 100);
        // A few show that they can be read.
        seeds[5..].iter().for_each(|seed| std::fs::remove_file(seed).unwrap());
        let (succeeded, log) = run(&moved.join(name), &["-runs=0", "in"]);
        assert!(succeeded && log.contains(&format!("fuzzing {stage}")) && !log.contains("skipped"), "{log}");
        assert!(log.contains("coverage from breakpoints") || cfg!(not(target_arch = "x86_64")), "{log}");
    }
}

#[test]
fn options_and_paths_stay_text_when_libfuzzer_runs_itself_again() {
    let folder = folder_with(&[("add.ll", ADD.as_bytes())]);
    let (awkward, settings) = ("it's $(touch ran) here", [MILD, ("IRMUT_COVERAGE", "passes")]);
    std::fs::create_dir(folder.path().join(awkward)).unwrap();
    let run = |own: &[&str], passes| {
        fuzz(folder.path(), &settings, &[own, &["-ignore_remaining_args=1", passes]].concat())
    };

    let (status, log) = run(&["-merge=1", awkward, "in"], "-passes=default<O2>");
    assert!(status == Some(0) && files(&folder.path().join(awkward)).len() == 1, "{log}");

    let prefix = format!("-artifact_prefix={awkward}/");
    let (_, log) = run(&["-fork=1", "-runs=9", &prefix, "out"], "-passes=function(trigger-crash-function)");
    assert!(log.contains("here/crash-") && files(&folder.path().join(awkward)).len() == 2, "{log}");

    let stores = "store i8 0, ptr %p\n".repeat(300);
    let large = irmut_ir::Module::parse(format!("define void @f(ptr %p) {{ {stores} ret void }}"))
        .unwrap()
        .to_bitcode();
    std::fs::write(folder.path().join("a crash"), &large).unwrap();
    let flags = ["-minimize_crash=1", "-runs=9", "-exact_artifact_path=least", "a crash"];
    let (_, log) = run(&flags, "-passes=function(trigger-crash-function)");
    let least = std::fs::read(folder.path().join("least")).expect(&log);
    assert!(irmut_ir::is_sealed(&least) && least.len() < large.len(), "{log}");
    assert!(!folder.path().join("ran").exists());
}

#[test]
fn a_pause_is_no_hang() {
    let folder = folder_with(&[]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_ir_mutate"));
    command.current_dir(&folder).envs([MILD, ("IRMUT_COVERAGE", "passes"), ("IRMUT_ORACLE", "0")]);
    let mut fuzzer = command.args(["-timeout=2", "-runs=3000"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(fuzzer.stderr.take().unwrap()).lines().map(Result::unwrap);
    lines.find(|line| line.contains("NEW")).unwrap();
    let pause = format!("kill -STOP {0}; sleep 3.5; kill -CONT {0}", fuzzer.id());
    assert!(Command::new("sh").args(["-c", &pause]).status().unwrap().success());
    let log: Vec<_> = lines.collect();
    assert!(fuzzer.wait().unwrap().success(), "{log:#?}");
}

#[test]
fn the_oss_fuzz_layout_has_the_smaller_back_ends_that_get_through_the_seeds() {
    let folder = folder_with(&[]);
    let built = Path::new(env!("CARGO_BIN_EXE_ir_codegen")).parent().unwrap();
    let mut script = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../scripts/oss-fuzz"));
    script.arg("out").current_dir(&folder).env("IRMUT_BUILT_TARGETS", built).env("IRMUT_COVERAGE", "passes");
    assert!(script.env("LLVM", irmut_ir::LLVM_MAJOR.to_string()).status().unwrap().success());
    let seeds = format!("-runs={}", irmut_corpus::seeds(false).count());
    for name in ["arm", "hexagon"] {
        let mut target = Command::new(folder.path().join(format!("out/llvm-isel-fuzzer--{name}-O2")));
        let ran = target.arg(&seeds).current_dir(&folder).env("IRMUT_COVERAGE", "passes").output().unwrap();
        assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    }
}
