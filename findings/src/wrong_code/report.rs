//! The commands that show wrong code without irmut.

use std::path::Path;

use irmut_run::Settings;
use irmut_run::execution::Demonstration;
use irmut_run::quoted;

use crate::record::REDUCED;

pub(crate) const ASSEMBLY: &str = "reduced.s";
pub(crate) const PROGRAM: &str = "main.ll";

/// Shell commands that build and run the program, beside a `reduced.ll` and a `main.ll`.
pub(crate) fn steps(settings: &Settings, shown: &Demonstration) -> String {
    let compile = |settings: &Settings, file: &str| {
        let object = Path::new(file).with_extension("o");
        let output = format!("-filetype=obj -o={} {file}", object.display());
        settings.tool_command(&[], true, Path::new(file)).replace(&format!("-o=- {file}"), &output)
    };
    // The caller is compiled as it was when the difference was seen.
    let mut plain = settings.clone();
    plain.codegen.iter_mut().for_each(|codegen| (codegen.level, codegen.global_isel) = (1, false));
    let link = match shown.command.is_empty() {
        true => "cc -no-pie".to_owned(),
        false => format!("clang --target={} -static -fuse-ld=lld", shown.library_triple),
    };
    let run: Vec<_> = shown.command.iter().map(|word| quoted(word)).chain(["./main".to_owned()]).collect();
    format!(
        "{}\n{}\n{link} main.o reduced.o -lm -latomic -o main\n{}",
        compile(settings, REDUCED),
        compile(&plain, PROGRAM),
        run.join(" ")
    )
}
