//! The LLVM bugs in `corpus/regressions`, on the versions that their `; live:` comments name.

mod common;

use common::{irmut, ll_files, project, run, say_skipped};
use irmut::ir::{llvm_tool, llvm_version};

struct Regression {
    path: String,
    text: String,
}

impl Regression {
    fn all() -> Vec<Self> {
        let read = |path: std::path::PathBuf| Self {
            text: std::fs::read_to_string(&path).unwrap(),
            path: path.to_str().unwrap().to_owned(),
        };
        let all: Vec<_> = ll_files(&project("corpus/regressions")).into_iter().map(read).collect();
        assert!(all.len() >= 15);
        all
    }

    fn live() -> impl Iterator<Item = Self> {
        let mut live = Self::all();
        live.retain(|bug| bug.header("live").unwrap().contains(&llvm_version()));
        if live.is_empty() {
            say_skipped(&format!("no regression is known to be live in LLVM {}", llvm_version()));
        }
        live.into_iter()
    }

    fn header(&self, key: &str) -> Option<&str> {
        self.text.lines().find_map(|line| line.strip_prefix(&format!("; {key}: ")))
    }

    fn is_wrong_code(&self) -> bool {
        self.header("codegen").is_some() && self.kind() == "miscompile"
    }

    fn kind(&self) -> &str {
        self.header("kind").unwrap()
    }
}

#[test]
fn each_is_replayed_as_its_kind() {
    for bug in Regression::live() {
        let ran = irmut(&["replay", &bug.path], "");
        let is_found = ran.status == Some(1) && ran.stdout.contains(&format!(".ll: {}: ", bug.kind()));
        if !is_found && bug.is_wrong_code() {
            let said = irmut(&["check", "--codegen", &bug.path], "").stdout;
            if said.contains("is missing") || said.contains("is known to get") {
                say_skipped(&format!("{}: {said}", bug.path));
                continue;
            }
        }
        assert!(is_found, "{}: {}{}", bug.path, ran.stdout, ran.stderr);
    }
}

/// Wrong code needs a linker too, and `wrong_code.rs` tries a report's commands for that.
#[test]
fn llvms_own_tools_show_each() {
    for bug in Regression::live().filter(|bug| !bug.is_wrong_code()) {
        let (tool, flags) = match (bug.header("codegen"), bug.header("passes")) {
            (Some(flags), _) => ("llc", format!("{flags} -verify-machineinstrs")),
            // Without this, opt also aborts on harmless input.
            (_, Some("instcombine")) => ("opt", "-S -passes=instcombine<no-verify-fixpoint>".to_owned()),
            (_, passes) => ("opt", format!("-S -passes={}", passes.unwrap())),
        };
        let arguments: Vec<_> = flags.split(' ').chain(["--disable-symbolication"]).collect();
        let ran = run(&llvm_tool(tool), &arguments, bug.text.as_bytes());
        if bug.kind() == "miscompile" {
            let checked = irmut(&["check", &bug.path, "-"], &ran.stdout);
            assert!(
                checked.stdout.starts_with("miscompile"),
                "{}: {}{}",
                bug.path,
                checked.stdout,
                ran.stderr
            );
        } else {
            assert_eq!(ran.status, None, "{} did not die of a signal: {}", bug.path, ran.stderr);
        }
    }
}

#[test]
fn the_manual_lists_each_with_its_kind() {
    let page = std::fs::read_to_string(project("docs/bugs.md")).unwrap();
    let all = Regression::all();
    for bug in &all {
        let link = format!("/{}) | {} |", bug.path.rsplit('/').next().unwrap(), bug.kind());
        assert!(page.contains(&link), "docs/bugs.md lacks {link}");
    }
    assert_eq!(page.matches("](../corpus/regressions/").count(), all.len());
}

#[test]
fn a_scalable_type_that_the_target_lacks_is_no_bug() {
    let flags = ["-mtriple=riscv64", "-mattr=+v"];
    let code = "define <vscale x 2 x float> @f(<vscale x 2 x i128> %x) {
                  %r = sitofp <vscale x 2 x i128> %x to <vscale x 2 x float>
                  ret <vscale x 2 x float> %r
                }";
    assert_ne!(run(&llvm_tool("llc"), &flags, code.as_bytes()).status, Some(0));
    let ran = irmut(&["replay", "-"], format!("; codegen: {}\n{code}", flags.join(" ")));
    assert_eq!(ran.stdout, "files=1 findings=0 unusable=0\n", "{}", ran.stderr);
}

#[test]
fn a_vscale_that_the_processor_lacks_is_no_bug() {
    let code = "define void @f() vscale_range(1,2) { ret void }";
    assert_ne!(run(&llvm_tool("llc"), &["-mtriple=riscv64", "-mattr=+v"], code.as_bytes()).status, Some(0));
    let ran = irmut(&["replay", "-"], format!("; codegen: -mtriple=riscv64 -mattr=+v\n{code}"));
    assert_eq!(ran.stdout, "files=1 findings=0 unusable=0\n", "{}", ran.stderr);
}
