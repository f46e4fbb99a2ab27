//! Stops the build, with advice, unless the chosen LLVM is there.
//!
//! This is a crate of its own because cargo then runs it before it compiles `llvm-sys`, whose own
//! complaint would end the build first and does not say what to install.

#[path = "src/search.rs"]
mod search;

use std::env::var_os;

use search::{SUPPORTED, prefix_variable};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_chosen = |major: &u32| var_os(format!("CARGO_FEATURE_LLVM{major}")).is_some();
    let chosen: Vec<_> = SUPPORTED.into_iter().filter(is_chosen).collect();
    let found = search::only_version(&chosen).and_then(|major| {
        let variable = prefix_variable(major);
        println!("cargo::rerun-if-env-changed={variable}");
        let prefix = var_os(&variable);
        let others = SUPPORTED.map(prefix_variable);
        if let (None, Some(ignored)) = (&prefix, others.iter().find(|other| var_os(other).is_some())) {
            println!("cargo::warning={ignored} is ignored, since the cargo feature llvm{major} is on");
        }
        search::llvm_config(major, prefix.as_deref())
    });
    match found {
        Ok(config) => println!("cargo::rustc-env=IRMUT_LLVM_CONFIG={}", config.display()),
        Err(advice) => advice.lines().for_each(|line| println!("cargo::error={line}")),
    }
}
