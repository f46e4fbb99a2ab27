//! From a program to its bug, and from one campaign to the next, on the bugs of `data/planted.cpp`.

#![cfg(feature = "campaign")]

mod common;

use common::running::{Running, files, finding_with, stat};
use common::{Ran, irmut, planted_plugin, text, twin};
use irmut::ir::Module;
use serde_json::Value;

/// The planted pass gets this wrong for a negative number.
const HALF: &str = "define internal i32 @_Z4halfi(i32 %x) {\n %r = sdiv i32 %x, 2\n ret i32 %r\n}\n";

/// Some code, behind so many innocent functions that it is a program.
fn program(code: &str) -> String {
    let additions = String::from_iter((0..12).map(|step| format!(" %v{} = add i32 %v{step}, 3\n", step + 1)));
    let innocent =
        |number| format!("define i32 @innocent{number}(i32 %v0) {{\n{additions} ret i32 %v12\n}}\n");
    String::from_iter((0..50).map(innocent)) + code
}

fn planted(command: &str, arguments: &[&str], input: &str) -> Ran {
    let passes = "--passes=function(sccp,planted),cgscc(inline),function(dce)";
    irmut(&[&[command, "-", "--plugin", planted_plugin(), passes], arguments].concat(), input)
}

#[test]
fn a_fault_in_a_callee_of_a_large_module_is_put_down_to_its_pass_and_reduced() {
    let module = program(&format!(
        "{HALF}define i32 @_Z3topi(i32 %x) {{\n %r = call i32 @_Z4halfi(i32 %x)\n ret i32 %r\n}}"
    ));
    for llvm in [&[][..], &["--llvm", &twin()]] {
        let checked = planted("check", llvm, &module);
        checked.printed(
            1,
            &["in the pass planted", "top(int)", "-  %r = sdiv", "+  %1 = ashr", "of 51 functions"],
        );
        assert!(checked.stdout.lines().count() < 40, "{}", checked.stdout);
        let reduced = planted("reduce", llvm, &module);
        reduced.printed(1, &["; passes: planted\n"]);
        assert_eq!(Module::parse(&reduced.stdout).unwrap().instructions().count(), 2);
    }
}

#[test]
fn an_internal_function_that_never_ran_is_named_and_can_be_judged() {
    let module = program(&format!("{HALF}@table = global ptr @_Z4halfi"));
    planted("check", &[], &module)
        .printed(0, &["internal functions: 0 of 1", "--function judges", "half(int)"]);
    planted("check", &["--function", "half"], &module).printed(1, &["in the pass planted"]);
    planted("check", &["--function", "third"], &module).said(2, &["third, which it does not define"]);
}

#[test]
fn a_given_input_finds_what_no_search_would() {
    let module = format!(
        "{HALF}declare i32 @atoi(ptr)
        define i32 @main(i32 %count, ptr %words) {{
          %place = getelementptr ptr, ptr %words, i32 1\n %word = load ptr, ptr %place\n %n = call i32 @atoi(ptr %word)
          %square = mul i32 %n, %n\n %is_it = icmp eq i32 %square, 152399025\n %x = sext i1 %is_it to i32
          %r = call i32 @_Z4halfi(i32 %x)\n ret i32 %r\n}}"
    );
    planted("check", &["--inputs=16", "--args=1"], &module).printed(0, &["@main: ok"]);
    planted("check", &["--inputs=16", "--args=12345"], &module).printed(1, &["@main is miscompiled"]);
    planted("check", &["--function=half", "--args=1,2"], &module).said(2, &["--args does not fit"]);
}

#[test]
fn a_constructor_only_excuses_what_a_pass_that_ran_it_may_have_changed() {
    let module = "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]
        @count = internal global i32 0\n define internal void @start() {\n store i32 5, ptr @count\n ret void\n}
        define i32 @f(i32 %x) {\n %n = load i32, ptr @count\n %sum = add i32 %n, %x\n %r = sdiv i32 %sum, 2\n ret i32 %r\n}";
    irmut(&["check", "-", "--passes=globalopt"], module).printed(3, &["global constructors"]);
    planted("check", &[], module).printed(1, &["in the pass planted"]);
}

#[test]
fn within_seeds_no_input_has_a_type_or_an_operation_that_they_lack() {
    let folder = tempfile::tempdir().unwrap();
    let (seed, out) = (folder.path().join("seed.ll"), folder.path().join("out"));
    let code = "define i32 @f(i32 %x, i32 %y) {\n %a = add nsw i32 %x, %y\n %b = xor i32 %a, 5\n %c = mul i32 %b, %x\n ret i32 %c\n}";
    std::fs::write(&seed, code).unwrap();
    Running::campaign(&out, &[text(&seed), "--within-seeds", "--passes=instcombine", "--no-oracle"])
        .stop_when("mutants are kept", || stat(&out, "corpus") > 20);
    let inputs = files(&out.join("corpus"));
    assert!(inputs.len() > 20);
    for file in inputs {
        let module = Module::parse(std::fs::read(file).unwrap()).unwrap();
        for instruction in module.instructions().map(|it| it.to_string()) {
            let mut words =
                instruction.split([' ', ',']).filter(|word| word.starts_with(char::is_alphabetic));
            assert!(
                words.all(|word| code.contains(word) || ["poison", "undef"].contains(&word)),
                "{instruction}"
            );
        }
    }
}

#[test]
fn each_night_reports_what_is_new_and_known_sets_aside_what_is_stored() {
    let folder = tempfile::tempdir().unwrap();
    let (out, seed) = (folder.path().join("out"), folder.path().join("seed.ll"));
    let night = |operation: &str, more: &[&str]| {
        std::fs::write(&seed, format!("define i8 @f(i8 %x) {{\n %r = {operation}\n ret i8 %r\n}}")).unwrap();
        let arguments = [
            text(&seed),
            "--within-seeds",
            "--plugin",
            planted_plugin(),
            "--passes=planted",
            "--strategy=exact",
        ];
        let (earlier, name) = (stat(&out, "execs"), operation.split(' ').next().unwrap());
        let is_done = || stat(&out, "execs") > earlier && finding_with(&out, "reduced.ll", &[name]).is_some();
        let ran = Running::campaign(&out, &[&arguments, more].concat()).stop_when("it is found", is_done);
        let report: Value =
            serde_json::from_str(&irmut(&["report", "--json", text(&out)], "").stdout).unwrap();
        let ages =
            report["findings"].as_array().unwrap().iter().map(|it| it["age"].as_str().unwrap().to_owned());
        (ran.stdout.matches("report.md").count(), Vec::from_iter(ages).join(" "), report)
    };
    let first = night("sdiv i8 %x, 4", &[]);
    assert_eq!((first.0, &*first.1), (1, "recent"));
    let second = night("urem i8 %x, 3", &[]);
    assert_eq!((second.0, &*second.1), (1, "recent earlier"));
    assert_eq!(second.2["findings"][1]["first_seen"], first.2["findings"][0]["first_seen"]);
    assert!(second.2["conclusion"].as_str().unwrap().contains("1 of them since the last campaign"));
    let third = night("urem i8 %x, 3", &["--known", first.2["findings"][0]["folders"][0].as_str().unwrap()]);
    assert_eq!((third.0, &*third.1), (0, "earlier set-aside"));
    irmut(&["report", "--junit", text(&out)], "")
        .printed(0, &["tests=\"3\" failures=\"1\"", "skipped=\"1\""]);
}
