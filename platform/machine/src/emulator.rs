//! Finding `qemu-user` and the target's libraries.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::processor::Architecture;
use crate::{Obstacle, Processor};

/// Agnostic lanes become all ones, so that code which relies on them is caught.
const RISCV_VECTORS: &str = "v=true,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true";

#[derive(Clone, Debug)]
pub(crate) struct Emulator {
    program: PathBuf,
    /// Such as `qemu-aarch64 7.2.22`.
    pub name: String,
    /// What goes before the executable.
    pub arguments: Vec<String>,
}

impl Emulator {
    /// The ways to emulate a processor, best first. Which of them works depends on qemu's version.
    pub fn candidates(processor: Processor) -> Result<Vec<Self>, Obstacle> {
        let facts = processor.architecture.facts();
        let name = format!("qemu-{}", facts.name);
        let missing = |what: &str| Obstacle::Missing {
            what: what.to_owned(),
            packages: format!(
                "qemu-user libc6-{0}-cross libgcc-s1-{0}-cross libatomic1-{0}-cross",
                facts.debian_name
            ),
        };
        let program =
            on_path(&name).or_else(|| on_path(&format!("{name}-static"))).ok_or_else(|| missing(&name))?;
        let cross = facts.triple.replace("armv7", "arm");
        let roots = std::env::var("QEMU_LD_PREFIX").into_iter().chain([
            format!("/usr/{cross}"),
            format!("/usr/{cross}/sys-root"),
            "/".to_owned(),
        ]);
        let has_linker = |root: &String| Path::new(&format!("{root}{}", facts.dynamic_linker)).exists();
        let root =
            { roots }.find(has_linker).ok_or_else(|| missing(&format!("the C library for {cross}")))?;
        let greeting = irmut_process::confine::command(&[&*program, "--version".as_ref()], &[])?
            .stdin(Stdio::piped())
            .output()?
            .stdout;
        let version = String::from_utf8_lossy(&greeting).split_whitespace().nth(2).unwrap_or("?").to_owned();
        let with_cpu = |cpu: String| Self {
            program: program.clone(),
            name: format!("{name} {version}"),
            arguments: vec!["-cpu".to_owned(), cpu, "-L".to_owned(), root.clone()],
        };
        Ok(cpus(processor).into_iter().map(with_cpu).collect())
    }

    pub fn command(&self) -> impl Iterator<Item = OsString> {
        [self.program.clone().into()].into_iter().chain(self.arguments.iter().map(OsString::from))
    }

    /// The words with which a user would run a program the same way.
    pub fn words(&self) -> Vec<String> {
        let program = self.program.file_name().unwrap_or_default().to_string_lossy().into_owned();
        [program].into_iter().chain(self.arguments.iter().cloned()).collect()
    }
}

fn cpus(Processor { architecture, vector_bits }: Processor) -> Vec<String> {
    match architecture {
        Architecture::Aarch64 => vec![format!("max,sve{vector_bits}=on")],
        // `max` is from qemu 8.2.
        Architecture::Riscv64 => {
            ["max", "rv64,zba=true,zbb=true,zbs=true,zbkb=true,zbkx=true,Zfh=true", "rv64"]
                .map(|base| format!("{base},vlen={vector_bits},{RISCV_VECTORS}"))
                .into()
        }
        _ => vec!["max".to_owned()],
    }
}

fn on_path(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())
}
