//! `--llvm` and `--baseline`, on Debian's LLVM 16 and 19, on rustc's, and on 23 where `IRMUT_TEST_LLVM23` names it.

mod common;

use std::fs;
use std::path::Path;

use common::running::Running;
use common::{ADD, IRMUT, Ran, header, irmut, path, project, run, say_skipped, shared_library, text, twin};
use irmut::ir::llvm_tool;

/// What `--llvm` takes for this LLVM. If the machine lacks it, the test says that it skips it.
fn llvm(name: &str) -> Option<String> {
    let name = std::env::var(format!("IRMUT_TEST_LLVM{name}")).unwrap_or(name.to_owned());
    let ran = irmut(&["replay", "-", "--passes=gvn", "--llvm", &name], ADD);
    if ran.stderr.contains("`irmut llvms` lists what is here") {
        say_skipped(&format!("this machine has no LLVM {name}"));
        return None;
    }
    assert_eq!(ran.status, Some(0), "{}", ran.stderr);
    Some(name)
}

/// The rows of `replay`'s table: a file, and whether it fires on each LLVM.
fn table(ran: &Ran) -> Vec<(&str, Vec<bool>)> {
    let rows = ran.stdout.lines().skip(1).filter_map(|row| row.rsplit_once("  "));
    let fires = |cell| !["ok", "inconclusive"].contains(&cell);
    assert!(!ran.stdout.contains("unusable  ") && ran.stdout.ends_with("unusable=0\n"), "{}", ran.stderr);
    rows.map(|(cells, file)| (file, cells.split_whitespace().map(fires).collect())).collect()
}

#[test]
fn known_bugs_fire_on_just_the_versions_that_their_files_name() {
    let (Some(_), Some(_)) = (llvm("16"), llvm("19")) else { return };
    let cases = fs::read_dir(project("tests/data/bugs")).unwrap();
    let files: Vec<_> =
        cases.map(|case| case.unwrap().path().join("before.ll").display().to_string()).collect();
    let arguments = ["replay", "--timeout=1", "--llvm=16", "--llvm=19"];
    let ran = irmut(&arguments.into_iter().chain(files.iter().map(|file| &**file)).collect::<Vec<_>>(), "");
    let (versions, rows): (Vec<_>, _) = (ran.stdout.split_whitespace().take(2).collect(), table(&ran));
    assert_eq!(rows.len(), files.len());
    for (file, fires) in rows {
        let text = fs::read_to_string(file).unwrap();
        for (version, fires) in versions.iter().zip(fires) {
            assert!(
                !header(&text, if fires { "fixed" } else { "live" }).contains(version),
                "{file} on {version}"
            );
        }
    }
}

#[test]
fn the_regressions_fire_on_23_as_recorded() {
    let Some(newer) = llvm("23") else { return };
    let recorded = fs::read_to_string(project("tests/data/regressions-on-23.tsv")).unwrap();
    let recorded: Vec<_> = recorded.lines().skip(1).filter_map(|line| line.split_once('\t')).collect();
    let files: Vec<_> =
        recorded.iter().map(|(name, _)| path(&format!("corpus/regressions/{name}.ll"))).collect();
    let arguments = ["replay", "--llvm", &newer].into_iter().chain(files.iter().map(|file| &**file));
    let ran = irmut(&arguments.collect::<Vec<_>>(), "");
    assert!(ran.stdout.ends_with("unusable=0\n"), "{}", ran.stderr);
    if !ran.stdout.contains("LLVM 23.1.3 ") {
        return say_skipped("the record is of LLVM 23.1.3");
    }
    for (name, status) in recorded {
        assert_eq!(ran.stdout.contains(&format!("/{name}.ll: ")), status == "live", "{name} is {status}");
    }
}

#[test]
fn nearly_every_mutant_gets_in_and_back() {
    for llvm in ["16", "19", "23", "rustc"].into_iter().filter_map(llvm) {
        let passes = "--passes=function(sroa,instcombine),cgscc(function-attrs)";
        let ran = irmut(&["survey", "--llvm", &llvm, passes, "--count=300", "--chain=2"], "");
        let lost = ran.stdout.lines().filter(|line| line.contains("cannot read"));
        let lost: u32 =
            lost.map(|line| line.split_whitespace().next().unwrap().parse::<u32>().unwrap()).sum();
        assert!(ran.stdout.contains(" ok=") && lost <= 9, "{llvm}: {}{}", ran.stdout, ran.stderr);
    }
}

