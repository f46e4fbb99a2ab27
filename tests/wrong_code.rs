//! Wrong machine code, from `check` to a campaign's report.

mod common;

use common::running::{Running, finding_with, stat};
use common::{ADD, has_the_real_bugs, irmut, ll_files, path, project, run, say_skipped, text};
use irmut::ir::llvm_version;

const BORROW: &str = "tests/data/wrong-code/x86-gisel-inverted-borrow";

#[test]
fn each_real_bug_fires_where_it_is_live_and_no_near_miss_does() {
    for file in ll_files(&project("tests/data/wrong-code")).iter().filter(|file| file.ends_with("before.ll"))
    {
        let before = std::fs::read_to_string(file).unwrap();
        let header = |key| common::header(&before, key);
        let is_live = header("live").contains(&llvm_version());
        if !is_live && !header("fixed").contains(&llvm_version()) {
            say_skipped(&format!("{} does not say whether its bug is live in this LLVM", file.display()));
            continue;
        }
        let ran = irmut(&["check", "--codegen", "--json", "-"], &before);
        let checked = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
        if common::skips_for_want_of_a_machine(text(file), &checked) {
            continue;
        }
        assert_eq!(checked["verdict"], if is_live { "miscompile" } else { "ok" }, "{file:?}: {checked}");
        let near = std::fs::read_to_string(file.with_file_name("near.ll")).unwrap();
        irmut(&["check", "--codegen", "-"], format!("; codegen: {}\n{near}", header("codegen")))
            .printed(0, &[]);
    }
}

#[test]
fn a_campaign_gets_from_a_near_miss_to_a_report_that_needs_no_irmut() {
    if !has_the_real_bugs() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let seed = path(&format!("{BORROW}/near.ll"));
    let flags =
        [&seed, "--codegen", "--global-isel", "--strategy=retype", "--exclude=ptr,vector,half,bfloat"];
    let find = || {
        finding_with(
            folder.path(),
            "finding.json",
            &["GlobalISel: a wrong value from [add] on [wide integers]"],
        )
    };
    Running::campaign(folder.path(), &flags)
        .stop_when("it widens the subtraction", || find().is_some())
        .said(1, &[]);
    let finding = find().unwrap();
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
    let file = path(&format!("{BORROW}/before.ll"));
    let ran = irmut(&["reduce", &file, "--codegen", "-O3", "--global-isel", "--mattr=+popcnt"], "");
    assert!(ran.stdout.starts_with("; codegen: -O2 -global-isel "), "{}{}", ran.stdout, ran.stderr);
    assert!(ran.stderr.contains("[X86] Wrong code from GlobalISel for sub on i128"), "{}", ran.stderr);
}

#[test]
fn without_an_emulator_it_says_what_to_install_and_still_looks_for_crashes() {
    let folder = tempfile::tempdir().unwrap();
    let (file, flags) = (folder.path().join("add.ll"), ["--codegen", "-O2", "--mtriple=aarch64"]);
    std::fs::write(&file, ADD).unwrap();
    let checked = Running::after("export PATH=", &[&["check", text(&file)], &flags[..]].concat()).finish();
    checked.printed(3, &["install what Debian calls qemu-user libc6-arm64-cross"]);
    let out = folder.path().join("out");
    let ran = Running::campaign_after("export PATH= IRMUT_COVERAGE=passes", &out, &flags)
        .stop_when("it has run", || stat(&out, "execs") > 100);
    let is_said = ran.stderr.contains("looking only for crashes, since qemu-aarch64 is missing");
    assert!(matches!(ran.status, Some(1 | 3)) && is_said, "{}", ran.stderr);
}

#[test]
fn a_refusal_is_learnt_once_and_is_no_finding() {
    let folder = tempfile::tempdir().unwrap();
    let (out, seed) = (folder.path().join("out"), folder.path().join("seed.ll"));
    std::fs::write(&seed, "define fp128 @f(fp128 %x) { %r = fdiv fp128 %x, %x\n ret fp128 %r }").unwrap();
    let flags = ["--codegen", "--mtriple=nvptx64", "--mcpu=sm_80"];
    let seed = text(&seed);
    irmut(&[&["check", seed], &flags[..]].concat(), "")
        .printed(3, &["inconclusive: ", "the target refuses it"]);
    let own = [seed, "--strategy=fast-math", "--exclude=ptr,i32,i8,float,double"];
    let has_learnt =
        || std::fs::read_to_string(out.join("lessons.jsonl")).is_ok_and(|it| it.contains("fp128"));
    let ran = Running::campaign(&out, &[own, flags].concat()).stop_when("it learns of fp128", has_learnt);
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
        let flags = ["mutate", "--seed=1", "--steps=12", "--count=60", "--exclude", exclude, "--out-dir"];
        irmut(&[&flags[..], &[text(folder.path())]].concat(), "").said(0, &[]);
        let read = |file| irmut::ir::Module::parse(std::fs::read(file).unwrap()).unwrap().to_text();
        ll_files(folder.path()).into_iter().map(read).collect::<String>()
    };
    let (all, some) = (mutants(""), mutants("double,select,smax"));
    for text in ["double", "= select ", "call i32 @llvm.smax"] {
        assert!(all.contains(text) && !some.contains(text), "{text}");
    }
    irmut(&["mutate", "-", "--exclude=add"], ADD).said(2, &["it has add, which --exclude rules out"]);
    assert!(irmut(&["mutate", "--exclude=fp129"], "").stderr.contains("cannot exclude \"fp129\""));
}

#[test]
fn an_error_of_the_back_ends_is_no_wrong_code() {
    let module = "declare float @llvm.ldexp.f32.i8(float, i8)
        define float @f(float %x, i8 %n) {\n %r = call float @llvm.ldexp.f32.i8(float %x, i8 %n)\n ret float %r\n}";
    for llvm in [&[][..], &["--llvm", &common::twin()]] {
        let arguments = [&["check", "-", "--codegen", "--mtriple=thumbv7em-none-eabi"], llvm].concat();
        irmut(&arguments, module).said(2, &["exponent does not match"]);
    }
}

#[test]
fn the_caller_keeps_its_own_register_allocator() {
    irmut(&["check", "-", "--codegen", "-regalloc=basic"], common::ADD).printed(0, &["@f: ok"]);
}
