//! `irmut --version` and `irmut completions`

use irmut::ir::{llvm_file, llvm_has_assertions, llvm_version};

use crate::files::print;
use crate::status::{CommandResult, Status};

pub fn version() -> &'static str {
    let assertions = if llvm_has_assertions() { "on" } else { "off" };
    let file = llvm_file().map(|file| format!(", from {}", file.display())).unwrap_or_default();
    format!("{} (LLVM {}, assertions {assertions}{file})", env!("CARGO_PKG_VERSION"), llvm_version()).leak()
}

pub fn completions(shell: clap_complete::Shell, mut command: clap::Command) -> CommandResult {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "irmut", &mut script);
    print(String::from_utf8_lossy(&script))?;
    Ok(Status::Done)
}
