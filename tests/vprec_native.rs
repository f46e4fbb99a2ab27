//! C programs through clang, `irmut apply vprec` and a link with the runtime.

mod common;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

const VERIFICARLO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/vprec/tests/data");
const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/vprec");

fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Cargo leaves it beside the tests, as the library is a dependency of theirs.
fn runtime(extension: &str) -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("libirmut_vprec").with_extension(extension)
}

struct Program(TempDir);

impl Program {
    fn build(folder: &str, file: &str, flags: &str, library: &str) -> Self {
        let program = Self(TempDir::new().unwrap());
        fs::copy(Path::new(folder).join(file), program.0.path().join(file)).unwrap();
        succeed(program.clang().args(flags.split(' ')).args(["-S", "-emit-llvm", file, "-o", "plain.ll"]));
        succeed(
            program
                .command(env!("CARGO_BIN_EXE_irmut"))
                .args(["apply", "vprec", "plain.ll", "-o", "vprec.ll"]),
        );
        let level = flags.split(' ').next().unwrap();
        succeed(
            program.clang().args([level, "vprec.ll", "-lm", "-pthread", "-o", "vprec"]).arg(runtime(library)),
        );
        program
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_remove("VFC_BACKENDS").env_remove("VFC_BACKENDS_FROM_FILE");
        command
    }

    fn clang(&self) -> Command {
        self.command(irmut::ir::llvm_tool("clang"))
    }

    fn instrumented(&self) -> Command {
        self.command(self.0.path().join("vprec"))
    }

