//! Finds the functions that generated code calls: in the target's own libraries, or else in the child itself.

use crate::Obstacle;
use crate::architecture::Quirks;
use crate::child::Child;
use crate::link::Image;

/// Beside the C library. They are loaded when first needed, which keeps the child quick to start.
const LIBRARIES: [&str; 3] = ["libm.so.6", "libgcc_s.so.1", "libatomic.so.1"];

/// How far the libraries' ABI is that of the code.
#[derive(Clone, Copy)]
pub(crate) struct Fit {
    passes_floats_alike: bool,
    has_same_long_double: bool,
}

impl Fit {
    pub fn of(triple: &str, Image { architecture, elf_flags, .. }: &Image) -> Self {
        Self {
            passes_floats_alike: (architecture.passes_floats_alike)(triple, *elf_flags),
            has_same_long_double: !architecture.quirks.contains(Quirks::OTHER_LONG_DOUBLE)
                || triple.contains("-gnu"),
        }
    }
}

/// Whether a function is called alike under every floating-point ABI.
fn suits_any_float_abi(name: &str) -> bool {
    const STARTS: [&str; 14] = [
        "_Unwind_",
        "__gcc_personality",
        "__register_frame",
        "__deregister_frame",
        "irmut_",
        "mem",
        "bcmp",
        "str",
        "stp",
        "__atomic_",
        "__aeabi_",
        "__gnu_",
        "malloc",
        "free",
    ];
    // GCC's helpers end in the mode of their operands, and a number.
    let modes = name.strip_prefix("__").and_then(|name| name.strip_suffix(['2', '3', '4']));
    let is_integer_helper =
        modes.is_some_and(|name| ["si", "di", "ti"].iter().any(|mode| name.ends_with(mode)));
    is_integer_helper || STARTS.iter().any(|start| name.starts_with(start))
}

/// The address in the child of a function that the code imports.
pub(crate) fn resolve(child: &mut Child, fit: Fit, name: &str) -> Result<u64, Obstacle> {
    let unsuitable = || Obstacle::Library(name.to_owned());
    if !fit.passes_floats_alike && !suits_any_float_abi(name) {
        return Err(unsuitable());
    }
    if !child.has_libraries && !child.defines(name) {
        let (mut script, open) = (child.script(), child.find("dlopen")?.ok_or_else(unsuitable)?);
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
