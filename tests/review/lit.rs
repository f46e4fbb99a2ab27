//! Tests that `opt` and `llc` take.

use crate::common::{ADD, irmut, path, twin};

#[test]
fn each_form_of_test_is_run_as_it_is_written() {
    for (name, taken) in [
        ("lit-bare-feature", "-mattr=+avx2"),
        ("lit-continuation", "took opt -passes=instcombine,sccp"),
        ("lit-data-layout", "took opt -passes=gvn -data-layout=E"),
        ("lit-debugify", "took opt -passes=debugify,instsimplify"),
        ("lit-end", "took opt -passes=instcombine"),
        ("lit-env-and-llc-dwarf", ":2: took llc -O0"),
        ("lit-negative-value", "-slp-threshold=-100"),
        ("lit-retired-feature", "the target lacks them: -mattr=-avx512pf"),
        ("sparc-layout", "took opt -passes=sroa"),
    ] {
        for llvm in [irmut::ir::LLVM_MAJOR.to_string(), twin()] {
            irmut(&["check", &path(&format!("tests/data/people/{name}.ll")), "--llvm", &llvm], "")
                .said(0, &[taken]);
        }
    }
    let ran = irmut(&["check", &path("tests/data/people/lit-march-beside-mtriple.ll")], "");
    assert!(ran.stderr.contains("took llc -mtriple=i386-linux-gnu"), "{}", ran.stderr);
}

#[test]
fn a_big_endian_test_is_run_big_endian() {
    let test = "; RUN: opt -passes=gvn,trigger-verifier-error -data-layout=E %s\n".to_owned() + ADD;
    irmut(&["reduce", "-", "--time=0"], test).printed(1, &["target datalayout = \"E\""]);
}

#[test]
fn a_line_that_is_not_run_as_written_is_no_pass() {
    for line in
        ["opt -passes=gvn -aa-pipeline=basic-aa %s", "opt -passes=gvn %s; llc -run-pass=machine-cse %s"]
    {
        irmut(&["check", "-"], format!("; RUN: {line}\n{ADD}")).said(3, &["not run as they are written: 1"]);
    }
}

#[test]
fn an_option_that_stops_llvm_is_for_the_code_under_test_alone() {
    irmut(&["check", "-", "--codegen", "-O0", "-fast-isel", "-fast-isel-abort=1"], ADD.replace("i8", "i32"))
        .printed(0, &["ok"]);
}

#[test]
fn a_feature_is_added_to_those_that_a_function_has() {
    let test = "; RUN: llc -mtriple=x86_64 -mattr=crc32 < %s
        define i32 @f(i32 %a, i32 %b) \"target-features\"=\"+sse2\" {
          %r = call i32 @llvm.x86.sse42.crc32.32.32(i32 %a, i32 %b)
          ret i32 %r
        }";
    irmut(&["check", "-"], test).printed(3, &["inconclusive"]);
}

#[test]
fn a_test_that_names_no_target_gets_none() {
    // No cost model of x86's takes a scalable vector.
    let test = "; RUN: opt -passes=vector-combine -S %s
        define <vscale x 4 x float> @f(float %x) {
          %v = insertelement <vscale x 4 x float> poison, float %x, i32 1
          %r = fneg <vscale x 4 x float> %v
          ret <vscale x 4 x float> %r
        }";
    for llvm in [irmut::ir::LLVM_MAJOR.to_string(), twin()] {
        for test in [test.to_owned(), test.replace("-S", "-mtriple=unknown"), format!("\u{FEFF}{test}")] {
            irmut(&["check", "-", "--llvm", &llvm], test).printed(0, &["ok"]);
        }
    }
}

#[test]
fn what_llvms_tools_pass_raises_no_alarm() {
    let loaded = "define i8 @f(ptr %p) { %v = load <64 x i8>, ptr %p
        %r = call i8 @llvm.vector.reduce.or.v64i8(<64 x i8> %v)\n ret i8 %r }";
    for (line, module, status) in [
        ("opt -codegenprepare -mtriple=x86_64 %s", ADD, 0),
        ("opt -loop-reduce -loop-unroll %s", ADD, 0),
        ("llc -mtriple=lanai %s", ADD, 3),
        ("llc %s", &format!("target triple = \"lanai\"\n{ADD}"), 3),
        ("llc -mtriple=lanai -verify-machineinstrs=0 %s", ADD, 3),
        ("llc -mtriple=mips -mcpu=mips32r2 -mattr=+o32,+fp64 %s", ADD, 3),
        ("llc -mtriple=aarch64 -mattr=+sve -aarch64-sve-vector-bits-min=512 %s", loaded, 3),
    ] {
        for llvm in [irmut::ir::LLVM_MAJOR.to_string(), twin()] {
            irmut(&["check", "-", "--llvm", &llvm], format!("; RUN: {line}\n{module}"))
                .said(status, &["took"]);
        }
    }
}

#[test]
fn a_pass_that_misses_an_option_has_not_crashed() {
    irmut(&["check", "-"], format!("; RUN: opt -passes=function-import -summary-file %t.bc %s\n{ADD}"))
        .printed(3, &["requires -summary-file"]);
}

#[test]
fn features_that_do_not_go_together_are_refused_with_llvms_words() {
    for llvm in [irmut::ir::LLVM_MAJOR.to_string(), twin()] {
        irmut(&["check", "-", "--llvm", &llvm, "--codegen", "--mtriple=mips", "--mattr=+fp64"], ADD)
            .said(2, &["FPU with 64-bit registers is not available"]);
    }
}

#[test]
fn llc_keeps_the_processor_that_opt_has_written_into_the_module() {
    irmut(&["check", "-"], format!("; RUN: opt -passes=gvn -mtriple=x86_64 -mcpu=core2 %s | llc\n{ADD}"))
        .said(0, &["| llc -mtriple=x86_64 -O2 -mcpu=core2"]);
}
