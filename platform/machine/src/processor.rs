//! The architectures whose code can be run, and what differs between them.

use object::elf;

use crate::Obstacle;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Architecture {
    X86_64,
    Aarch64,
    Riscv64,
    Arm,
}

/// One row of the table of architectures.
pub(crate) struct Facts {
    /// As in `qemu-NAME`.
    pub name: &'static str,
    /// As in Debian's `libc6-NAME-cross`.
    pub debian_name: &'static str,
    /// The triple of the C library, for which the child is compiled too.
    pub triple: &'static str,
    pub features: &'static str,
    pub dynamic_linker: &'static str,
    pub elf_machine: elf::Machine,
    /// These flags name the floating-point ABI, which the dynamic linker checks.
    pub elf_flags: elf::FileFlags,
    /// The relocation that stores a symbol's address.
    pub address_relocation: elf::RelocationType,
    pub word_bytes: usize,
}

impl Architecture {
    pub fn facts(self) -> Facts {
        match self {
            Self::X86_64 => Facts {
                name: "x86_64",
                debian_name: "amd64",
                triple: "x86_64-linux-gnu",
                features: "",
                dynamic_linker: "/lib64/ld-linux-x86-64.so.2",
                elf_machine: elf::EM_X86_64,
                elf_flags: elf::FileFlags(0),
                address_relocation: elf::R_X86_64_64,
                word_bytes: 8,
            },
            Self::Aarch64 => Facts {
                name: "aarch64",
                debian_name: "arm64",
                triple: "aarch64-linux-gnu",
                features: "",
                dynamic_linker: "/lib/ld-linux-aarch64.so.1",
                elf_machine: elf::EM_AARCH64,
                elf_flags: elf::FileFlags(0),
                address_relocation: elf::R_AARCH64_ABS64,
                word_bytes: 8,
            },
            Self::Riscv64 => Facts {
                name: "riscv64",
                debian_name: "riscv64",
                triple: "riscv64-linux-gnu",
                features: "+m,+a,+f,+d",
                dynamic_linker: "/lib/ld-linux-riscv64-lp64d.so.1",
                elf_machine: elf::EM_RISCV,
                elf_flags: elf::EF_RISCV_FLOAT_ABI_DOUBLE,
                address_relocation: elf::R_RISCV_64,
                word_bytes: 8,
            },
            Self::Arm => Facts {
                name: "arm",
                debian_name: "armhf",
                triple: "armv7-linux-gnueabihf",
                features: "+vfp3",
                dynamic_linker: "/lib/ld-linux-armhf.so.3",
                elf_machine: elf::EM_ARM,
                elf_flags: elf::FileFlags(elf::EF_ARM_EABI_VER5.0 | elf::EF_ARM_ABI_FLOAT_HARD),
                address_relocation: elf::R_ARM_ABS32,
                word_bytes: 4,
            },
        }
    }

    /// `None` unless the triple's code is little-endian ELF that Linux could run.
    pub fn of(triple: &str) -> Option<Self> {
        const ORDINARY: [&str; 11] = [
            "unknown",
            "pc",
            "linux",
            "none",
            "elf",
            "gnu",
            "musl",
            "eabi",
            "eabihf",
            "gnueabi",
            "gnueabihf",
        ];
        let (name, rest) = triple.split_once('-').unwrap_or((triple, "unknown"));
        // The second part is a vendor, which changes nothing unless it is Apple.
        let is_ordinary = |(index, part): (usize, &str)| {
            ORDINARY.contains(&part) || index == 0 && part != "apple" && rest.contains("-linux")
        };
        rest.split('-').enumerate().all(is_ordinary).then_some(())?;
        let version = name.strip_prefix("arm").or(name.strip_prefix("thumb"));
        match name {
            "x86_64" | "amd64" => Some(Self::X86_64),
            "aarch64" | "arm64" => Some(Self::Aarch64),
            "riscv64" => Some(Self::Riscv64),
            // The M profile has vector instructions of its own, in encodings that mean something else here.
            _ => version
                .filter(|version| version.is_empty() || version.starts_with('v'))
                .filter(|version| !version.contains('m') && !version.ends_with("eb"))
                .map(|_| Self::Arm),
        }
    }

