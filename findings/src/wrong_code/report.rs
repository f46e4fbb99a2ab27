//! The commands that show wrong code without irmut.

use std::path::Path;

use irmut_run::execution::Demonstration;
use irmut_run::{Job, Work, quoted};

use crate::record::REDUCED;

pub(crate) const ASSEMBLY: &str = "reduced.s";
pub(crate) const PROGRAM: &str = "main.ll";

/// Shell commands that build and run the program, beside a `reduced.ll` and a `main.ll`.
pub(crate) fn steps(job: &Job, shown: &Demonstration) -> String {
    let compile = |job: &Job, file: &str| {
        let object = Path::new(file).with_extension("o");
        let output = format!("-filetype=obj -o={} {file}", object.display());
        job.tool_command(&[], true, Path::new(file)).replace(&format!("-o=- {file}"), &output)
    };
    // The caller is compiled as it was when the difference was seen.
    let plain = Job { work: Work::Codegen { level: 1, global_isel: false }, ..job.clone() }.unverified();
    let link = match shown.command.is_empty() {
        _ if shown.is_freestanding => "ld.lld main.o reduced.o".to_owned(),
        true => "cc -no-pie main.o reduced.o -lm -latomic".to_owned(),
        false => format!(
            "clang --target={} -static -fuse-ld=lld main.o reduced.o -lm -latomic",
            shown.library_triple
        ),
    };
    let run: Vec<_> = shown.command.iter().map(|word| quoted(word)).chain(["./main".to_owned()]).collect();
    let caller = compile(&plain, PROGRAM);
    format!("{}\n{caller}\n{link} -o main\n{}", compile(job, REDUCED), run.join(" "))
}