#[test]
fn an_outside_llvm_gives_the_same_reductions_and_causes_as_when_it_is_built_in() {
    for (passes, text) in [
        ("sroa,trigger-crash-function,gvn", ADD.to_owned()),
        ("function(sroa,trigger-verifier-error)", ADD.to_owned()),
        ("default<O2>", fs::read_to_string(project("corpus/regressions/switch-table-one-short.ll")).unwrap()),
        ("default<O2>", fs::read_to_string(project("corpus/regressions/fshl-by-zero-lane.ll")).unwrap()),
    ] {
        let [inside, outside] = [irmut::ir::LLVM_MAJOR.to_string(), twin()]
            .map(|llvm| irmut(&["reduce", "-", "--passes", passes, "--llvm", &llvm], &text));
        assert!(inside.status == Some(1) || !passes.contains("trigger"), "{}", inside.stderr);
        assert_eq!(outside.stdout, inside.stdout, "{}", outside.stderr);
        // The frames of a crash end in other callers.
        let cause = |ran: &Ran| {
            ran.stderr.lines().nth(1).unwrap_or_default().split(" at ").next().unwrap().to_owned()
        };
        assert_eq!(cause(&outside), cause(&inside));
    }
}

#[test]
fn a_hang_and_a_back_ends_crash_are_found_and_named_in_the_helper() {
    let Some(older) = llvm("19") else { return };
    let file = path("tests/data/bugs/instcombine-smax-hang/before.ll");
    irmut(&["replay", "--timeout=1", "--llvm", &older, &file, "--llvm=16"], "").printed(1, &["hang"]);
    let text = "; codegen: -mtriple=x86_64\n; kind: crash\ndefine i32 @f(i32 %x) {
        %c = call i32 @llvm.x86.sse42.crc32.32.32(i32 %x, i32 7)\n ret i32 %c }";
    irmut(&["replay", "-", "--llvm", &older], text).printed(1, &["Cannot select", "CannotYetSelect"]);
    irmut(&["replay", "-", "--llvm", &older, "--codegen", "--mcpu=haswell"], text).printed(0, &[]);
}

#[test]
fn a_probe_can_outlive_each_crash_of_a_helper() {
    struct Survivor;
    impl irmut_run::Probe for Survivor {
        fn outlives_helper(&self) -> bool {
            true
        }
    }
    let Some(name) = llvm("19") else { return };
    let job = irmut_run::Job::on(&irmut_run::Subject::named(name).unwrap());
    let run = |passes| {
        irmut_run::Harness::new(&job.with_passes(passes)).unwrap().run(ADD.as_bytes(), &mut Survivor)
    };
    for _ in 0..2 {
        let end = run("trigger-crash-function");
        assert!(
            matches!(end, Err(irmut_run::Unusable::Fatal { stacks, .. }) if stacks.starts_with("stack "))
        );
        assert!(run("gvn").unwrap().finding().is_none());
    }
}

#[test]
fn only_a_finding_that_the_baseline_lacks_sets_the_status() {
    let Some(older) = llvm("16") else { return };
    for (case, status, label) in [
        ("clamp-fcmp-ninf", 0, "It is old: LLVM 16."),
        ("frexp-twice", 1, "is unknown"),
        ("indvars-zext-of-sum", 1, "It is new: LLVM 16."),
    ] {
        let file = path(&format!("tests/data/bugs/{case}/before.ll"));
        irmut(&["replay", &file, "--llvm=19", "--baseline", &older], "").printed(status, &[label]);
    }
}