    /// Whether `code` starts with the instruction that `llvm.trap` gives, or with no instruction at all.
    pub fn is_trap(self, code: &[u8]) -> bool {
        match self {
            Self::X86_64 => matches!(code, [0x0f, 0x0b, ..] | [0x67, 0x0f, 0xb9, ..]),
            Self::Aarch64 => matches!(code, [_, _, 0, 0, ..]),
            Self::Riscv64 => matches!(code, [0, 0, ..] | [0x73, 0x10, 0x00, 0xc0, ..]),
            Self::Arm => matches!(code, [0xfe, 0xde, ..]),
        }
    }
}

/// What code is to run on. Settings that give equal processors can share a [`Machine`](crate::Machine).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Processor {
    pub(crate) architecture: Architecture,
    /// The length of a scalable vector register.
    pub(crate) vector_bits: u32,
}

impl Processor {
    /// For code that is compiled with all these features, named without a `+`.
    pub fn new(triple: &str, features: &[String]) -> Result<Self, Obstacle> {
        /// Their instructions are valid on the emulated processor too, with another meaning.
        const CLASHING: [&str; 8] = ["zfinx", "zdinx", "zhinx", "zhinxmin", "zcmp", "zcmt", "e", "mclass"];
        let architecture = Architecture::of(triple).ok_or_else(|| Obstacle::Target(triple.to_owned()))?;
        if architecture == Architecture::X86_64 && !cfg!(target_arch = "x86_64") {
            return Err(Obstacle::Target(format!("{triple} on this processor")));
        }
        let clashes = |feature: &&String| CLASHING.contains(&feature.as_str()) || is_misread_here(feature);
        if let Some(feature) = features.iter().find(clashes) {
            return Err(Obstacle::Target(format!("{triple} with +{feature} here")));
        }
        let least_length = |feature: &String| feature.strip_prefix("zvl")?.strip_suffix('b')?.parse().ok();
        let vector_bits = match architecture {
            Architecture::Aarch64 => 256,
            _ => features.iter().filter_map(least_length).fold(128, u32::max),
        };
        Ok(Self { architecture, vector_bits })
    }

    /// The value of `llvm.vscale`, if it has scalable vectors.
    pub fn vscale(self) -> Option<u32> {
        match self.architecture {
            Architecture::Aarch64 => Some(self.vector_bits / 128),
            Architecture::Riscv64 => Some(self.vector_bits / 64),
            _ => None,
        }
    }

    /// Whether its vector instructions flush subnormal floats to zero, which LLVM knowingly ignores.
    pub fn flushes_subnormals(self) -> bool {
        self.architecture == Architecture::Arm
    }

    /// The triple of the C library that the code runs with.
    pub fn library_triple(self) -> &'static str {
        self.architecture.facts().triple
    }
}

/// Other missing instructions raise a signal, but an old processor takes these for `bsr` and `bsf`.
fn is_misread_here(feature: &str) -> bool {
    #[cfg(target_arch = "x86_64")]
    return feature == "lzcnt" && !is_x86_feature_detected!("lzcnt")
        || feature == "bmi" && !is_x86_feature_detected!("bmi1");
    #[cfg(not(target_arch = "x86_64"))]
    ["lzcnt", "bmi"].contains(&feature)
}

#[cfg(test)]
mod tests {
    use super::Architecture::*;
    use super::*;

    #[test]
    fn only_little_endian_elf_for_linux_or_no_system_is_run() {
        let runnable = [
            ("x86_64", X86_64),
            ("x86_64-redhat-linux-gnu", X86_64),
            ("aarch64-unknown-none-elf", Aarch64),
            ("riscv64-unknown-linux-gnu", Riscv64),
            ("thumbv7a-unknown-linux-gnueabihf", Arm),
            ("arm", Arm),
        ];
        for (triple, architecture) in runnable {
            assert_eq!(Architecture::of(triple), Some(architecture), "{triple}");
        }
        let others = "i686-linux-gnu x86_64-linux-gnux32 x86_64-pc-windows-msvc arm64-apple-macosx arm64_32 \
                      aarch64_be armeb thumbv8.1m.main-none-eabi riscv32 wasm32";
        for triple in others.split_whitespace() {
            assert_eq!(Architecture::of(triple), None, "{triple}");
        }
    }

    #[test]
    fn vectors_are_as_long_as_the_features_demand() {
        let vscale = |features: &[&str]| {
            let features: Vec<_> = features.iter().map(|&name| name.to_owned()).collect();
            Processor::new("riscv64", &features).map(Processor::vscale)
        };
        assert_eq!(vscale(&["v", "zvl64b"]), Ok(Some(2)));
        assert_eq!(vscale(&["zvl512b", "zvl128b"]), Ok(Some(8)));
        assert!(vscale(&["zfinx"]).is_err());
    }
}
