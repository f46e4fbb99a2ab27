//! A stranger's file does no harm to whoever runs irmut on it.

mod common;

use std::fs;
use std::process::Command;

use tempfile::TempDir;

/// A folder with the stranger's file, `in.ll`, and a file of the reader's, `victim`.
struct Desk(TempDir);

impl Desk {
    fn with(file: &str) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        fs::write(desk.0.path().join("in.ll"), file).unwrap();
        fs::write(desk.0.path().join("victim"), "mine").unwrap();
        desk
    }

    /// Runs irmut in the folder, and returns its exit status and all that it printed.
    fn irmut(&self, words: &str) -> (Option<i32>, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_irmut"));
        let output = command.current_dir(&self.0).args(words.split_whitespace()).output().unwrap();
        (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
    }

    /// As [`Self::irmut`], and asserts that the command has changed and made no file but its own `out`.
    fn unharmed_by(&self, words: &str) -> (Option<i32>, String) {
        let names = || {
            let names = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().file_name());
            names.filter(|name| name != "out").collect::<std::collections::BTreeSet<_>>()
        };
        let (before, (status, said)) = (names(), self.irmut(words));
        assert_eq!(names(), before, "{words}: {said}");
        assert_eq!(fs::read_to_string(self.0.path().join("victim")).unwrap(), "mine", "{words}: {said}");
        (status, said)
    }
}

/// The interpreter knows nothing of assembly, and takes this for a plain `memset`.
fn with_assembly(code: &str) -> String {
    format!(
        r#"module asm ".text; .globl memset; memset: {code}; ret; .balign 8; v: .asciz \22victim\22"
        define void @f(i32 %x) {{
          %a = alloca [4096 x i8]
          call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 4096, i1 true)
          ret void
        }}"#
    )
}

/// The interpreter's NaN is positive and x86's is negative, so only the machine makes the call.
fn with_call(callee: &str, argument: &str) -> String {
    format!(
        r#"@text = private constant [{} x i8] c"{argument}\00"
        declare i32 @{callee}(ptr)
        define i32 @f(double %x, double %y) {{
          %quotient = fdiv double %x, %y
          %bits = bitcast double %quotient to i64
          %is_negative = icmp slt i64 %bits, 0
          br i1 %is_negative, label %call, label %done
        call:
          call i32 @{callee}(ptr @text)
          br label %done
        done:
          ret i32 0
        }}"#,
        argument.len() + 1
    )
}

#[test]
fn generated_code_is_stopped_at_its_first_attempt() {
    // Signal 0 only asks whether it could be sent.
    let signal_parent = "mov $110,%eax; syscall; mov %eax,%edi; xor %esi,%esi; mov $62,%eax; syscall";
    for (triple, file, named) in [
        ("x86_64", with_call("remove", "victim"), "change a file (`unlink`); it calls `remove`"),
        ("x86_64", with_call("system", "echo > victim"), "it calls `system`"),
        ("x86_64", with_assembly("lea v(%rip),%rdi; mov $87,%eax; syscall"), "`unlink`"),
        ("x86_64", with_assembly("lea v(%rip),%rdi; mov $01000,%esi; mov $2,%eax; syscall"), "`open`"),
        ("x86_64", with_assembly("lea v(%rip),%rdi; xor %esi,%esi; mov $59,%eax; syscall"), "`execve`"),
        (
            "x86_64",
            with_assembly("mov $1,%edi; mov $1,%esi; xor %edx,%edx; mov $41,%eax; syscall"),
            "`socket`",
        ),
        ("x86_64", with_assembly(signal_parent), "`kill`"),
        ("aarch64", with_assembly("mov x0,-100; adr x1,v; mov x2,0; mov x8,35; svc 0"), "`unlinkat`"),
        ("aarch64", with_assembly("mov x0,1; mov x1,1; mov x2,0; mov x8,198; svc 0"), "`socket`"),
        ("riscv64", with_assembly("li a0,-100; lla a1,v; li a2,0; li a7,35; ecall"), "`unlinkat`"),
        ("armv7", with_assembly("adr r0,v; mov r7,#10; svc #0").replace("ret;", "bx lr;"), "`unlink`"),
    ] {
        let abi = if triple == "armv7" { "gnueabihf" } else { "gnu" };
        let (status, said) =
            Desk::with(&file).unharmed_by(&format!("check in.ll --codegen --mtriple={triple}-linux-{abi}"));
        if said.contains("is missing: install") {
            common::say_skipped(&said);
        } else {
            assert!(status == Some(3) && said.contains(named), "{file}\n{said}");
        }
    }
}

#[test]
fn generated_code_cannot_read_a_private_file() {
    // The code traps if it can open the file.
    let open = "lea v(%rip),%rdi; xor %esi,%esi; mov $2,%eax; syscall; test %eax,%eax; js 1f; ud2; 1: nop";
    let (status, said) = Desk::with(&with_assembly(open)).irmut("check in.ll --codegen");
    assert_eq!(status, Some(0), "{said}");
}

