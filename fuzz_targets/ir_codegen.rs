//! Fuzzes LLVM's code generators with irmut's strategies. See docs/fuzzing.md.

#![no_main]

irmut_libfuzzer::ir_fuzz_target!(irmut_strategies::registry(), Codegen);
