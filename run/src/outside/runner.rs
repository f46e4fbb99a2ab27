//! Plugins on an outside LLVM. The C API cannot register one, but whoever builds a plugin has the
//! headers, so a small runner of passes is compiled against those.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::Outside;
use super::cache::{cmake_setting, compile, compiler_of, kept};

const SOURCE: &str = include_str!("../../runner/passes.cpp");

/// A build tree has only the headers that it generates, and names the sources, which have the rest.
fn header_folders(tree: &Path) -> Option<Vec<PathBuf>> {
    let sources = cmake_setting(tree, "LLVM_SOURCE_DIR").map(PathBuf::from);
    let folders: Vec<_> =
        [tree.to_owned()].into_iter().chain(sources).map(|root| root.join("include")).collect();
    let has = |header: &str| folders.iter().any(|folder| folder.join(header).exists());
    (has("llvm/Config/llvm-config.h") && has("llvm/Passes/PassBuilder.h")).then_some(folders)
}

impl Outside {
    /// The runner for this LLVM, as a shared library.
    pub(super) fn runner(&self) -> io::Result<PathBuf> {
        let trees = self.library.trees(self.version().0[0]);
        let Some((tree, headers)) =
            trees.into_iter().find_map(|tree| Some((tree.clone(), header_folders(&tree)?)))
        else {
            return Err(io::Error::other(format!(
                "a plugin needs the headers of {self:?}, and it came without them"
            )));
        };
        let state =
            format!("{SOURCE}{:?}", self.code.iter().map(|image| image.build_id()).collect::<Vec<_>>());
        kept(&tree, "runner.so", &state, &format!("compiling a runner of plugins for {self:?}"), |output| {
            let source = output.with_file_name("passes.cpp");
            fs::write(&source, SOURCE)?;
            let mut compiler = compiler_of(&tree);
            compiler.args(["-shared", "-fPIC", "-std=c++17", "-fno-rtti", "-fno-exceptions", "-O1", "-w"]);
            compiler.args((!self.has_assertions()).then_some("-DNDEBUG"));
            headers.iter().for_each(|folder| _ = compiler.arg("-I").arg(folder));
            let failure =
                |said| io::Error::other(format!("irmut's runner does not compile against {self:?}: {said}"));
            compile(compiler.arg(source).arg("-o").arg(output)).map_err(failure)
        })
    }
}
