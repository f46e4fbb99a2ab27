//! Wrong machine code, from `check` to a campaign's report.

mod common;

use std::process::Command;

use common::{ADD, has_the_real_bugs, irmut, ll_files, project, run, say_skipped};
use irmut::ir::llvm_version;

const BORROW: &str = "tests/data/wrong-code/x86-gisel-inverted-borrow";

fn path(relative: &str) -> String {
    project(relative).to_str().unwrap().to_owned()
}

/// `--time` for one campaign after another, since on a busy machine a short one barely starts.
fn ever_longer() -> impl Iterator<Item = String> {
    [4, 8, 16, 32, 64].into_iter().map(|seconds| format!("--time={seconds}"))
}

#[test]
fn each_real_bug_fires_where_it_is_live_and_no_near_miss_does() {
    for file in ll_files(&project("tests/data/wrong-code")).iter().filter(|file| file.ends_with("before.ll"))
    {
        let text = std::fs::read_to_string(file).unwrap();
        let header = |key: &str| text.lines().find(|line| line.starts_with(key)).unwrap_or_default();
        let is_live = header("; live:").contains(&llvm_version());
        if !is_live && !header("; fixed:").contains(&llvm_version()) {
            continue;
        }
        let ran = irmut(&["check", "--codegen", "-"], &text);
        if ran.stdout.contains("lacks an instruction") || ran.stdout.contains("is missing") {
            say_skipped(&format!("{}: {}", file.display(), ran.stdout.lines().next().unwrap()));
            continue;
        }
        assert!(
            ran.stdout.starts_with(if is_live { "miscompile" } else { "ok" }),
            "{text}{}{}",
            ran.stdout,
            ran.stderr
        );
        let near = format!(
            "{}\n{}",
            header("; codegen:"),
            std::fs::read_to_string(file.with_file_name("near.ll")).unwrap()
        );
        let ran = irmut(&["check", "--codegen", "-"], &near);
        assert_eq!(ran.status, Some(0), "{near}{}{}", ran.stdout, ran.stderr);
    }
}

#[test]
fn a_campaign_gets_from_a_near_miss_to_a_report_that_needs_no_irmut() {
    if !has_the_real_bugs() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (out, seed) = (folder.path().to_str().unwrap(), path(&format!("{BORROW}/near.ll")));
    let flags =
        ["--codegen", "--global-isel", "--strategy=retype", "--exclude=ptr,vector,half,bfloat", "-j1"];
    let finding = ever_longer().find_map(|time| {
        irmut(&[&["fuzz", &seed, "--out", out, &time], &flags[..]].concat(), "");
        let folders =
            std::fs::read_dir(folder.path().join("findings")).unwrap().map(|entry| entry.unwrap().path());
        { folders }.find(|finding| {
            let record = std::fs::read_to_string(finding.join("finding.json")).unwrap();
            record.contains("GlobalISel: a wrong value from [add] on [wide integers]")
        })
    });
    let finding = finding.expect("a wider subtraction is one step away");
    let report = std::fs::read_to_string(finding.join("report.md")).unwrap();
    assert!(report.contains("```asm") && finding.join("reduced.s").exists(), "{report}");
    assert_eq!(irmut(&["replay", finding.to_str().unwrap()], "").status, Some(1));

    let steps = report.split("```sh\n").nth(2).unwrap().split("```").next().unwrap();
    let ran = run("sh", &["-ec", &format!("cd \"$0\"\n{steps}"), finding.to_str().unwrap()], b"");
    let digits =
        ran.stdout.strip_prefix("result: ").unwrap_or_else(|| panic!("{steps}{}", ran.stderr)).trim();
    let decimal = report.split("target:").nth(1).unwrap().lines().next().unwrap().trim();
    // The low 65 bits are there at any width that shows the bug, which may be over 128.
    let figures = decimal.trim_start_matches('-').chars().map(|figure| figure.to_digit(10).unwrap());
    let magnitude = figures.fold(0u128, |sum, figure| sum.wrapping_mul(10).wrapping_add(figure.into()));
    let target = if decimal.starts_with('-') { magnitude.wrapping_neg() } else { magnitude };
    let low = u128::from_str_radix(&digits[digits.len() - 17..], 16).unwrap();
    assert_eq!(low << 63, target << 63, "{report}");
}

