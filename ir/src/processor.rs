//! What the built-in LLVM knows about processors, and code for irmut's own use.

use std::ffi::CString;
use std::ptr::null_mut;

use llvm_sys::core::{LLVMDisposeMemoryBuffer, LLVMGetBufferSize, LLVMGetBufferStart};
use llvm_sys::target_machine::*;

use crate::sys::{Bytes, llvm, lossy, take_message};
use crate::{Codegen, Module, Target};

#[allow(improper_ctypes, reason = "the shim only hands a sink back to Rust")]
unsafe extern "C" {
    fn irmut_implied_features(triple: Bytes, cpu: Bytes, features: Bytes, out: &mut Vec<u8>) -> bool;
}

/// Every feature that code may use under these settings, without its `+`. `None` for a triple or
/// a processor that the built-in LLVM does not know.
pub fn implied_features(triple: &str, Codegen { cpu, features, .. }: &Codegen) -> Option<Vec<String>> {
    crate::target::initialize_targets();
    let mut names = Vec::new();
    llvm!(irmut_implied_features(Bytes::new(triple), Bytes::new(cpu), Bytes::new(features), &mut names))
        .then(|| lossy(&names).split_terminator(',').map(str::to_owned).collect())
}

/// The [implied features](implied_features) that this machine's processor is known not to have.
pub fn lacked_by_host(triple: &str, codegen: &Codegen) -> Vec<String> {
    let host = llvm!(take_message(LLVMGetHostCPUFeatures()));
    let mut features = implied_features(triple, codegen).unwrap_or_default();
    features.retain(|feature| host.split(',').any(|known| known.strip_prefix('-') == Some(feature)));
    features
}

/// Compiles irmut's own IR with the built-in LLVM, whichever LLVM is under test.
pub fn own_object(text: &str, triple: &str, features: &str) -> Result<Vec<u8>, String> {
    // The options in force are for the code under test. Its next run sets them again.
    crate::switch_options(&[]).map_err(|error| error.to_string())?;
    let target = Target::forced(triple).map_err(|error| error.to_string())?;
    let module = Module::parse_for(text.as_bytes(), Some(&target)).map_err(|error| error.to_string())?;
    let [triple, features] = [target.triple(), features].map(|text| CString::new(text).unwrap_or_default());
    let (mut found, mut message, mut buffer) = (null_mut(), null_mut(), null_mut());
    // SAFETY: the strings and the module outlive the calls, and the buffer is read before it is freed.
    unsafe {
        if LLVMGetTargetFromTriple(triple.as_ptr(), &mut found, &mut message) != 0 {
            return Err(take_message(message));
        }
        let machine = LLVMCreateTargetMachine(
            found,
            triple.as_ptr(),
            c"".as_ptr(),
            features.as_ptr(),
            LLVMCodeGenOptLevel::LLVMCodeGenLevelLess,
            LLVMRelocMode::LLVMRelocStatic,
            LLVMCodeModel::LLVMCodeModelDefault,
        );
        let kind = LLVMCodeGenFileType::LLVMObjectFile;
        let failed =
            LLVMTargetMachineEmitToMemoryBuffer(machine, module.raw(), kind, &mut message, &mut buffer);
        LLVMDisposeTargetMachine(machine);
        if failed != 0 {
            return Err(take_message(message));
        }
        let object =
            std::slice::from_raw_parts(LLVMGetBufferStart(buffer).cast(), LLVMGetBufferSize(buffer)).to_vec();
        LLVMDisposeMemoryBuffer(buffer);
        Ok(object)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_processor_and_a_feature_imply_others() {
        let implied = |cpu: &str, features: &str| {
            implied_features(
                "x86_64",
                &Codegen { cpu: cpu.into(), features: features.into(), ..Codegen::default() },
            )
        };
        let has = |features: Option<Vec<String>>, name: &str| features.unwrap().contains(&name.to_owned());
        assert!(has(implied("skylake-avx512", ""), "avx512vl") && has(implied("", "+avx2"), "sse4.2"));
        assert!(!has(implied("haswell", "-avx2"), "avx2"));
        assert_eq!(implied("cortex-a53", ""), None);
    }
}
