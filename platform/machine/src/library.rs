//! The functions that generated code calls: the target's own libraries, and conversions that they lack.

use object::elf;

use crate::Obstacle;
use crate::child::Child;
use crate::link::Image;
use crate::processor::Architecture;

/// Beside the C library. They are loaded when first needed, which keeps the child quick to start.
const LIBRARIES: [&str; 3] = ["libm.so.6", "libgcc_s.so.1", "libatomic.so.1"];

/// The IR of the `half` and `bfloat` conversions that generated code for `triple` may call.
pub fn conversions(triple: &str) -> String {
    let is_arm = Architecture::of(triple) == Some(Architecture::Arm);
    let arm = if is_arm { include_str!("../ir/arm-conversions.ll") } else { "" };
    [include_str!("../ir/conversions.ll"), arm].concat()
}

/// How far the libraries' ABI is that of the code.
#[derive(Clone, Copy)]
pub(crate) struct Fit {
    passes_floats_alike: bool,
    has_same_long_double: bool,
}

impl Fit {
    pub fn of(architecture: Architecture, triple: &str, image: &Image) -> Self {
        let passes_floats_alike = match architecture {
            Architecture::Riscv64 => {
                image.elf_flags.0 & elf::EF_RISCV_FLOAT_ABI == elf::EF_RISCV_FLOAT_ABI_DOUBLE.0
            }
            Architecture::Arm => triple.ends_with("hf"),
            _ => true,
        };
        // LLVM takes `long double` to be `fp128` where the triple does not say otherwise.
        let is_fp128 = matches!(architecture, Architecture::Aarch64 | Architecture::Riscv64);
        Self { passes_floats_alike, has_same_long_double: is_fp128 || triple.contains("-gnu") }
    }
}

/// Whether a function is called alike under every floating-point ABI.
fn suits_any_float_abi(name: &str) -> bool {
    const STARTS: [&str; 9] =
        ["mem", "bcmp", "str", "stp", "__atomic_", "__aeabi_", "__gnu_", "malloc", "free"];
    // GCC's helpers end in the mode of their operands, and a number.
    let modes = name.strip_prefix("__").and_then(|name| name.strip_suffix(['2', '3', '4']));
    let is_integer_helper =
        modes.is_some_and(|name| ["si", "di", "ti"].iter().any(|mode| name.ends_with(mode)));
    is_integer_helper || STARTS.iter().any(|start| name.starts_with(start))
}

/// The address in the child of a function that the code imports. `own` is the child's image.
pub(crate) fn resolve(child: &mut Child, own: &Image, fit: Fit, name: &str) -> Result<u64, Obstacle> {
    let unsuitable = || Obstacle::Library(name.to_owned());
    if !fit.passes_floats_alike && !suits_any_float_abi(name) {
        return Err(unsuitable());
    }
    if let Some(&address) = own.symbols.get(name) {
        return Ok(address);
    }
    if !child.has_libraries {
        let (mut script, open) = (child.script(), child.require("dlopen")?);
        for library in LIBRARIES {
            let library = script.string(library);
            script.call(open, &[library, (libc::RTLD_LAZY | libc::RTLD_GLOBAL) as u64]);
        }
        child.ask(script)?;
        child.has_libraries = true;
    }
    if let Some(stem) = name.strip_suffix('l').filter(|_| !fit.has_same_long_double)
        && child.find(&format!("{stem}f"))?.is_some()
    {
        return Err(unsuitable());
    }
    child.require(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_functions_without_floats_suit_any_abi() {
        for name in ["memcpy", "__multi3", "__udivmodti4", "__atomic_load_16", "__aeabi_dadd"] {
            assert!(suits_any_float_abi(name), "{name}");
        }
        for name in ["fmodf", "__addsf3", "__fixdfti", "__floatditf", "__extendhfsf2", "__powidf2"] {
            assert!(!suits_any_float_abi(name), "{name}");
        }
    }
}