#[test]
fn reduction_drops_the_flags_that_the_bug_does_not_need() {
    if !has_the_real_bugs() {
        return;
    }
    let arguments = [
        "reduce",
        &path(&format!("{BORROW}/before.ll")),
        "--codegen",
        "-O3",
        "--global-isel",
        "--mattr=+popcnt",
    ];
    let ran = irmut(&arguments, "");
    assert!(ran.stdout.starts_with("; codegen: -O2 -global-isel "), "{}{}", ran.stdout, ran.stderr);
    assert!(ran.stderr.contains("[X86] Wrong code from GlobalISel for sub on i128"), "{}", ran.stderr);
}

#[test]
fn without_an_emulator_it_says_what_to_install_and_still_looks_for_crashes() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("add.ll"), ADD).unwrap();
    let without = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_irmut"));
        command.args(arguments).args(["--codegen", "-O2", "--mtriple=aarch64"]);
        let output = command.current_dir(folder.path()).env("PATH", "").output().unwrap();
        (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    let (status, said) = without(&["check", "add.ll"]);
    assert!(
        status == Some(3) && said.contains("install what Debian calls qemu-user libc6-arm64-cross"),
        "{said}"
    );
    let (status, said) = without(&["fuzz", "-j1", "--time=1"]);
    // On a busy machine the second may end before the first run, which is status 3.
    assert!(
        matches!(status, Some(0 | 1 | 3))
            && said.contains("looking only for crashes, since qemu-aarch64 is missing"),
        "{said}"
    );
}

#[test]
fn a_refusal_is_learnt_once_and_is_no_finding() {
    let folder = tempfile::tempdir().unwrap();
    let (out, seed) = (folder.path().join("out"), folder.path().join("seed.ll"));
    std::fs::write(&seed, "define fp128 @f(fp128 %x) { %r = fdiv fp128 %x, %x\n ret fp128 %r }").unwrap();
    let flags = ["--codegen", "--mtriple=nvptx64", "--mcpu=sm_80"];
    let (out, seed) = (out.to_str().unwrap(), seed.to_str().unwrap());
    let checked = irmut(&[&["check", seed], &flags[..]].concat(), "");
    assert!(checked.stdout.starts_with("inconclusive: the target refuses it"), "{}", checked.stdout);
    let campaign = [
        &["fuzz", seed, "--out", out, "--strategy=fast-math", "--exclude=ptr,i32,i8,float,double", "-j1"],
        &flags[..],
    ]
    .concat();
    let ran = ever_longer()
        .map(|time| irmut(&[&campaign[..], &[&time]].concat(), ""))
        .find(|ran| ran.stderr.contains("the target refuses"))
        .unwrap();
    assert!(
        ran.stderr.contains("which is no bug: fp128") && !ran.stdout.contains("fdiv"),
        "{}{}",
        ran.stdout,
        ran.stderr
    );
}

#[test]
fn no_mutant_has_what_is_excluded() {
    let mutants = |exclude: &str| {
        let folder = tempfile::tempdir().unwrap();
        let out = folder.path().to_str().unwrap();
        let ran = irmut(
            &["mutate", "--seed=1", "--steps=12", "--count=60", "--out-dir", out, "--exclude", exclude],
            "",
        );
        assert_eq!(ran.status, Some(0), "{}", ran.stderr);
        let read = |file| irmut::ir::Module::parse(std::fs::read(file).unwrap()).unwrap().to_text();
        ll_files(folder.path()).into_iter().map(read).collect::<String>()
    };
    let (all, some) = (mutants(""), mutants("double,select,smax"));
    for text in ["double", "= select ", "call i32 @llvm.smax"] {
        assert!(all.contains(text) && !some.contains(text), "{text}");
    }
    assert!(
        irmut(&["mutate", "-", "--exclude=add"], ADD)
            .stderr
            .contains("it has add, which --exclude rules out")
    );
    assert!(irmut(&["mutate", "--exclude=fp129"], "").stderr.contains("cannot exclude \"fp129\""));
}