    fn run(&self, options: &str) -> String {
        let files = "--prec-output-file=profile --prec-log-file=log";
        succeed(self.instrumented().env("VFC_BACKENDS", format!("libinterflop_vprec.so {files} {options}")))
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

/// The lines of each record, by id.
fn records(profile: &str) -> BTreeMap<&str, Vec<&str>> {
    let mut records = BTreeMap::<_, Vec<_>>::new();
    let mut id = "";
    for line in profile.lines() {
        if !line.starts_with("input:") && !line.starts_with("output:") {
            id = line.split('\t').next().unwrap();
        }
        records.entry(id).or_default().push(line);
    }
    records
}

/// Verificarlo's extremes take in infinities, and on a first call only an array's last element.
fn with_repaired_extremes(run: &str, profile: String) -> String {
    let repairs: &[_] = match run {
        "first" => &[
            ("input:\tv\t4\t52\t11\t300\t", "input:\tv\t4\t52\t11\t-3\t"),
            ("output:\tv\t4\t52\t11\t510\t", "output:\tv\t4\t52\t11\t-5\t"),
            ("\tv\t3\t23\t8\t7\t", "\tv\t3\t23\t8\t1\t"),
        ],
        _ => &[("333333\t-2147483648", "333333\t333334")],
    };
    repairs.iter().fold(profile, |profile, (theirs, ours)| profile.replace(theirs, ours))
}

#[test]
fn the_demo_gives_verificarlos_output_profile_and_log_in_every_mode() {
    let program = Program::build(VERIFICARLO, "demo.c", "-O0 -g -ffp-contract=off", "a");
    let reference = Path::new(VERIFICARLO).join("reference");
    fs::copy(reference.join("edited.profile"), program.0.path().join("edited")).unwrap();
    let paths = fs::read_dir(&reference).unwrap().map(|entry| entry.unwrap().path());
    let logs: Vec<_> = paths.filter(|path| path.extension().unwrap() == "log").collect();
    assert_eq!(logs.len(), 10);
    for log in logs {
        let run = log.file_stem().unwrap().to_str().unwrap();
        let expected = |extension| fs::read_to_string(log.with_extension(extension)).unwrap();
        let options = run.split_once('-').map_or(String::new(), |(instrument, mode)| {
            format!("--instrument={instrument} --mode={mode} --prec-input-file=edited")
        });
        assert_eq!(program.run(&options), expected("stdout"), "{run}");
        assert_eq!(program.read("log"), expected("log"), "{run}");
        let profile = with_repaired_extremes(run, expected("profile"));
        assert_eq!(records(&program.read("profile")), records(&profile), "{run}");
    }
}

#[test]
fn at_full_precision_an_optimised_program_is_unchanged() {
    for (flags, library) in [("-O2 -g", "a"), ("-O2 -ffp-contract=off", "so")] {
        let program = Program::build(PROGRAMS, "solver.c", flags, library);
        succeed(program.clang().args(["-O2", "plain.ll", "-lm", "-pthread", "-o", "plain"]));
        let expected = succeed(&mut program.command(program.0.path().join("plain")));
        assert_eq!(program.run(""), expected, "{flags}");
        assert_eq!(program.run("-i all -m full --prec-input-file=profile"), expected, "{flags}");

        let profile = program.read("profile");
        let threaded = profile.lines().find(|line| line.starts_with("solver.c/work/integrate/")).unwrap();
        assert!(threaded.ends_with("\t4000"), "two runs of four threads lost a call: {threaded}");
        for (line, full) in program.run("--preset=bfloat16").lines().zip(expected.lines()) {
            assert!(line != full || line.starts_with("errno"), "{flags} left {line} unrounded");
        }
    }
}

#[test]
fn pointers_reach_the_end_of_their_array_and_formats_stay_within_their_site_and_thread() {
    let program = Program::build(PROGRAMS, "sites.c", "-O0", "a");
    program.run("");
    let log = program.read("log");
    let elements: Vec<_> = log
        .lines()
        .filter(|line| line.contains("\tinput["))
        .map(|line| line.split('\t').nth(5).unwrap())
        .collect();
    assert_eq!(elements, ["0x1.8p+1", "0x1p+2", "0x1.4p+2", "0x1.8p+2", "0x1p+1", "0x1.8p+1"]);

    let coarse = ["sites.c/main/leave/0/16", "sites.c/thread/wait_inside/0/8"]
        .map(|id| format!("{id}\t0\t0\t0\t1\t2\t11\t23\t8\t1\t0\t0\ninput:\tx\t1\t52\t11\t0\t0\n"));
    fs::write(program.0.path().join("coarse"), coarse.concat()).unwrap();
    let (coarse, full) = ("0x1.4p-2", "0x1.5555555555555p-2");
    let expected = format!("inside {coarse}\nafter {full}\nthread {coarse}\nmain {full}\n");
    assert_eq!(
        program.run("-i operations --prec-input-file=coarse"),
        expected,
        "{}",
        program.read("profile")
    );
}

#[test]
fn a_bad_start_or_finish_gets_a_message_and_verificarlos_status() {
    let program = Program::build(VERIFICARLO, "demo.c", "-O0", "a");
    fs::write(program.0.path().join("bad"), "\nf\t0\t0\t0\t1\t99").unwrap();
    fs::write(program.0.path().join("backends"), "libinterflop_vprec.so -m ib\r\nignored").unwrap();
    let check = |Output { status, stdout, stderr }: Output, expected_status, ran: bool, message: &str| {
        let stderr = String::from_utf8(stderr).unwrap();
        assert_eq!((status.code(), stdout.starts_with(b"blend")), (Some(expected_status), ran), "{stderr}");
        assert!(stderr.contains(message) && stderr.is_empty() == message.is_empty(), "{stderr}");
    };
    let cases = [
        ("--preset=fp24", 0, true, "--precision-binary64=16"),
        ("--help", 0, false, ""),
        ("--range-binary32=9", 1, false, "--range-binary32: 9 is outside 2 to 8"),
        ("--fast", 64, false, "--fast"),
        ("--prec-input-file=bad", 1, false, "bad: line 2, field 6 (binary64 precision)"),
        ("--prec-input-file=missing", 1, false, "cannot read the profile missing"),
        ("--prec-log-file=missing/log", 1, false, "cannot create the log missing/log"),
        ("--prec-output-file=missing/profile", 1, true, "cannot write the profile"),
    ];
    let with = |options| {
        let mut command = program.instrumented();
        command.env("VFC_BACKENDS", format!("libinterflop_vprec.so {options}"));
        command
    };
    for (options, status, ran, message) in cases {
        check(with(options).output().unwrap(), status, ran, message);
    }
    check(with("").env("VFC_BACKENDS_SILENT_LOAD", "True").output().unwrap(), 0, true, "");
    check(program.instrumented().output().unwrap(), 1, false, "VFC_BACKENDS is not set");
    check(
        program.instrumented().env("VFC_BACKENDS_FROM_FILE", "backends").output().unwrap(),
        0,
        true,
        "--mode=ib",
    );
}

#[test]
fn the_interpreter_gives_the_same_profile_and_log_as_the_native_program() {
    let program = Program::build(VERIFICARLO, "demo.c", "-O0 -g -ffp-contract=off", "a");
    fs::copy(Path::new(VERIFICARLO).join("reference/edited.profile"), program.0.path().join("edited"))
        .unwrap();
    let options = "-i all -m full --prec-input-file=edited";
    program.run(options);
    let options = format!("{options} --prec-output-file=profile2 --prec-log-file=log2");
    succeed(program.command(env!("CARGO_BIN_EXE_irmut")).args(["run", "plain.ll", "--vprec", &options]));
    assert_eq!(program.read("log2"), program.read("log"));
    assert_eq!(program.read("profile2"), program.read("profile"));
}

#[test]
fn fused_operations_and_casts_are_rounded_on_request() {
    let text = "define { <2 x float>, double, float } @f(double %x) {
      %cast = fptrunc double %x to float
      %fused = call double @llvm.fma.f64(double %x, double 1.0, double 0.0)
      %pair = fdiv <2 x float> splat (float 1.0), <float 3.0, float poison>
      %a = insertvalue { <2 x float>, double, float } poison, <2 x float> %pair, 0
      %b = insertvalue { <2 x float>, double, float } %a, double %fused, 1
      %c = insertvalue { <2 x float>, double, float } %b, float %cast, 2
      ret { <2 x float>, double, float } %c
    }";
    let cases = [
        ("--vprec --preset=bfloat16", 0, "pass --inst-fma\n{<0.33398438, poison>, 1.1, 1.1}"),
        (
            "--vprec --preset=bfloat16 --inst-fma --inst-cast",
            0,
            "{<0.33398438, poison>, 1.1015625, 1.1015625}",
        ),
        ("--vprec --preset=half", 2, "--vprec: --preset: \"half\" is none of"),
        ("--inst-cast", 2, "need --vprec"),
    ];
    for (arguments, status, expected) in cases {
        let ran = common::irmut(&Vec::from_iter(format!("run - --args=1.1 {arguments}").split(' ')), text);
        assert!(ran.status == Some(status) && (ran.stderr + &ran.stdout).contains(expected), "{arguments}");
    }
}

#[test]
fn a_handler_forgets_the_sites_that_its_exception_left() {
    let text = "declare void @may_throw()
    declare i32 @personality(...)
    define void @f() personality ptr @personality {
      invoke void @may_throw() to label %done unwind label %handler
    handler:
      %exception = landingpad ptr catch ptr null
      br label %done
    done:
      ret void
    }";
    let mut module = irmut::ir::Module::parse(text).unwrap();
    irmut::Transform::Vprec.apply(&mut module);
    let step = |step: irmut::ir::Instruction| {
        step.callee().map_or(step.opcode().name().into(), |callee| callee.name())
    };
    let steps: Vec<_> = module.instructions().map(step).collect();
    assert_eq!(steps, ["irmut_vprec_depth", "may_throw", "landingpad", "irmut_vprec_unwind", "br", "ret"]);
}