#[cfg(feature = "campaign")]
#[test]
fn a_campaign_has_block_coverage_and_labels_its_findings() {
    use common::running::{finding_with, stat};
    let (Some(older), Some(as_buggy), Some(rustcs)) = (llvm("16"), llvm("19"), llvm("rustc")) else { return };
    let folder = tempfile::tempdir().unwrap();
    let (out, seed) = (folder.path(), path("tests/data/bugs/select-maxnum-ninf/before.ll"));
    let fuzz = |baseline: &str| {
        let own = [&seed, "--passes=instcombine", "--strategy=exact", "--seed=1"];
        Running::campaign(out, &[&own[..], &["--llvm", &older, "--baseline", baseline]].concat())
    };
    let new = || finding_with(out, "report.md", &["LLVM 16.", "It is new: LLVM 2"]);
    let mut first = fuzz(&rustcs);
    first.line_with("found new, poison");
    let ran = first.stop_when("it has reached many blocks", || stat(out, "blocks") > 1000);
    ran.said(1, &["fuzzing LLVM 16.", "breakpoints on"]).printed(1, &["new, poison"]);
    assert!(new().is_some());

    let execs = stat(out, "execs");
    let ran = fuzz(&as_buggy).stop_when("it has run again", || stat(out, "execs") > execs);
    assert!(ran.stdout.contains("old, poison"), "{}", ran.stdout);
}

#[test]
fn a_newer_llvms_file_needs_that_llvm_and_its_reproducer_has_its_spelling() {
    let file = path("tests/data/people/clang-23.ll");
    for text in [&*fs::read_to_string(&file).unwrap(), "@g = global half +inf", "declare b8 @f()"] {
        irmut(&["replay", "-"], text).said(2, &["newer", "--llvm"]);
    }
    let mistyped = irmut(&["replay", "-"], "define i8 @f() { %r = add nsv i8 1, 1\n ret i8 %r }");
    assert!(!mistyped.stderr.contains("newer"));

    let Some(newer) = llvm("23") else { return };
    assert_eq!(irmut(&["replay", &file, "--llvm", &newer], "").stdout, "files=1 findings=0 unusable=0\n");
    let text =
        "; passes: trigger-crash-function\ndefine half @f() denormal_fpenv(preservesign) { ret half +inf }";
    irmut(&["replay", "-", "--llvm", &newer], text)
        .printed(1, &["ret half +inf", "denormal_fpenv(preservesign)"]);
    irmut(&["replay", "-", "--llvm", &newer], "declare b8 @f()").said(2, &["reads it, but irmut"]);
}

#[test]
fn a_report_has_a_command_that_works_where_there_is_no_opt() {
    let Some(rustcs) = llvm("rustc") else { return };
    let folder = tempfile::tempdir().unwrap();
    let [out, report] =
        ["reduced.ll", "report.md"].map(|name| folder.path().join(name).display().to_string());
    let passes = "--passes=trigger-crash-function";
    irmut(&["reduce", "-", passes, "--llvm", &rustcs, "-o", &out, "--report", &report], ADD);
    let report = fs::read_to_string(report).unwrap();
    let command = report.lines().find_map(|line| line.strip_prefix("irmut ")).unwrap();
    let script = format!("cd '{}' && {IRMUT} {command}", folder.path().display());
    assert!(run("sh", &["-c", &script], b"").stdout.contains("crashed in the pass trigger-crash-function"));
}

#[test]
fn what_cannot_be_tested_is_refused_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name).display().to_string();
    let library = |name, source, flags: &[&str]| shared_library(&folder.path().join(name), source, flags);
    let (other, api) = (library("libother.so", "void f() {}", &[]), "void LLVMContextCreate() {}");
    let gone = library("libgone.so", "", &["-Wl,-soname,libgone.so.1"]);
    let orphan = library("orphan.so", api, &["-Wl,--no-as-needed", &gone]);
    let mut foreign = fs::read(library("foreign.so", api, &[])).unwrap();
    // The machine in the ELF header becomes RISC-V.
    foreign[18] = 243;
    fs::write(file("foreign.so"), foreign).unwrap();
    let twin = twin();
    for (arguments, cause) in [
        (&[&*file("missing")][..], "No such file"),
        (&[&path("Cargo.toml")], "not a shared library"),
        (&[&path("docs")], "no libLLVM.so"),
        (&[&other], "it is not LLVM"),
        (&[&file("foreign.so")], "built for Riscv64"),
        (&[&orphan], "libgone.so.1: cannot open"),
        (&[&library("old.so", api, &[])], "LLVM 16 or newer"),
        (&["99"], "no library of that version"),
        (&[&twin, "--llvm-option=-no-such-option"], "no option -no-such-option"),
        (&[&twin, "--llvm-option=-inline-threshold=many"], "refuses the value"),
        (&[&twin, "--llvm-option=-version"], "refuses the value"),
        (&[&twin, "--passes=gnv"], "unknown pass name 'gnv'"),
        (&[&twin, "--codegen", "--mcpu=z80"], "'z80' is not a recognized processor"),
        (&[&twin, "--codegen", "--mattr=+sve"], "'+sve' is not a recognized feature"),
    ] {
        irmut(&[&["replay", "-", "--llvm"], arguments].concat(), ADD).said(2, &[cause]);
    }
}

