//! The `irmut` command on good input, bad input, and files as people have them.

mod common;

use common::*;

#[track_caller]
fn assert_refused(arguments: &[&str], stdin: impl AsRef<[u8]>, message: &str) {
    assert_eq!(irmut(arguments, stdin).said(2, &[message]).stdout, "");
}

#[track_caller]
fn assert_mutates(input: impl AsRef<[u8]>) {
    for seed in ["1", "2", "3"] {
        let ran = irmut(&["mutate", "-", "--steps", "30", "--seed", seed], &input);
        assert_eq!((ran.status, ran.stderr.as_str()), (Some(0), ""));
        let verified = opt(&["-passes=verify", "-disable-output"], ran.stdout);
        assert_eq!((verified.status, verified.stderr.as_str()), (Some(0), ""));
    }
}

#[test]
fn mutate_makes_the_edit_that_was_asked_for() {
    let ran = irmut(&["mutate", "-", "--seed", "4", "--strategy", "exact"], ADD.replace("add", "lshr"));
    assert_eq!(ran.stdout, format!("; irmut seed=4 strategies=exact\n{}", ADD.replace("add", "lshr exact")));
    assert_eq!(irmut(&["mutate", "-", "--strategy", "exact"], ADD).status, Some(3));
    assert!(irmut(&["mutate", "--seed", "0"], "").stdout.contains("define "));
}

#[test]
fn each_file_of_a_batch_can_be_made_again_from_its_header() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("new/batch");
    irmut(&["mutate", "-", "--seed=7", "--steps=4", "--count=3", "--out-dir", text(&out)], ADD).said(0, &[]);
    assert_eq!(ll_files(&out).len(), 3);
    assert_eq!(
        std::fs::read_to_string(out.join("2.ll")).unwrap(),
        irmut(&["mutate", "-", "--seed=9", "--steps=4"], ADD).stdout
    );
}

#[test]
fn strategies_lists_the_registry() {
    let listed: serde_json::Value =
        serde_json::from_str(&irmut(&["strategies", "--json"], "").stdout).unwrap();
    assert_eq!(listed.as_array().unwrap().len(), irmut::registry().entries().len());
    let first = &listed[0];
    assert!(first["name"] == "fast-math" && first["preserves_semantics"] == false);
    assert!(first["weight"].is_u64() && first["summary"].is_string());
}

#[test]
fn apply_denan_is_idempotent() {
    let input = "define float @f(float %x) { %y = fdiv float %x, %x\n ret float %y }";
    let once = irmut(&["apply", "denan", "-"], input).stdout;
    assert!(once.contains("fcmp") && irmut(&["apply", "denan", "-"], &once).stdout == once, "{once}");
}

#[test]
fn apply_float2int_takes_a_limit() {
    let input =
        "define i8 @f(i16 %x) { %a = sitofp i16 %x to float\n %r = fptosi float %a to i8\n ret i8 %r }";
    let converts =
        |bits| irmut(&["apply", "float2int", "-", "--max-bits", bits], input).stdout.contains("trunc");
    assert!(converts("16") && !converts("15"));
    assert_refused(&["apply", "denan", "-", "--max-bits", "8"], input, "only for float2int");
}

#[test]
fn bench_prints_a_rate() {
    let ran = irmut(&["bench", "mutate", "-", "--count", "20"], ADD);
    assert!(ran.stdout.strip_prefix("per_second=").unwrap().trim().parse::<u64>().is_ok());
}

#[test]
fn replay_survives_a_crash_and_its_command_shows_it() {
    let folder = tempfile::tempdir().unwrap();
    // LLVM has this pass for testing crash handling. The name must reach the shell as text.
    let file = folder.path().join("it's $(a) file.ll");
    std::fs::write(&file, format!("; passes: instcombine,trigger-crash-function\n{ADD}")).unwrap();
    let ran = irmut(&["replay", text(folder.path())], "");
    ran.printed(1, &["crashed in the pass trigger-crash-function", "add i8 %x, 1"]);
    let command = ran.stdout.lines().find(|line| line.contains("-disable-output")).unwrap();
    assert!(run("sh", &["-c", command], b"").stderr.contains("Stack dump"), "{command}");
    irmut(&["replay", text(&file), "-passes=instcombine", "-mtriple=aarch64"], "").said(0, &[]);
}

#[test]
fn replay_names_the_pass_that_made_invalid_ir() {
    irmut(&["replay", "-", "--passes=function(instcombine,trigger-verifier-error,no-op-function)"], ADD)
        .printed(1, &["invalid IR in the pass trigger-verifier-error"]);
}

#[test]
fn bad_settings_are_named() {
    assert_refused(&["mutate", "--strategy", "nope"], "", "unknown strategy \"nope\"");
    assert_refused(&["mutate", "--weights", "exact=x"], "", "bad weight \"exact=x\"");
    assert_refused(&["mutate", "--strategy", "exact", "--weights", "exact=0"], "", "all weights are zero");
    assert_refused(&["replay", "-", "--passes", "instcombin"], ADD, "unknown pass name 'instcombin'");
    assert_refused(&["replay", "-", "--mtriple", "abacus"], ADD, "unknown target triple \"abacus\"");
    assert_refused(&["apply", "nothing", "-"], ADD, "denan");
}

