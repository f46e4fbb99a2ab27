//! Finding `qemu-user` and the target's libraries.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::architecture::Runtime;
use crate::{Obstacle, Processor};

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
    pub fn candidates(
        Processor { architecture, vector_bits, .. }: Processor,
        name: &str,
    ) -> Result<Vec<Self>, Obstacle> {
        let name = format!("qemu-{name}");
        let libraries = match architecture.runtime {
            Runtime::Libraries { debian_name, dynamic_linker, .. } => Some((debian_name, dynamic_linker)),
            Runtime::Freestanding(_) => None,
        };
        let missing = |what: &str| {
            let packages = libraries
                .map(|(it, _)| format!(" libc6-{it}-cross libgcc-s1-{it}-cross libatomic1-{it}-cross"));
            Obstacle::Missing {
                what: what.to_owned(),
                packages: "qemu-user".to_owned() + &packages.unwrap_or_default(),
            }
        };
        let program =
            on_path(&name).or_else(|| on_path(&format!("{name}-static"))).ok_or_else(|| missing(&name))?;
        let mut root = Vec::new();
        if let Some((_, dynamic_linker)) = libraries {
            let cross = architecture.triple.replace("armv7", "arm");
            let usual = [format!("/usr/{cross}"), format!("/usr/{cross}/sys-root"), "/".to_owned()];
            let mut roots = std::env::var("QEMU_LD_PREFIX").into_iter().chain(usual);
            let found = roots.find(|root| Path::new(&format!("{root}{dynamic_linker}")).exists());
            root =
                vec!["-L".to_owned(), found.ok_or_else(|| missing(&format!("the C library for {cross}")))?];
        }
        let greeting = irmut_process::confine::command(&[&*program, "--version".as_ref()], &[])?
            .stdin(Stdio::piped())
            .output()?
            .stdout;
        let version = String::from_utf8_lossy(&greeting).split_whitespace().nth(2).unwrap_or("?").to_owned();
        let with_cpu = |cpu: String| Self {
            program: program.clone(),
            name: format!("{name} {version}"),
            arguments: [vec!["-cpu".to_owned(), cpu], root.clone()].concat(),
        };
        Ok((architecture.cpus)(vector_bits).into_iter().map(with_cpu).collect())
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

fn on_path(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())
}