#[test]
fn llvms_lists_the_built_in_one_first_and_each_by_a_name_that_works() {
    let listed: Vec<serde_json::Value> =
        serde_json::from_str(&irmut(&["llvms", "--json"], "").stdout).unwrap();
    assert!(listed[0]["built_in"] == true && listed[0]["version"] == irmut::ir::llvm_version());
    for row in listed.iter().filter(|row| row["error"].is_null()) {
        let [name, version] = ["name", "version"].map(|key| row[key].as_str().unwrap());
        let Ran { stdout, stderr, .. } =
            irmut(&["replay", "-", "--passes=trigger-crash-module", "--llvm", name], ADD);
        let has_crashed = stdout.contains(&format!("LLVM {version} crashed"));
        assert!(has_crashed || stderr.contains("unknown pass name"), "{row}: {stderr}");
    }
}

#[test]
fn a_tree_of_static_libraries_is_linked_once_for_each_build() {
    let ask = |arguments: &[&str]| run(&llvm_tool("llvm-config"), arguments, b"").stdout;
    // NVPTX has no assembly parser.
    let archives = ask(&["--link-static", "--libfiles", "passes", "irreader", "x86", "nvptx"]);
    let folder = tempfile::tempdir().unwrap();
    let lib = folder.path().join("build/lib");
    fs::create_dir_all(&lib).unwrap();
    for archive in archives.split_whitespace().map(Path::new) {
        std::os::unix::fs::symlink(archive, lib.join(archive.file_name().unwrap())).unwrap();
    }
    let setup = format!("export IRMUT_LLVM='{0}/build' XDG_CACHE_HOME='{0}/cache'", text(folder.path()));
    let replay =
        |flag| Running::after(&setup, &["replay", &path("tests/data/planted/division.ll"), flag]).finish();
    replay("--passes=trigger-crash-function")
        .said(1, &["linking the static libraries"])
        .printed(1, &["runPasses"]);
    let again = replay("--codegen");
    assert_eq!(again.stdout + &again.stderr, "files=1 findings=0 unusable=0\n");
    replay("--mtriple=aarch64").said(2, &["built without a target for aarch64"]);

    let cached = || {
        walkdir::WalkDir::new(folder.path().join("cache"))
            .into_iter()
            .flatten()
            .find(|it| it.file_name() == "libLLVM.so")
    };
    fs::File::options().write(true).open(cached().unwrap().path()).unwrap().set_len(1 << 20).unwrap();
    replay("--codegen").said(0, &["linking the static libraries"]);

    fs::rename(folder.path().join("build"), folder.path().join("moved")).unwrap();
    let (setup, lib) = (setup.replace("/build", "/moved"), folder.path().join("moved/lib"));
    fs::remove_file(lib.join("libLLVMCore.a")).unwrap();
    fs::write(lib.join("libLLVMCore.a"), "half written").unwrap();
    Running::after(&setup, &["replay", "-"]).finish().said(2, &["libLLVMCore.a"]);
    assert!(cached().is_none());
}

#[test]
fn a_pipeline_that_an_llvm_refuses_by_dying_is_no_finding() {
    let Some(llvm) = llvm("23") else { return };
    irmut(&["replay", "-", "--passes=default<Oz>", "--llvm", &llvm], ADD).said(2, &["Oz"]);
}

#[test]
fn a_pass_is_not_blamed_for_what_its_namesake_does_to_the_caller() {
    let Some(llvm) = llvm("23") else { return };
    let file = project("corpus/regressions/powerpc-atomic-umax-of-a-byte.ll");
    let ran = irmut(&["check", &file.display().to_string(), "--llvm", &llvm], "");
    if ran.stdout.starts_with("inconclusive") {
        return say_skipped("PowerPC's code cannot be run here");
    }
    assert!(ran.stdout.contains("made wrong code in SelectionDAG"), "{}", ran.stdout);
}
