//! Compiles the C++ shim against the LLVM that `llvm-sys` found.

use std::process::Command;

fn main() {
    let config = std::env::var("DEP_LLVM_22_CONFIG_PATH")
        .expect("LLVM 22 was not found: install llvm-22-dev (`make test` does), or set LLVM_SYS_221_PREFIX");
    let ask = |option: &str| {
        let output = Command::new(&config).arg(option).output().expect("llvm-config should run");
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    };
    println!("cargo:rustc-env=IRMUT_LLVM_BINDIR={}", ask("--bindir"));
    println!("cargo:rerun-if-changed=shim");

    let mut build = cc::Build::new();
    build.cpp(true).warnings(false).debug(false).opt_level(1);
    for flag in ask("--cxxflags").split_whitespace() {
        build.flag(flag);
    }
    let sources = std::fs::read_dir("shim").expect("the shim folder is part of the crate");
    let mut sources: Vec<_> = sources.flatten().map(|entry| entry.path()).collect();
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "cpp"));
    sources.sort();
    build.files(sources).compile("irmut_shim");
}
