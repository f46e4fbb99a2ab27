//! Generating code as `llc` would, with the machine verifier on.

use std::collections::HashMap;
use std::ffi::{c_uint, c_void};
use std::fmt;
use std::ptr::NonNull;

use llvm_sys::prelude::LLVMModuleRef;
use serde::{Deserialize, Serialize};

use crate::sys::{Bytes, llvm, lossy};
use crate::{Module, Target};

#[allow(improper_ctypes, reason = "the shim only hands a sink back to Rust")]
unsafe extern "C" {
    fn irmut_generator_new(
        triple: Bytes,
        cpu: Bytes,
        features: Bytes,
        level: c_uint,
        global_isel: bool,
        is_position_independent: bool,
        message: &mut Vec<u8>,
    ) -> *mut c_void;
    fn irmut_generator_free(machine: *mut c_void);
    fn irmut_generator_run(
        machine: *mut c_void,
        module: LLVMModuleRef,
        is_object: bool,
        out: &mut Vec<u8>,
    ) -> bool;
}

/// A machine for which this LLVM cannot generate code.
#[derive(Debug, thiserror::Error)]
#[error("cannot generate code for {triple}: {cause}")]
pub struct CodegenError {
    triple: String,
    cause: String,
}

impl CodegenError {
    /// The complaint of another LLVM than the built-in one.
    pub fn new(triple: &str, cause: &str) -> Self {
        Self { triple: triple.to_owned(), cause: cause.to_owned() }
    }
}

/// The form in which code is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    /// As `llc` writes by default.
    Assembly,
    /// As with `llc -filetype=obj`.
    Object,
}

/// How to generate code. Stored files have these fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Codegen {
    /// From 0 to 3, as in `llc -O`.
    pub level: u8,
    /// As in `llc -mcpu`; empty for the triple's default.
    pub cpu: String,
    /// As in `llc -mattr`.
    pub features: String,
    /// Whether GlobalISel selects what it can, before SelectionDAG.
    pub global_isel: bool,
}

impl Default for Codegen {
    fn default() -> Self {
        Self { level: 2, cpu: String::new(), features: String::new(), global_isel: false }
    }
}

impl Codegen {
    /// The flags with which `llc` does the same, but for the triple.
    pub fn llc_flags(&self) -> Vec<String> {
        let mut flags = vec![format!("-O{}", self.level)];
        flags.extend((!self.cpu.is_empty()).then(|| format!("-mcpu={}", self.cpu)));
        flags.extend((!self.features.is_empty()).then(|| format!("-mattr={}", self.features)));
        if self.global_isel {
            flags.extend(["-global-isel", "-global-isel-abort=0"].map(str::to_owned));
        }
        flags.push("-verify-machineinstrs".to_owned());
        flags
    }

    /// Whether the features name an extension with scalable vectors.
    pub fn has_scalable_vectors(&self) -> bool {
        self.features.split(',').any(|feature| feature == "+v" || feature.starts_with("+sve"))
    }
}

impl fmt::Display for Codegen {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "llc {}", self.llc_flags().join(" "))
    }
}

struct Machine(NonNull<c_void>);

impl Drop for Machine {
    fn drop(&mut self) {
        llvm!(irmut_generator_free(self.0.as_ptr()));
    }
}

/// Code generation, ready to run many times. What the machine verifier objects to is a fatal error,
/// which ends the process.
pub struct CodeGenerator {
    settings: Codegen,
    is_position_independent: bool,
    machines: HashMap<String, Machine>,
}

impl CodeGenerator {
    /// Checks `settings` for the target's triple.
    pub fn new(settings: &Codegen, target: &Target) -> Result<Self, CodegenError> {
        Self::placing(settings, target, false)
    }

    /// The same, with the choice that `llc -relocation-model=pic` makes.
    pub fn placing(
        settings: &Codegen,
        target: &Target,
        is_position_independent: bool,
    ) -> Result<Self, CodegenError> {
        crate::target::initialize_targets();
        let mut generator =
            Self { settings: settings.clone(), is_position_independent, machines: HashMap::new() };
        generator.machine(target.triple())?;
        Ok(generator)
    }

    /// Compiles a valid module for its own triple, and leaves it as the back end's IR passes do.
    pub fn emit(&mut self, module: &mut Module, form: Code) -> Result<Vec<u8>, CodegenError> {
        module.settle();
        let triple = module.triple();
        let machine = self.machine(&triple)?;
        let mut code = Vec::new();
        match llvm!(irmut_generator_run(machine.0.as_ptr(), module.raw(), form == Code::Object, &mut code)) {
            true => Ok(code),
            false => Err(CodegenError::new(&triple, &String::from_utf8_lossy(&code))),
        }
    }

    fn machine(&mut self, triple: &str) -> Result<&Machine, CodegenError> {
        if !self.machines.contains_key(triple) {
            let Codegen { level, cpu, features, global_isel } = &self.settings;
            let failure = |cause| CodegenError { triple: triple.to_owned(), cause };
            if *level > 3 {
                return Err(failure(format!("the optimisation level is {level}, not 0 to 3")));
            }
            let (name, cpu, features) = (Bytes::new(triple), Bytes::new(cpu), Bytes::new(features));
            let mut message = Vec::new();
            let raw = llvm!(irmut_generator_new(
                name,
                cpu,
                features,
                (*level).into(),
                *global_isel,
                self.is_position_independent,
                &mut message
            ));
            let machine = NonNull::new(raw).ok_or_else(|| failure(lossy(&message)))?;
            self.machines.insert(triple.to_owned(), Machine(machine));
        }
        Ok(&self.machines[triple])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_back_end_runs_with_either_selector() {
        for (triple, global_isel) in [("x86_64", false), ("aarch64", true), ("riscv64", false)] {
            let target = Target::forced(triple).unwrap();
            let mut generator =
                CodeGenerator::new(&Codegen { global_isel, ..Codegen::default() }, &target).unwrap();
            let text = b"define i8 @f(i8 %x) {\n a: ret i8 %x\n dead: ret i8 0 }";
            let mut module = Module::parse_for(text, Some(&target)).unwrap();
            generator.emit(&mut module, Code::Assembly).unwrap();
            assert!(!module.to_text().contains("dead"), "{triple}");
        }
    }

    #[test]
    fn an_unknown_cpu_or_feature_is_named() {
        let error = |cpu: &str, features: &str| {
            let settings = Codegen { cpu: cpu.into(), features: features.into(), ..Codegen::default() };
            CodeGenerator::new(&settings, &Target::forced("x86_64").unwrap()).err().map(|error| error.cause)
        };
        assert_eq!(error("haswell", "+avx2,-bmi"), None);
        assert_eq!(error("cortex-a53", "").unwrap(), "it has no CPU named cortex-a53");
        assert_eq!(error("", "+sve").unwrap(), "it has no feature named sve");
        assert_eq!(error("", "avx").unwrap(), "the feature avx needs a + or - in front");
    }
}