#[test]
fn a_kernel_that_cannot_confine_gets_no_foreign_work() {
    let (desk, library) = (Desk::with(&format!("; passes: gvn\n{}", common::ADD)), "./no-seccomp.so");
    let source = "#define _GNU_SOURCE\n#include <dlfcn.h>\n#include <errno.h>\n#include <sys/syscall.h>
        long syscall(long n, long a, long b, long c, long d, long e, long f) {
          if (n == SYS_seccomp) return errno = ENOSYS, -1;
          return ((typeof(&syscall))dlsym(RTLD_NEXT, \"syscall\"))(n, a, b, c, d, e, f); }";
    fs::write(desk.0.path().join("k.c"), source).unwrap();
    Command::new("cc")
        .current_dir(&desk.0)
        .args(["-shared", "-fPIC", "k.c", "-o", library])
        .status()
        .unwrap();
    for (words, status) in [("", 2), ("--passes gvn", 0), ("--codegen", 3)] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_irmut"));
        command.current_dir(&desk.0).env("LD_PRELOAD", library).args(["check", "in.ll"]);
        let output = command.args(words.split_whitespace()).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{said}");
        assert_eq!(said.contains("this kernel cannot confine"), status != 0, "{said}");
    }
}

/// Each has a pass or an option that acts on the world, and the words by which irmut must name it.
const HARMFUL_JOBS: [(&str, &str); 5] = [
    (
        "; passes: lowertypetests\n; options: -lowertypetests-write-summary=victim",
        "-lowertypetests-write-summary=victim",
    ),
    ("; RUN: opt -passes=lowertypetests -lowertypetests-write-summary=victim %s", "write-summary=victim"),
    ("; codegen: -O0\n; options: -print-after-all -info-output-file=victim -time-passes", ""),
    ("; passes: dot-cfg", "change a file (`openat`) under `opt -passes=dot-cfg`"),
    ("; passes: view-cfg", "-passes=view-cfg"),
];

#[test]
fn a_files_passes_and_options_are_stopped_at_their_first_attempt() {
    let diff = "--- /dev/null\n+++ b/in.ll\n@@ -0,0 +1 @@\n+; A new test.\n";
    let outside = format!("check in.ll --llvm {}", irmut::ir::llvm_file().unwrap().display());
    for (index, (job, named)) in HARMFUL_JOBS.into_iter().enumerate() {
        let desk = Desk::with(&format!("{job}\n{}", common::ADD));
        fs::write(desk.0.path().join("diff"), diff).unwrap();
        let campaigns = ["fuzz in.ll -j1 --time 60 --out out", "fuzz --diff diff -j1 --time 60 --out out"];
        let campaigns = campaigns.into_iter().filter(|_| index == 1 && cfg!(feature = "campaign"));
        for words in ["check in.ll", "replay in.ll", "reduce in.ll", &outside].into_iter().chain(campaigns) {
            let (status, said) = desk.unharmed_by(words);
            assert!(named.is_empty() || status == Some(2) && said.contains(named), "{job}: {words}: {said}");
        }
    }
}

#[test]
fn the_users_own_options_may_write() {
    let desk = Desk::with(&format!("; passes: gvn\n{}", common::ADD));
    let (status, said) =
        desk.irmut("check in.ll --passes lowertypetests -lowertypetests-write-summary=victim");
    assert_eq!(status, Some(0), "{said}");
    assert_ne!(fs::read_to_string(desk.0.path().join("victim")).unwrap(), "mine");
}

#[test]
fn strings_are_no_commands_to_lit_or_to_a_terminal() {
    // LLVM dies with the name of a collector that it lacks, so the reducer must keep the string.
    let function = r#"define void @f() gc "RUN\3A echo hi END.\1B[2J" { ret void }"#;
    let desk = Desk::with(&format!("; passes: rewrite-statepoints-for-gc\n{function}"));
    let commands =
        ["check in.ll", "replay in.ll", "reduce in.ll --out-dir out", "report out", "report out --markdown"];
    let said = commands.map(|words| desk.irmut(words).1).concat() + &desk.irmut("check \x1b[2J.ll").1;
    assert!(
        said.contains(r"hi END.\u001b[2J") && said.contains(r"\u001b[2J.ll") && !said.contains('\x1b'),
        "{said}"
    );
    let mut tests = 0;
    for file in walkdir::WalkDir::new(desk.0.path().join("out")).into_iter().flatten() {
        let (text, name) =
            (fs::read_to_string(file.path()).unwrap_or_default(), file.file_name().to_string_lossy());
        assert!(!text.contains('\x1b'), "{name}: {text}");
        assert!(
            !name.ends_with(".ll") || !text.contains("RUN: echo") && !text.contains("END."),
            "{name}: {text}"
        );
        tests += usize::from(name == "test.ll" && text.starts_with("; RUN: opt") && text.contains("echo hi"));
    }
    assert_eq!(tests, 1);
}

/// Each input is new, so a child reads it first, and is forked while other threads hold LLVM's locks.
#[test]
fn threads_can_mutate_foreign_bytes_at_once() {
    const CALLS_EACH: u64 = 25;
    let mutate = |thread: u64| {
        let mut mutator = common::mutator();
        for call in 0..CALLS_EACH {
            let input = common::ADD.replace("@f", &format!("@f{thread}.{call}"));
            assert!(mutator.mutate_bytes(input.as_bytes(), call, 3).unwrap().starts_with(b"BC"));
        }
    };
    std::thread::scope(|scope| (0..8).for_each(|thread| _ = scope.spawn(move || mutate(thread))));
}
