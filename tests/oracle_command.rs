//! `irmut run`, `check` and `survey`, and the oracle inside `replay`, as a user meets them.

mod common;

use common::running::Running;
use common::{irmut, text};
use serde_json::Value;

const ADD: &str = "define i8 @f(i8 %x, i8 %y) {\n  %r = add nsw i8 %x, %y\n  ret i8 %r\n}";
const CRASH: &str = "tests/data/bugs/vector-combine-extract-oob/before.ll";
const NUW_LEAK: &str = "tests/data/bugs/vector-combine-nuw-leak";

fn check_json(arguments: &[&str], input: &str) -> (i32, Value) {
    let ended = irmut(&[&["check", "--json"], arguments].concat(), input);
    (ended.status.unwrap(), serde_json::from_str(&ended.stdout).expect(&ended.stderr))
}

#[test]
fn run_prints_the_result_and_where_poison_began() {
    assert_eq!(irmut(&["run", "-", "--args", "-3, 0x10"], ADD).stdout, "13\n");
    assert_eq!(
        irmut(&["run", "-", "--args", "127, 1"], ADD).stdout,
        "poison\n  began at: %r = add nsw i8 %x, %y\n"
    );
}

#[test]
fn run_reads_back_every_kind_of_value_that_it_prints() {
    let ty = "{ <2 x i1>, [2 x half], float, fp128, ptr, ptr, i128 }";
    let value = "{<true, poison>, [-0.0, inf], nan(0xff800001), bits(0x1), m1-4, null, -170141183460469231731687303715884105728}";
    let ended = irmut(&["run", "-", "--args", value], format!("define {ty} @f({ty} %x) {{ ret {ty} %x }}"));
    assert_eq!(ended.stdout.lines().next(), Some(value), "{}", ended.stderr);
}

#[test]
fn run_names_what_is_wrong_with_a_request() {
    for (arguments, cause) in [
        (["--args", "1"], "takes 2 arguments, but got 1"),
        (["--args", "1, 2, 3"], "`, 3` follows"),
        (["--args", "1, 256"], "argument 2 (%y): `256` is not an integer that fits i8"),
        (["--function", "g"], "no function @g"),
    ] {
        irmut(&[&["run", "-"], &arguments[..]].concat(), ADD).said(2, &[cause]);
    }
}

#[test]
fn check_compares_two_files() {
    let [before, after] = ["before", "after"].map(|side| format!("{NUW_LEAK}/{side}.ll"));
    let (status, json) = check_json(&[&before, &after], "");
    assert_eq!(
        (status, &json["verdict"], &json["witness"]["target"]),
        (1, &"miscompile".into(), &"poison".into())
    );
    assert_eq!(json["witness"]["origin"], "%unused.scalar = add nuw i16 %v, 3");

    let argument = json["witness"]["arguments"][0][1].as_str().unwrap();
    assert_eq!(irmut(&["run", &before, "--args", argument], "").stdout.trim(), json["witness"]["source"]);
    assert_eq!(check_json(&[&after, &before], "").0, 0);
}

#[test]
fn check_compares_tgt_with_src() {
    let pair =
        |target| format!("define i8 @src(i8 %x) {{ ret i8 %x }}\ndefine i8 @tgt(i8 %x) {{ {target} }}");
    for (target, status, verdict) in [
        ("ret i8 %x", 0, "ok"),
        ("ret i8 0", 1, "miscompile"),
        ("br label %l\nl: br label %l", 1, "miscompile"),
        ("br label %l\nl: %slot = alloca i8\nbr label %l", 3, "inconclusive"),
    ] {
        let (found, json) = check_json(&["-", "--fuel", "1000"], &pair(target));
        assert_eq!((found, json["verdict"].as_str()), (status, Some(verdict)));
    }
    irmut(&["check", "-"], ADD).said(2, &["no @src"]);
}

#[test]
fn check_names_the_first_pass_that_broke_the_function() {
    let (status, json) = check_json(
        &[&format!("{NUW_LEAK}/before.ll"), "--passes", "lower-expect,vector-combine,instcombine"],
        "",
    );
    assert_eq!((status, &json["pass"]), (1, &"vector-combine".into()));
    assert_eq!(json["signature"], "miscompile-vector-combine-poison-add");
    assert_eq!(check_json(&["-", "-passes=default<O2>"], ADD).1["verdict"], "ok");
}

#[test]
fn a_pass_that_denies_its_change_is_still_named() {
    let (_, json) =
        check_json(&["corpus/regressions/crc-table-poison-index.ll", "--passes", "default<O2>"], "");
    assert_eq!(json["pass"], "loop-idiom");
}

#[test]
fn a_crash_in_llvm_is_a_verdict() {
    let (status, json) = check_json(&[CRASH, "--passes=vector-combine"], "");
    assert_eq!((status, &json["verdict"], &json["pass"]), (1, &"crash".into(), &"vector-combine".into()));
}

#[test]
fn replay_asks_the_oracle_unless_told_not_to() {
    let file = format!("{NUW_LEAK}/before.ll");
    let status =
        |to| Running::after(&format!("export IRMUT_ORACLE={to}"), &["replay", &file]).finish().status;
    assert_eq!(["1", "0", "maybe"].map(status), [1, 0, 2].map(Some));
}

