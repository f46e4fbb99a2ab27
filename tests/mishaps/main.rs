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
use std::process::{Child, Command, Stdio};

use common::{ADD, Ran, run};
use irmut::ir::Module;

const IRMUT: &str = env!("CARGO_BIN_EXE_irmut");

/// In every LLVM this pass crashes, and that one changes nothing.
const CRASHES: &str = "trigger-crash-module";
const HARMLESS: &str = "no-op-module";

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

fn people(name: &str) -> String {
    text(&common::project("tests/data/people").join(name)).to_owned()
}

/// Runs irmut after a line of shell, such as a `ulimit`.
fn irmut_after(shell: &str, arguments: &[&str]) -> Ran {
    run("sh", &[&["-c", &format!("{shell}; exec \"$0\" \"$@\""), IRMUT], arguments].concat(), b"")
}

fn spawn(arguments: &[&str]) -> Child {
    Command::new(IRMUT).args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn finish(child: Child) -> Ran {
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code(), stdout, stderr }
}

/// A campaign of a second that finds nothing by itself, and triages what is pending.
fn brief_campaign(out: &Path, more: &[&str]) -> Ran {
    let arguments = ["fuzz", "--out", text(out), "--jobs=1", "--time=1", "--passes", HARMLESS];
    campaign_that_ran("export IRMUT_COVERAGE=passes", &[&arguments, more].concat())
}

/// On a busy machine a short campaign can end before its first run. It is then resumed, and its notes are kept.
fn campaign_that_ran(setup: &str, arguments: &[&str]) -> Ran {
    let mut ran = irmut_after(setup, arguments);
    for _ in 0..20 {
        if ran.status == Some(3) {
            let again = irmut_after(setup, arguments);
            ran = Ran { stderr: ran.stderr + &again.stderr, ..again };
        }
    }
    ran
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
    let ran = brief_campaign(out, &[]);
    assert_eq!(ran.status, Some(1), "{}", ran.stderr);
    common::running::files(&out.join("findings")).pop_first().unwrap()
}

/// The System V segments that this process made and that still exist.
fn segments_of(process: u32) -> usize {
    let table = fs::read_to_string("/proc/sysvipc/shm").unwrap();
    table.lines().filter(|line| line.split_whitespace().nth(4) == Some(&process.to_string())).count()
}
