//! The LLVM that irmut is built against, for build scripts. A program that depends on irmut, and
//! is to run with an LLVM outside the loader's folders, needs this in its `build.rs`:
//!
//! ```
//! irmut_llvm_config::set_library_path();
//! ```

#![forbid(unsafe_code)]

#[cfg_attr(not(test), allow(dead_code, reason = "the build script uses the rest"))]
mod search;

use std::path::{Path, PathBuf};

const CONFIG: &str = env!("IRMUT_LLVM_CONFIG");

/// What `llvm-config` prints for an option such as `--libdir`.
///
/// # Panics
/// If it fails.
pub fn ask(option: &str) -> String {
    search::ask(Path::new(CONFIG), option).unwrap_or_else(|| panic!("`{CONFIG} {option}` failed"))
}

/// The folders of LLVM's headers.
pub fn header_folders() -> Vec<PathBuf> {
    search::header_folders(Path::new(CONFIG))
}

/// Has the calling package's programs load this LLVM's `libLLVM.so`. Without it the loader takes
/// the system's, if that has the same version, and the wrong LLVM is fuzzed.
pub fn set_library_path() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}", ask("--libdir"));
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::search::{llvm_config, only_version};

    /// A child writes the script, since a file that this process has had open may still be busy when it is run.
    fn prefix_with(version: &str, has_headers: bool) -> tempfile::TempDir {
        let prefix = tempfile::tempdir().unwrap();
        fs::create_dir_all(prefix.path().join("llvm/IR")).unwrap();
        if has_headers {
            fs::write(prefix.path().join("llvm/IR/Module.h"), "").unwrap();
        }
        let answers = format!("[ $1 = --version ] && echo {version} || echo -I{}", prefix.path().display());
        fs::write(prefix.path().join("script"), format!("#!/bin/sh\n{answers}\n")).unwrap();
        let mut install = std::process::Command::new("install");
        assert!(
            install
                .args(["-D", "script", "bin/llvm-config"])
                .current_dir(&prefix)
                .status()
                .unwrap()
                .success()
        );
        prefix
    }

    #[test]
    fn only_the_very_version_with_its_headers_is_taken() {
        let right = prefix_with("22.1.0git", true);
        assert_eq!(llvm_config(22, Some(right.path().as_os_str())), Ok(right.path().join("bin/llvm-config")));
        for (prefix, cause) in [
            (prefix_with("22.1.8", false), "are not installed"),
            (prefix_with("19.1.7", true), "--features llvm19"),
            (prefix_with("23.0.0git", true), "LLVM 23, which irmut does not support"),
            (tempfile::tempdir().unwrap(), "bin/llvm-config does not run"),
        ] {
            let advice = llvm_config(22, Some(prefix.path().as_os_str())).unwrap_err();
            assert!(advice.contains(cause) && advice.contains("install llvm-22-dev"), "{advice}");
        }
    }

    #[test]
    fn two_versions_or_none_are_refused() {
        assert_eq!(only_version(&[19]), Ok(19));
        assert!(only_version(&[22, 19]).unwrap_err().contains("--no-default-features --features llvm19"));
        assert!(only_version(&[]).unwrap_err().contains("0 are on"));
    }
}
