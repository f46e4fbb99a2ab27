//! Whether a bug is the patch's.

use crate::common::running::finding_with;
use crate::repository::{ADD_ANY, ADD_ZERO, OR_ZERO, REVIEW, Repository};

const SUB_ANY: &str = "  if (opcode == LLVMSub)\n    return left;\n";

const OLD_THEN_NEW: &str = "; passes: reviewed
define i8 @old(i8 %x) {
  %r = sub i8 %x, 1
  ret i8 %r
}
define i8 @new(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}";

#[test]
fn an_old_miscompile_or_crash_hides_no_new_bug_in_the_next_function() {
    for old_bug in [SUB_ANY, "  if (opcode == LLVMSub)\n    __builtin_trap();\n"] {
        let repository = Repository::patched(old_bug, ADD_ANY);
        repository.write("two.ll", OLD_THEN_NEW);
        for command in ["check", "replay"] {
            let ran = repository.irmut(&format!("{command} two.ll --plugin=new.so --baseline-plugin=old.so"));
            ran.printed(1, &["@new", "It is new"]);
        }
    }
}

#[test]
fn a_failed_assertion_is_not_called_new_against_a_baseline_without_assertions() {
    let repository = Repository::patched("  assert(opcode != LLVMSub);\n", OR_ZERO);
    repository.write("two.ll", OLD_THEN_NEW);
    repository.build("plain.so", &["-DNDEBUG"]);
    let against =
        |baseline| repository.irmut(&format!("check two.ll --plugin=new.so --baseline-plugin={baseline}"));
    against("plain.so")
        .printed(1, &["Whether it is new is unknown", "plain.so (built in", "lacks the assertions"]);
    against("old.so").printed(0, &["It is old"]);
}

#[test]
fn a_finding_names_its_changed_lines_and_is_gone_once_the_patch_is_mended() {
    let repository = Repository::patched(OR_ZERO, ADD_ANY);
    let is_found = || finding_with(&repository.path("out"), "report.md", &["It is new"]).is_some();
    let ran = repository.start_in("", REVIEW).stop_when("the bug is found", is_found);
    assert!(repository.lead(ran.printed(1, &[])).starts_with("irmut: 1 finding in"));
    let parts = ["The changed lines that it runs", "lib/fold.c:15: return result;", "may lie in `fold`"];
    assert!(finding_with(&repository.path("out"), "report.md", &parts).is_some());
    repository.irmut("report out --markdown").printed(0, &parts);

    repository.edit(&format!("{OR_ZERO}{ADD_ZERO}"));
    repository.build("new.so", &[]);
    let ran = repository.campaign(REVIEW);
    assert!(repository.lead(ran.printed(0, &["no longer fires"])).starts_with("irmut: no findings in"));
}

#[test]
fn a_line_that_crashes_has_been_reached() {
    let repository =
        Repository::patched(OR_ZERO, "  if (opcode == LLVMAdd && !is_zero(right))\n    __builtin_trap();\n");
    for llvm in [String::new(), format!(" --llvm={}", crate::common::twin())] {
        let mut campaign = repository.start_in("", &format!("{REVIEW}{llvm}"));
        campaign.line_with("found new");
        campaign.stop("-INT").printed(1, &["Of 2 changed lines with code, 2 were reached"]);
        assert!(
            finding_with(&repository.path("out"), "report.md", &["lib/fold.c:14: __builtin_trap();"])
                .is_some()
        );
        repository.shell("rm -r out");
    }
}

#[test]
fn an_old_bug_in_the_changed_fold_is_marked() {
    let repository = Repository::new(ADD_ANY);
    repository.edit(&ADD_ANY.replace("= left", "= LLVMGetOperand(instruction, 0)"));
    repository.build("new.so", &[]);
    let mut campaign = repository.start_in("", REVIEW);
    campaign.line_with("found old, in the changed code");
    drop(campaign);
    repository
        .irmut("report out --markdown")
        .printed(0, &["older than the patch, but goes through the code that the patch changes"]);
}

#[test]
fn an_assertion_in_a_header_is_titled_by_its_caller() {
    let repository = Repository::new("");
    repository.write("lib/check.h", "void check(int holds) { assert(holds); }\n");
    repository.edit("#include \"check.h\"\n  check(opcode != LLVMSub);\n");
    repository.build("new.so", &[]);
    repository.write("two.ll", OLD_THEN_NEW);
    repository.irmut("reduce two.ll --plugin=new.so").said(1, &["Assertion `holds' failed in fold\n"]);
}

#[test]
fn an_old_bug_in_the_next_fold_is_not_marked() {
    let fold = "LLVMValueRef older(LLVMOpcode opcode, LLVMValueRef left, LLVMValueRef right)";
    let is_three = "LLVMIsAConstantInt(right) && LLVMConstIntGetZExtValue(right) == 3";
    let bug = format!(
        "  if (opcode == LLVMSub && {is_three} && LLVMTypeOf(left) && LLVMTypeOf(right))\n    return left;\n"
    );
    let next = format!("  {fold};\n  return older(opcode, left, right);\n}}\n{fold} {{\n{bug}");
    let repository = Repository::new(&next);
    repository.edit(&format!("  left = LLVMGetOperand(instruction, 0);\n{OR_ZERO}{next}"));
    repository.build("new.so", &[]);
    repository.write("sub.ll", "define i8 @f(i8 %x) {\n  %r = sub i8 %x, 3\n  ret i8 %r\n}");
    let line = repository.start_in("", &format!("{REVIEW} sub.ll")).line_with("found old");
    assert!(line.contains("found old, wrong-value"), "{line}");
}
