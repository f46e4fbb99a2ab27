//! Compiles the C++ shim against the chosen LLVM.

use std::path::Path;

use irmut_llvm_config::{ask, header_folders};

fn main() {
    println!("cargo::rustc-env=IRMUT_LLVM_BINDIR={}", ask("--bindir"));
    println!("cargo::rustc-env=IRMUT_LLVM_ASSERTIONS={}", ask("--assertion-mode"));
    println!("cargo::rerun-if-changed=shim");
    // The shim has LLVM's inline functions in it, and someone's own LLVM changes.
    header_folders().iter().for_each(|folder| println!("cargo::rerun-if-changed={}", folder.display()));

    let mut build = cc::Build::new();
    let is_for_speed = std::env::var("OPT_LEVEL").is_ok_and(|level| level == "3");
    build.cpp(true).warnings(false).debug(false).opt_level(if is_for_speed { 2 } else { 1 });
    for flag in ask("--cxxflags").split_whitespace() {
        build.flag(flag);
    }
    let sources = std::fs::read_dir("shim").expect("the shim folder is part of the crate");
    let mut sources: Vec<_> = sources.flatten().map(|entry| entry.path()).collect();
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "cpp"));
    sources.sort();
    // Nearly all the time goes into LLVM's headers, so they are read once.
    let includes: String = sources.iter().map(|path| format!("#include \"{}\"\n", path.display())).collect();
    let whole = Path::new(&std::env::var_os("OUT_DIR").expect("cargo sets it")).join("shim.cpp");
    std::fs::write(&whole, includes).expect("cargo's folder can be written");
    build.include(".").file(whole).compile("irmut_shim");
}
