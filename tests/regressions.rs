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

    fn live_in(version: &str) -> impl Iterator<Item = Self> {
        let mut live = Self::all();
        live.retain(|bug| bug.header("live").unwrap().contains(version) && !bug.needs_assertions());
        if live.is_empty() {
            say_skipped(&format!("no regression is known to be live in LLVM {version}"));
        }
        live.into_iter()
    }

    fn header(&self, key: &str) -> Option<&str> {
        Some(common::header(&self.text, key)).filter(|value| !value.is_empty())
    }

    fn needs_assertions(&self) -> bool {
        self.header("needs") == Some("assertions")
    }

    fn is_wrong_code(&self) -> bool {
        self.header("codegen").is_some() && self.kind() == "miscompile"
    }

    fn kind(&self) -> &str {
        self.header("kind").unwrap()
    }
}

/// `llvm` names a subject, whose version is `version`.
fn replay_each(llvm: &str, version: &str) {
    for bug in Regression::live_in(version) {
        let ran = irmut(&["check", "--json", "--llvm", llvm, &bug.path], "");
        let said: serde_json::Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
        if bug.is_wrong_code() && common::skips_for_want_of_a_machine(&bug.path, &said) {
            continue;
        }
        let is_newest = bug.header("live").unwrap().ends_with(version);
        assert!(
            said["verdict"] == bug.kind()
                && (!is_newest || said["severity"] == bug.header("severity").unwrap()),
            "{}: {said}",
            bug.path
        );
    }
}

#[test]
fn each_shows_its_kind_and_severity() {
    replay_each(&irmut::ir::LLVM_MAJOR.to_string(), &llvm_version());
}

#[test]
fn each_shows_its_kind_and_severity_on_llvm_23() {
    let Ok(llvm) = std::env::var("IRMUT_TEST_LLVM23") else {
        return say_skipped("IRMUT_TEST_LLVM23 is not set");
    };
    replay_each(&llvm, &irmut_run::Subject::named(&llvm).unwrap().version());
}

#[test]
fn each_that_needs_assertions_fails_its_own() {
    let Some(llvm) = common::with_assertions() else { return };
    let mut failures = std::collections::HashSet::new();
    for bug in Regression::all().into_iter().filter(Regression::needs_assertions) {
        let ran = irmut(&["replay", "--llvm", &llvm, &bug.path], "");
        ran.printed(1, &[bug.header("assertion").unwrap()]);
        // The message and the first frames, without the file's name and the command.
        let failure = ran.stdout.lines().skip(1).take(6).collect::<String>();
        assert!(failures.insert(failure), "{} is a double", bug.path);
    }
    assert!(failures.len() >= 25);
}

/// Wrong code needs a linker too, and `wrong_code.rs` tries a report's commands for that.
#[test]
fn llvms_own_tools_show_each() {
    for bug in Regression::live_in(&llvm_version()).filter(|bug| !bug.is_wrong_code() && bug.kind() != "hang")
    {
        let (tool, flags) = match (bug.header("codegen"), bug.header("passes")) {
            (Some(flags), _) => ("llc", format!("{flags} -verify-machineinstrs")),
            // Without this, opt also aborts on harmless input.
            (_, Some("instcombine")) => ("opt", "-S -passes=instcombine<no-verify-fixpoint>".to_owned()),
            (_, passes) => ("opt", format!("-S -codegen-opt-level=2 -passes={}", passes.unwrap())),
        };
        let options = bug.header("options").unwrap_or_default().split_whitespace();
        let arguments: Vec<_> = flags.split(' ').chain(options).chain(["--disable-symbolication"]).collect();
        let ran = run(&llvm_tool(tool), &arguments, bug.text.as_bytes());
        if bug.kind() == "miscompile" {
            let checked = irmut(&["check", &bug.path, "-"], &ran.stdout).stdout;
            assert!(checked.starts_with("miscompile"), "{}: {checked}{}", bug.path, ran.stderr);
        } else {
            assert_eq!(ran.status, None, "{} did not die of a signal: {}", bug.path, ran.stderr);
        }
    }
}

#[test]
fn the_manual_lists_each_as_its_comments_say() {
    let page = std::fs::read_to_string(project("docs/bugs.md")).unwrap();
    let all = Regression::all();
    for bug in &all {
        let link = format!("/{}) |", bug.path.rsplit('/').next().unwrap());
        let (above, row) = page.split_once(&link).expect(&link);
        assert!(row.lines().next().unwrap().contains(bug.header("what").unwrap()), "{link}");
        if bug.needs_assertions() {
            assert!(above.contains("## Failed assertions"), "{link}");
            continue;
        }
        let cells: Vec<_> = row.lines().next().unwrap().split(" | ").map(str::trim).collect();
        let [severity, on_22, on_23, thread, ..] = cells[..] else { panic!("{cells:?}") };
        let is_live =
            |major| bug.header("live").unwrap().split(' ').any(|version| version.starts_with(major));
        assert!(
            Some(severity) == bug.header("severity")
                && [on_22, on_23].map(|state| state == "live") == ["22.", "23."].map(is_live)
                && thread.contains(bug.header("thread").unwrap_or_default())
                && above.contains("## No longer bugs") == bug.header("legal").is_some(),
            "{}: run scripts/update-bugs",
            bug.path
        );
    }
    assert_eq!(page.matches("](../corpus/regressions/").count(), all.len());
}

#[test]
fn a_scalable_type_or_a_vscale_that_the_processor_lacks_is_no_bug() {
    let flags = ["-mtriple=riscv64", "-mattr=+v"];
    let wide = "define <vscale x 2 x float> @f(<vscale x 2 x i128> %x) {
                  %r = sitofp <vscale x 2 x i128> %x to <vscale x 2 x float>
                  ret <vscale x 2 x float> %r
                }";
    for code in [wide, "define void @f() vscale_range(1,2) { ret void }"] {
        assert_ne!(run(&llvm_tool("llc"), &flags, code.as_bytes()).status, Some(0));
        let ran = irmut(&["replay", "-"], format!("; codegen: {}\n{code}", flags.join(" ")));
        assert_eq!(ran.stdout, "files=1 findings=0 unusable=0\n", "{}", ran.stderr);
    }
}
