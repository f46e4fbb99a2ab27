//! What a module says about the program that it was compiled from.

use llvm_sys::core::LLVMGetSourceFileName;
use llvm_sys::prelude::LLVMValueRef;

use crate::sys::{self, Sink, llvm, lossy};
use crate::{Function, Instruction, Module};

#[allow(improper_ctypes, reason = "C++ only passes a sink back to Rust")]
unsafe extern "C" {
    fn irmut_source_position(value: LLVMValueRef, file: Sink, routine: Sink, line: &mut u32) -> bool;
    fn irmut_demangle(name: sys::Bytes, plain: Sink);
    fn irmut_parameter_name(function: LLVMValueRef, index: u32, name: Sink);
}

/// A place in the source program, as debug information gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    /// The file's name.
    pub file: String,
    /// The source name of the function.
    pub function: String,
    /// The line, counted from 1; 0 if it is not known.
    pub line: u32,
}

/// A symbol of C++ or Rust as its source spells it. Any other name stays as it is.
pub fn demangled(name: &str) -> String {
    if let Ok(plain) = rustc_demangle::try_demangle(name) {
        return format!("{plain:#}");
    }
    let mut plain = Vec::new();
    llvm!(irmut_demangle(sys::Bytes::new(name), &mut plain));
    lossy(&plain)
}

fn position(value: LLVMValueRef) -> Option<SourcePosition> {
    let (mut file, mut function, mut line) = (Vec::new(), Vec::new(), 0);
    llvm!(irmut_source_position(value, &mut file, &mut function, &mut line)).then(|| SourcePosition {
        file: lossy(&file),
        function: lossy(&function),
        line,
    })
}

impl Module {
    /// Its `source_filename`.
    pub fn source_file(&self) -> String {
        llvm!(sys::text(|size| LLVMGetSourceFileName(self.raw(), size)))
    }
}

impl Function<'_> {
    /// Where it is defined.
    pub fn source_position(self) -> Option<SourcePosition> {
        position(self.0)
    }

    /// The source name of a parameter.
    pub fn parameter_name(self, index: usize) -> Option<String> {
        let mut name = Vec::new();
        llvm!(irmut_parameter_name(self.0, u32::try_from(index).ok()?, &mut name));
        (!name.is_empty()).then(|| lossy(&name))
    }
}

impl Instruction<'_> {
    /// Where it comes from. For inlined code, that is the function that was inlined.
    pub fn source_position(self) -> Option<SourcePosition> {
        position(self.0)
    }
}