#[test]
fn the_seeds_raise_no_alarm() {
    for passes in ["instcombine", "default<O2>"] {
        let mut harness = irmut_run::Harness::new(&irmut_run::Job::default().with_passes(passes)).unwrap();
        for seed in irmut_corpus::SEEDS {
            let outcome = harness.run(seed.text.as_bytes(), &mut ()).unwrap();
            assert_eq!(outcome.finding(), None, "{} under {passes}", seed.name);
        }
    }
}

#[test]
fn a_survey_outlives_crashes_and_groups_its_findings() {
    let folder = tempfile::tempdir().unwrap();
    let miscompiles = format!("{NUW_LEAK}/before.ll");
    let options = ["--passes=vector-combine", "--strategy=wrap-flags", "--count=40", "--out-dir"];
    let ended = irmut(&[&["survey", CRASH, &miscompiles], &options[..], &[text(folder.path())]].concat(), "");
    ended.printed(1, &["mutants=40 crash=20 "]);
    for signature in ["crash-vector-combine-sigsegv", "miscompile-vector-combine-poison-add"] {
        assert_eq!(ended.stdout.matches(signature).count(), 1, "{}", ended.stdout);
        irmut(&["replay", text(&folder.path().join(signature))], "").said(1, &[]);
    }
}

#[test]
fn check_judges_every_function_and_says_how_much_of_each_it_compared() {
    let module = |first: u8, second: u8| {
        format!(
            "define i8 @first() {{ ret i8 {first} }}
             define i8 @right(i8 noundef %x) {{
               %never = icmp ugt i8 %x, 255
               br i1 %never, label %dead, label %live
             dead:
               ret i8 0
             live:
               ret i8 %x
             }}
             define i8 @second() {{ ret i8 {second} }}"
        )
    };
    let source = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&source, module(1, 2)).unwrap();
    let files = [source.path().to_str().unwrap(), "-"];
    let (status, json) = check_json(&files, &module(3, 4));
    assert_eq!(
        (status, &json["verdict"], &json["witness"]["function"]),
        (1, &"miscompile".into(), &"first".into())
    );
    let each = |field: &str| {
        Value::from_iter(json["functions"].as_array().unwrap().iter().map(|one| one[field].clone()))
    };
    assert_eq!(each("verdict"), serde_json::json!(["miscompile", "ok", "miscompile"]));
    assert_eq!((&each("blocks")[1], &each("blocks_compared")[1]), (&3.into(), &2.into()));

    let wanted =
        ["@first is miscompiled", "@second is miscompiled", "@right: ok, 2 of 3 blocks compared (66%)"];
    irmut(&[&["check"], &files[..]].concat(), module(3, 4)).printed(1, &wanted);
}

#[test]
fn check_prints_only_the_functions_at_fault() {
    let text = std::fs::read_to_string(format!("{NUW_LEAK}/before.ll")).unwrap();
    let module = format!("{ADD}\n{text}\n{}", text.replace("@step", "@again"));
    let out = irmut(&["check", "-", "--passes", "vector-combine"], &module).stdout;
    assert_eq!(out.matches("in the pass vector-combine").count(), 2, "{out}");
    assert!(out.contains("@f: ok") && !out.contains("define i8 @f"), "{out}");
}

#[test]
fn what_llvm_does_by_design_is_no_alarm() {
    let lowered = "define i32 @f(ptr %p) {\n %v = atomicrmw add ptr %p, i32 1 seq_cst\n ret i32 %v\n}";
    irmut(&["check", "-", "--passes=lower-atomic"], lowered)
        .printed(3, &["lower-atomic, which changes the meaning by design"]);
    let endless = "define void @f(i1 %x) {\n br label %a\n a: br i1 %x, label %a, label %b\n b: ret void\n}";
    irmut(&["check", "-", "--passes=adce", "--llvm-option=-adce-remove-loops"], endless)
        .printed(3, &["-adce-remove-loops, which changes the meaning by design"]);
    let remainder = "define double @f(double %a, double %b) {\n %r = frem double %a, %b\n ret double %r\n}";
    irmut(&["check", "-", "--codegen", "--mtriple=x86_64-linux-gnu", "--mattr=+soft-float"], remainder)
        .printed(3, &[]);
    for file in common::shared("data/innocent").iter().flat_map(|folder| common::ll_files(folder)) {
        let ran = irmut(&["check", file.to_str().unwrap(), "--inputs=256"], "");
        assert!(matches!(ran.status, Some(0 | 3)), "{}: {}", file.display(), ran.stdout);
    }
}

#[test]
fn each_reported_bug_of_a_pass_that_this_llvm_has_is_seen() {
    let Some(reported) = common::shared("data/reported").filter(|_| common::has_the_real_bugs()) else {
        return;
    };
    let files = std::fs::read_dir(reported).unwrap().map(|entry| entry.unwrap().path().join("before.ll"));
    let is_wanted =
        |text: String| common::header(&text, "live").contains("22.1.8") && !text.contains("; codegen:");
    let files = Vec::from_iter(files.filter(|file| std::fs::read_to_string(file).is_ok_and(is_wanted)));
    assert!(files.len() > 3);
    for file in files {
        let ran = irmut(&["check", common::text(&file)], "");
        assert_eq!(ran.status, Some(1), "{}: {}", file.display(), ran.stdout);
    }
}
