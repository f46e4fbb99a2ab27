//! Compiles the helper, which the library then carries inside it. So it comes with `cargo install`,
//! with a fuzz target and with any program that uses irmut, and always fits.

use std::path::Path;

fn main() {
    println!("cargo::rerun-if-changed=helper");
    let helper = Path::new(&std::env::var_os("OUT_DIR").expect("cargo sets it")).join("helper");
    let sources =
        ["log", "main", "message", "serve", "traps", "watch"].map(|name| format!("helper/{name}.c"));
    let mut compiler = cc::Build::new().opt_level(2).debug(false).get_compiler().to_command();
    // A sanitizer among the caller's flags would bring a runtime that fights the subject's own.
    compiler
        .args(["-fno-sanitize=all", "-s", "-Wl,--export-dynamic-symbol=write"])
        .args(sources)
        .arg("-ldl")
        .arg("-o")
        .arg(helper);
    assert!(compiler.status().is_ok_and(|status| status.success()), "{compiler:?} failed");
}
