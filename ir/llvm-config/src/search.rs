//! Finding `llvm-config` where `llvm-sys` will, and saying what to do when it is missing or wrong.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The major versions that have a cargo feature.
pub const SUPPORTED: [u32; 2] = [22, 19];

/// The variable that `llvm-sys` reads.
pub fn prefix_variable(major: u32) -> String {
    format!("LLVM_SYS_{major}1_PREFIX")
}

fn how_to_choose(major: u32) -> String {
    format!("--no-default-features --features llvm{major} (add ,campaign for `irmut fuzz`)")
}

/// The one version among those whose features are on.
pub fn only_version(chosen: &[u32]) -> Result<u32, String> {
    let features = SUPPORTED.map(|major| format!("llvm{major}")).join(" and ");
    match chosen {
        [major] => Ok(*major),
        _ => Err(format!(
            "irmut needs exactly one of the cargo features {features}, but {} are on.\nFor example: {}",
            chosen.len(),
            how_to_choose(chosen.last().copied().unwrap_or(SUPPORTED[0]))
        )),
    }
}

pub fn ask(config: &Path, option: &str) -> Option<String> {
    let output = Command::new(config).arg(option).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// The folders of LLVM's headers; a build tree has two.
pub fn header_folders(config: &Path) -> Vec<PathBuf> {
    let flags = ask(config, "--cxxflags").unwrap_or_default();
    flags.split_whitespace().filter_map(|flag| flag.strip_prefix("-I")).map(PathBuf::from).collect()
}

/// The `llvm-config` of LLVM `major`, in `prefix/bin` or else on the `PATH`. The error is advice.
pub fn llvm_config(major: u32, prefix: Option<&OsStr>) -> Result<PathBuf, String> {
    let variable = prefix_variable(major);
    let folder = prefix.map(|prefix| Path::new(prefix).join("bin")).unwrap_or_default();
    let suffixes =
        [format!("-{major}"), major.to_string(), format!("-{major}.1"), format!("{major}1"), String::new()];
    let mut names = suffixes.map(|suffix| format!("llvm-config{suffix}")).to_vec();
    names.insert(2, format!("llvm{major}-config"));
    let with_version = |name: &String| {
        let config = folder.join(name);
        let version: u32 = ask(&config, "--version")?.split('.').next()?.parse().ok()?;
        Some((config, version))
    };
    let found: Vec<_> = names.iter().filter_map(with_version).collect();
    // llvm-sys takes the first that is not too old, but the C++ shim needs the very version.
    let problem = match (found.iter().find(|(_, version)| *version >= major).or(found.first()), prefix) {
        (Some((config, version)), _) if *version == major => {
            if header_folders(config).iter().any(|folder| folder.join("llvm/IR/Module.h").exists()) {
                return Ok(config.clone());
            }
            format!("the headers of {} are not installed.", config.display())
        }
        (Some((config, version)), _) if SUPPORTED.contains(version) => {
            format!(
                "{} is LLVM {version}.\nTo use that, build with {}, and {} if it is not on the PATH.",
                config.display(),
                how_to_choose(*version),
                prefix_variable(*version)
            )
        }
        (Some((config, version)), _) => {
            format!("{} is LLVM {version}, which irmut does not support.", config.display())
        }
        (None, Some(_)) => {
            format!("{variable} is set and {} does not run.", folder.join("llvm-config").display())
        }
        (None, None) => format!("there is no llvm-config-{major} or llvm-config on the PATH."),
    };
    Err(format!(
        "irmut needs LLVM {major}, but {problem}\n\
         To install LLVM {major} on Debian or Ubuntu: apt-get install llvm-{major}-dev (https://apt.llvm.org has it too).\n\
         To use a build of your own, set {variable} to the folder that holds bin/llvm-config."
    ))
}
