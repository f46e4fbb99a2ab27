//! What must hold on each supported version of LLVM.

mod common;

use common::{irmut, project, run};
use irmut::ir::{AtomicOp, LLVM_MAJOR, Module, Slot, llvm_tool, llvm_version};

#[test]
fn check_flags_each_known_bug_exactly_where_it_is_live() {
    let mut live = 0;
    for case in std::fs::read_dir(project("tests/data/bugs")).unwrap() {
        let before = case.unwrap().path().join("before.ll");
        let text = std::fs::read_to_string(&before).unwrap();
        let header = |key| common::header(&text, key);
        let verdict = |file: &std::path::Path| {
            let options = ["--json", "--timeout", "2", "--passes", header("passes")];
            let ran = irmut(&[&["check", file.to_str().unwrap()], &options[..]].concat(), "");
            let json: serde_json::Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
            // One fault can end in either, depending on the version.
            (ran.status, json["verdict"].as_str().unwrap().replace("invalid-ir", "crash"))
        };
        if header("live").contains(&llvm_version()) {
            // The one result that is only less precise than its source.
            let kind =
                if before.ends_with("powi-exponent-wrap/before.ll") { "suspicious" } else { header("kind") };
            assert_eq!(verdict(&before), (Some(1), kind.replace("invalid-ir", "crash")), "{before:?}");
            assert_ne!(verdict(&before.with_file_name("near.ll")).0, Some(1), "near {}", before.display());
            live += 1;
        } else if header("fixed").contains(&llvm_version()) {
            assert_ne!(verdict(&before).0, Some(1), "{}", before.display());
        }
    }
    // The cases record these two releases, and no other.
    match llvm_version().as_str() {
        "19.1.7" => assert_eq!(live, 21),
        "22.1.8" => assert_eq!(live, 7),
        other => common::say_skipped(&format!("no case says whether its bug is live in LLVM {other}")),
    }
}

#[test]
fn version_names_the_llvm_and_its_assertions() {
    let ask = |option| run(&llvm_tool("llvm-config"), &[option], b"").stdout.trim().to_owned();
    let (version, assertions) = (llvm_version(), ask("--assertion-mode").to_lowercase());
    let said = irmut(&["--version"], "").stdout;
    assert!(ask("--version").starts_with(&version));
    assert!(said.contains(&format!(" (LLVM {version}, assertions {assertions}, from ")), "{said}");
}

#[test]
fn bash_completes_commands_and_options() {
    let script = irmut(&["completions", "bash"], "").stdout;
    let completed = |words: &str, index: usize| {
        let call = format!(
            "COMP_WORDS=({words}) COMP_CWORD={index}
             _irmut irmut \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        run("bash", &["-s"], format!("{script}\n{call}").as_bytes()).stdout
    };
    assert_eq!(completed("irmut mut", 1), "mutate\n");
    assert_eq!(completed("irmut mutate --stra", 2), "--strategy\n");
    assert_eq!(irmut(&["completions", "dos"], "").status, Some(2));
}

/// In the oldest spelling, which a newer LLVM upgrades as it reads.
const OLD: &str = "
    declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, i32, <2 x i1>, <2 x i8>)
    declare <2 x i8> @llvm.experimental.stepvector.v2i8()
    define void @f(ptr nocapture %p, <2 x i1> %mask) memory(read, argmem: readwrite) {
      %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, i32 16, <2 x i1> %mask, <2 x i8> poison)
      %s = call <2 x i8> @llvm.experimental.stepvector.v2i8()
      ret void
    }";

#[test]
fn the_feature_names_the_llvm_that_is_loaded() {
    assert!(llvm_version().starts_with(&format!("{LLVM_MAJOR}.")));
}

#[test]
fn every_version_shows_the_newest_spelling() {
    let module = Module::parse(OLD).unwrap();
    let (function, calls) = (module.function("f").unwrap(), module.instructions().collect::<Vec<_>>());
    let number = |attributes: irmut::ir::Attributes<'_>, name| attributes.get(name).unwrap().number();
    assert_eq!(number(function.attributes(Slot::Parameter(0)), "captures"), Some(0));
    // The higher bits are for the target's own state, which LLVM 19 does not have.
    assert_eq!(number(function.attributes(Slot::Function), "memory").unwrap() & 0xff, 0b01_01_01_11);
    assert_eq!(number(calls[0].attributes(Slot::Parameter(0)), "align"), Some(16));
    assert_eq!(calls[0].operand(calls[0].argument_index(1)).name(), "mask");
    assert_eq!(calls[1].intrinsic(), Some("llvm.stepvector"));

    function.attributes(Slot::Function).add("memory", 0b10_10_00_00);
    assert!(module.to_text().contains("memory(write, argmem: none, inaccessiblemem: none"));
}

#[test]
fn each_available_atomic_operation_is_built_as_itself() {
    let module = Module::parse(OLD).unwrap();
    let (first, byte) = (module.instructions().next().unwrap(), module.int_type(8).zero());
    for &op in AtomicOp::available() {
        let value = if op.is_float() { module.float_type(irmut::ir::FloatKind::Float).zero() } else { byte };
        assert_eq!(module.before(first).atomic_rmw(op, first.operand(0), value).atomic_op(), op);
    }
}
