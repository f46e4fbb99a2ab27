//! The whole-module transforms, through their public face.

mod denan;
mod float2int;
mod printf;
mod refinement;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use irmut_ir::{Module, llvm_tool};
use irmut_mutation::{Mutation, Rng, Strategy};
use irmut_strategies::Transform;

/// The output and warnings of a transform. The output must be valid, and a second run must keep it.
#[track_caller]
fn apply(transform: Transform, input: &str) -> (String, Vec<String>) {
    let mut module = Module::parse(input).unwrap();
    let warnings = transform.apply(&mut module);
    let output = module.to_text();
    assert_eq!(module.verify(), Ok(()), "{output}");

    let mut again = Module::parse(&output).unwrap();
    let read_back = again.to_text();
    transform.apply(&mut again);
    assert_eq!(again.to_text(), read_back, "a second run of {transform:?} changed it");
    (output, warnings)
}

/// Asserts that the transform gives `expected`, up to layout, and returns its warnings.
#[track_caller]
fn assert_gives(transform: Transform, input: &str, expected: &str) -> Vec<String> {
    let (output, warnings) = apply(transform, input);
    let [output, expected] = [&output, expected].map(|text| Module::parse(text).unwrap().to_text());
    assert!(output == expected, "the output is\n{output}\nand not\n{expected}");
    warnings
}

/// What a program built from this IR prints.
fn native_output(program: &str, optimisation: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let (source, binary) = (folder.path().join("program.ll"), folder.path().join("program"));
    std::fs::write(&source, program).unwrap();
    let mut clang = Command::new(llvm_tool("clang"));
    let built =
        clang.args([optimisation, "-w", "-o"]).args([&binary, &source]).output().expect("clang should run");
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let run = Command::new(binary).output().unwrap();
    assert!(run.status.code().is_some(), "{}", run.status);
    run.stdout.iter().copied().map(char::from).collect()
}

/// The text of each `.ll` file below a folder, in order of name.
fn modules_in(folder: &Path) -> Vec<String> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let read = |path: PathBuf| match path.extension() {
        _ if path.is_dir() => modules_in(&path),
        Some(extension) if extension == "ll" => vec![std::fs::read_to_string(path).unwrap()],
        _ => Vec::new(),
    };
    paths.into_iter().flat_map(read).collect()
}

fn seeds() -> Vec<String> {
    modules_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/seeds"))
}

fn strategy(name: &str) -> Arc<dyn Strategy> {
    let registry = irmut_strategies::registry();
    registry.entries().iter().find(|entry| entry.strategy.name() == name).unwrap().strategy.clone()
}

/// The built-in seeds, and with `IRMUT_SHARED` the awkward modules and the benchmark's seeds too.
fn corpus() -> Vec<String> {
    let mut modules = seeds();
    match std::env::var_os("IRMUT_SHARED").map(PathBuf::from) {
        Some(shared) => {
            modules
                .extend(["data/awkward", "data/seeds"].iter().flat_map(|set| modules_in(&shared.join(set))));
        }
        // The test runner would hide what `eprintln!` prints for a passing test.
        None => _ = writeln!(std::io::stderr(), "skipped the shared data: IRMUT_SHARED is not set"),
    }
    modules
}

#[test]
fn every_transform_is_valid_and_idempotent_on_the_corpus() {
    for input in corpus() {
        for &transform in Transform::ALL {
            apply(transform, &input);
        }
    }
}

#[test]
fn the_strategies_that_share_their_code_are_never_rejected() {
    let names = ["denan", "float2int-inject", "float2int-demote", "int2float-promote", "printf"];
    for (seed, input) in (0..).zip(corpus()) {
        let mut module = Module::parse(&input).unwrap();
        let rng = Rng::new(seed);
        for _ in 0..20 {
            let name = rng.choose(&names);
            let before = module.to_text();
            let applied = strategy(name).mutate(&Mutation::new(&module, rng.bits())).is_ok();
            module.settle();
            assert_eq!(module.verify(), Ok(()), "{name} on\n{before}");
            assert_eq!(module.to_text() != before, applied, "{name} on\n{before}");
        }
    }
}