#[test]
fn bad_input_is_placed_and_explained() {
    let refused = |input: &[u8], message| assert_refused(&["mutate", "-"], input, message);
    refused(b"\n  hello", "<stdin>:2:3: expected top-level entity");
    refused(&[0; 100], "<stdin>:1: a NUL byte");
    refused(b"\xFF\xFEd\0e\0", "UTF-16");
    refused(b"BC\xC0\xDE junk", "<stdin>: LLVM cannot read this bitcode");
    let self_use = ADD.replace("add i8 %x", "add i8 %y");
    refused(self_use.as_bytes(), "<stdin>:2: the IR fails LLVM's verifier: Only PHI nodes");
    // With this flag LLVM's own parser aborts on invalid IR.
    let flag = "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}";
    refused((self_use + flag).as_bytes(), "<stdin>:2: the IR fails");
    assert_refused(&["mutate", "no/such.ll"], "", "no/such.ll: No such file");
}

#[test]
fn some_corruption_crashes_the_reader_and_none_crashes_the_command() {
    let intact = std::fs::read(project("tests/data/people/llvm14.bc")).unwrap();
    let crashed_reader = |at: usize| {
        let mut corrupt = intact.clone();
        corrupt[at] ^= 0x55;
        let ran = irmut(&["mutate", "-", "--seed=0"], corrupt);
        assert!(matches!(ran.status, Some(0 | 2)), "byte {at}: {}", ran.stderr);
        ran.stderr.contains("LLVM's reader crashed on it")
    };
    assert!((1500..intact.len()).step_by(7).any(crashed_reader));
}

#[test]
fn huge_and_deep_input_is_refused() {
    assert_refused(&["mutate", "-", "--size-limit=1"], vec![b' '; (1 << 20) + 1], "the limit of 1 MiB");
    assert_refused(&["mutate", "/dev/zero"], "", "larger than the limit of 64 MiB");
    let nested = |depth| format!("\n@g = external global {}i8{}", "[1 x ".repeat(depth), "]".repeat(depth));
    assert_refused(&["mutate", "-"], nested(100_000), "<stdin>:2: nested too deeply");
    assert_mutates(nested(500));
}

#[test]
fn a_failure_leaves_the_output_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.ll");
    std::fs::write(&out, "precious").unwrap();
    assert_refused(&["mutate", "-", "-o", out.to_str().unwrap()], "junk", "<stdin>:1");
    assert_eq!(std::fs::read_to_string(&out).unwrap(), "precious");
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
    assert_refused(&["mutate", "-o", "no/such/out.ll"], "", "its folder does not exist");
    assert_refused(&["mutate", "-o", "/dev/full"], "", "/dev/full: cannot write");
}

#[test]
fn line_ends_a_byte_order_mark_and_run_lines_change_nothing() {
    let mutant = |input: String| irmut(&["mutate", "-", "--seed=1", "--steps=5"], input).stdout;
    let lit_test = format!(
        "; RUN: opt < %s -passes=instcombine -S | FileCheck %s\n; CHECK: [[R:%.*]] = \"add {{{{\n{ADD}"
    );
    for variant in [ADD.replace('\n', "\r\n"), format!("\u{FEFF}{ADD}"), lit_test] {
        assert_eq!(mutant(variant), mutant(ADD.to_owned()));
    }
    assert!(mutant(ADD.to_owned()).contains("define"));
}

#[test]
fn bitcode_of_older_versions_works() {
    for file in ["llvm14.bc", "llvm19.bc"] {
        assert_mutates(std::fs::read(project("tests/data/people").join(file)).unwrap());
    }
}

#[test]
fn mutating_a_module_with_debug_info_is_silent() {
    let (folder, input) = (tempfile::tempdir().unwrap(), path("tests/data/people/llvm19.bc"));
    let words = ["mutate", &input, "--steps=30", "--seed=1", "--count=300", "--out-dir", text(folder.path())];
    assert_eq!(irmut(&words, "").said(0, &[]).stderr, "");
}

#[test]
fn compiler_output_with_debug_info_works() {
    let c = std::fs::read(project("tests/data/people/sample.c")).unwrap();
    for level in ["-O0", "-O2"] {
        let clang = run("clang-22", &["-xc", level, "-g", "-S", "-emit-llvm", "-o-", "-"], &c);
        assert!(clang.stdout.contains("!dbg"), "{}", clang.stderr);
        assert_mutates(clang.stdout);
    }
    let rust = b"pub fn mean(v: &[f32]) -> f32 { v.iter().sum::<f32>() / v.len() as f32 }";
    let rustc = run("rustc", &["--crate-type=lib", "-g", "--emit=llvm-ir=-", "-"], rust);
    assert!(rustc.stdout.contains("!dbg"), "{}", rustc.stderr);
    assert_mutates(rustc.stdout);
}
