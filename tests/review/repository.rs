//! A small project with a pass plugin, its test and a patch, as an author has them.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use crate::common::running::{Running, names, stat};
use crate::common::{Ran, compiled_once, run, shared_library, text};

/// A fold that is right.
pub const OR_ZERO: &str = "  if (opcode == LLVMOr && is_zero(right))\n    return left;\n";
/// A fold that is right on its test, and wrong for any other constant.
pub const ADD_ANY: &str = "  if (opcode == LLVMAdd && LLVMIsAConstantInt(right)) {\n    LLVMValueRef result = left;\n    return result;\n  }\n";
/// That fold, mended.
pub const ADD_ZERO: &str = "  if (opcode == LLVMAdd && is_zero(right)) {\n    LLVMValueRef result = left;\n    return result;\n  }\n";

pub const TEST: &str = "; RUN: opt -passes=reviewed -S %s
define i8 @earlier(i8 %x) {
  %r = or i8 %x, 0
  ret i8 %r
}
define i8 @added(i8 %x) {
  %r = add i8 %x, 0
  ret i8 %r
}
";

fn source(folds: &str) -> String {
    let start = "#include <assert.h>\n#include <llvm-c/Core.h>\n
static int is_zero(LLVMValueRef value) { return LLVMIsAConstantInt(value) && LLVMIsNull(value); }\n
LLVMValueRef fold(LLVMValueRef instruction) {
  if (!LLVMIsABinaryOperator(instruction))
    return 0;
  LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  LLVMValueRef left = LLVMGetOperand(instruction, 0), right = LLVMGetOperand(instruction, 1);\n";
    format!("{start}{folds}\n  // Nothing applies.\n  return 0;\n}}\n")
}

pub struct Repository(tempfile::TempDir);

impl Repository {
    /// Its baseline, `old.so`, has these folds, and its first commit has no test of an `add`.
    pub fn new(folds: &str) -> Self {
        let repository = Self(tempfile::tempdir().unwrap());
        repository.write("old/test/a.ll", TEST.split("define i8 @added").next().unwrap());
        repository.write("old/lib/fold.c", &source(folds));
        repository.write("test/a.ll", TEST);
        repository.edit(folds);
        repository.build("old.so", &[]);
        repository
    }

    /// One whose `new.so` has `patch` after the folds of the baseline.
    pub fn patched(folds: &str, patch: &str) -> Self {
        let repository = Self::new(folds);
        repository.edit(&format!("{folds}{patch}"));
        repository.build("new.so", &[]);
        repository
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn shell(&self, line: &str) -> Ran {
        run("sh", &["-c", &format!("cd '{}' && {line}", text(self.0.path()))], b"")
    }

    /// Saves the source with these folds, and `my.diff` with all that has changed.
    pub fn edit(&self, folds: &str) {
        self.write("lib/fold.c", &source(folds));
        self.shell("ln -sfn . new; for f in lib/fold.c test/a.ll; do diff -u old/$f new/$f; done > my.diff");
    }

    pub fn build(&self, plugin: &str, flags: &[&str]) {
        static SHELL: LazyLock<String> = LazyLock::new(|| compiled_once("reviewed", &["-c", "-DNDEBUG"]));
        let headers = run(&irmut::ir::llvm_tool("llvm-config"), &["--includedir"], b"").stdout;
        let source = self.path("lib/fold.c");
        let _ = fs::remove_file(self.path(plugin));
        shared_library(
            &self.path(plugin),
            "",
            &[&["-g1", "-I", headers.trim(), text(&source), &SHELL], flags].concat(),
        );
    }

    fn enter(&self, folder: &str) -> String {
        format!("cd '{}'", text(&self.path(folder)))
    }

    pub fn irmut(&self, arguments: &str) -> Ran {
        Running::after(&self.enter(""), &Vec::from_iter(arguments.split(' '))).finish()
    }

    pub fn start_in(&self, folder: &str, arguments: &str) -> Running {
        let arguments = Vec::from_iter(arguments.split(' ').chain(["--seed=1"]));
        Running::campaign_after(&self.enter(folder), &self.path("out"), &arguments)
    }

    /// A campaign that ends once it has made enough runs for a verdict, and no alarm waits.
    pub fn campaign(&self, arguments: &str) -> Ran {
        let out = self.path("out");
        let earlier = stat(&out, "execs");
        let is_done = || stat(&out, "execs") > earlier + 500 && names(&out.join("pending")).is_empty();
        self.start_in("", arguments).stop_when("it has run", is_done)
    }

    /// The sentence that the summary leads with, which must also lead the page and the comment.
    pub fn lead<'r>(&self, campaign: &'r Ran) -> &'r str {
        let lead = campaign.stdout.lines().next().unwrap();
        assert!(self.irmut("report out --markdown").stdout.starts_with(&format!("**{lead}**\n")), "{lead}");
        self.irmut("report out -o -").printed(0, &[&format!("</h1>\n<p><strong>{lead}</strong>")]);
        lead
    }
}

/// The arguments of a whole review.
pub const REVIEW: &str = "--diff=my.diff --plugin=new.so --baseline-plugin=old.so --strategy=constant";
