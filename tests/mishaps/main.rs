//! What users' machines and habits do to irmut. It must lose nothing, and blame LLVM only for what LLVM did.

#![cfg(feature = "campaign")]

mod blame;
#[path = "../common/mod.rs"]
mod common;
mod fault_run;
mod lost_work;
mod size;

use std::fs;
use std::path::{Path, PathBuf};

use common::{ADD, Ran, running};
use irmut::ir::Module;

/// In every LLVM the first pass crashes, and the second changes nothing.
const CRASHES: &str = "trigger-crash-module";
const HARMLESS: &str = "no-op-module";

fn people(name: &str) -> String {
    common::path(&format!("tests/data/people/{name}"))
}

/// A campaign that finds nothing by itself, and triages what is pending.
fn brief_campaign(out: &Path, more: &[&str]) -> Ran {
    running::brief_campaign("", out, &[&["--passes", HARMLESS], more].concat())
}

/// Leaves an alarm in a campaign's folder, about a function whose name ends in `number`.
fn plant_alarm(out: &Path, passes: &str, number: u64) -> PathBuf {
    let path = out.join(format!("pending/{number:016x}-{number:016x}"));
    let line = format!(r#"{{"format":1,"passes":"{passes}","triple":null,"codegen":null,"oracle_seed":0}}"#);
    let bitcode = Module::parse(ADD.replace("@f", &format!("@planted{number}"))).unwrap().to_bitcode();
    fs::create_dir_all(out.join("pending")).unwrap();
    fs::write(&path, [line.as_bytes(), b"\n", &bitcode].concat()).unwrap();
    path
}

/// Has a campaign store one finding, and returns its folder.
fn store_finding(out: &Path) -> PathBuf {
    plant_alarm(out, CRASHES, 1);
    brief_campaign(out, &[]).said(1, &[]);
    running::files(&out.join("findings")).pop_first().unwrap()
}
