//! The executable names and command lines of `llvm-opt-fuzzer` and `llvm-isel-fuzzer`.

use irmut_ir::{Codegen, Target};
use irmut_run::{Job, ToolFlags, Work};

/// The passes that a name such as `llvm-opt-fuzzer--x86_64-licm` can ask for. Each is written at
/// the level of a function, so that several can follow one another.
const PASSES: [(&str, &str); 21] = [
    ("dse", "dse"),
    ("earlycse", "early-cse"),
    ("guard_widening", "guard-widening"),
    ("gvn", "gvn"),
    ("indvars", "loop(indvars)"),
    ("instcombine", "instcombine"),
    ("irce", "irce"),
    ("licm", "loop-mssa(licm)"),
    ("loop_idiom", "loop(loop-idiom)"),
    ("loop_predication", "loop(loop-predication)"),
    ("loop_rotate", "loop(loop-rotate)"),
    ("loop_unroll", "loop-unroll"),
    ("loop_unswitch", "loop(simple-loop-unswitch)"),
    ("loop_vectorize", "loop-vectorize"),
    ("lower_matrix_intrinsics", "lower-matrix-intrinsics"),
    ("memcpyopt", "memcpyopt"),
    ("reassociate", "reassociate"),
    ("sccp", "sccp"),
    ("simplifycfg", "simplifycfg"),
    ("sroa", "sroa"),
    ("strength_reduce", "loop(loop-reduce)"),
];

/// The part of LLVM that a target fuzzes, unless it is installed under the other tool's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// A pipeline of passes, as `llvm-opt-fuzzer`.
    Passes,
    /// Code generation, as `llvm-isel-fuzzer`.
    Codegen,
}

/// The name overrides `job`, and `options`, those after `-ignore_remaining_args=1`, override both.
pub fn requested(tool: Tool, job: Job, name: &str, options: &[String]) -> Result<Job, String> {
    let (stem, tokens) = name.split_once("--").unwrap_or((name, ""));
    let generates_code = stem == "llvm-isel-fuzzer" || (tool == Tool::Codegen && stem != "llvm-opt-fuzzer");
    let job = if generates_code { job.with_codegen(Codegen::default()) } else { job };
    read_options(read_name(job, tokens).map_err(|cause| format!("in the program's name, {cause}"))?, options)
}

fn read_name(mut job: Job, tokens: &str) -> Result<Job, String> {
    let (mut passes, mut has_level) = (Vec::new(), false);
    for token in tokens.split('-').filter(|token| !token.is_empty()) {
        match (&mut job.work, token, PASSES.iter().find(|pass| pass.0 == token)) {
            (Work::Passes(_), _, Some(pass)) => passes.push(pass.1),
            (Work::Codegen { level, global_isel }, "gisel", _) => {
                (*global_isel, *level) = (true, if has_level { *level } else { 0 });
            }
            (Work::Codegen { level, .. }, "O0" | "O1" | "O2" | "O3", _) => {
                (*level, has_level) = (token.as_bytes()[1] - b'0', true);
            }
            _ if Target::forced(token).is_ok() => job.triple = Some(token.to_owned()),
            _ => {
                let passes = PASSES.map(|pass| pass.0).join(" ");
                let known = if job.generates_code() { "O0 O1 O2 O3 gisel" } else { &passes };
                return Err(format!("{token:?} is neither an architecture of this LLVM nor one of: {known}"));
            }
        }
    }
    Ok(if passes.is_empty() { job } else { job.with_passes(&passes.join(",")) })
}

fn read_options(mut job: Job, options: &[String]) -> Result<Job, String> {
    let flags = ToolFlags::parse(options.iter().map(String::as_str)).map_err(|cause| {
        format!("{cause}; what is for libFuzzer must come before -ignore_remaining_args=1")
    })?;
    if job.generates_code() && flags.passes.is_some() {
        return Err("-passes is for ir_mutate: this target generates code".to_owned());
    }
    if let Some(flag) = flags.codegen_flag().filter(|_| !job.generates_code()) {
        return Err(format!("{flag} is for ir_codegen: this target runs passes"));
    }
    for plugin in &flags.plugins {
        job.subject = job.subject.with_plugin(plugin.as_ref()).map_err(|error| error.to_string())?;
    }
    Ok(flags.applied_to(job))
}

#[cfg(test)]
mod tests {
    use irmut_run::Harness;

    use super::*;

    /// The triple, what runs, and LLVM's own options.
    fn understood(tool: Tool, command: &str) -> Result<String, String> {
        let words: Vec<_> = command.split(' ').map(str::to_owned).collect();
        let job = requested(tool, Job::default(), &words[0], &words[1..])?;
        // The options would hold for the other tests in this process too.
        Harness::new(&Job { options: Vec::new(), ..job.clone() }).map_err(|error| error.to_string())?;
        let work = job.codegen().map_or(job.passes().to_owned(), |codegen| codegen.llc_flags().join(" "));
        let work = work.replace(" -verify-machineinstrs", "").replace(" -global-isel-abort=0", "");
        Ok([vec![job.triple.clone().unwrap_or("host".into()), work], job.flags()].concat().join(" "))
    }

    #[test]
    fn names_and_options_mean_what_they_do_to_llvms_tools() {
        use Tool::*;
        for (tool, command, meaning) in [
            (Passes, "ir_mutate", "host default<O2>"),
            (Passes, "llvm-opt-fuzzer--x86_64-earlycse", "x86_64 early-cse"),
            (Passes, "x--licm-aarch64-gvn", "aarch64 loop-mssa(licm),gvn"),
            (Passes, "x--x86_64-gvn --passes sroa -mtriple=riscv64", "riscv64 sroa"),
            (
                Passes,
                "x -passes=loop-unroll<O3> --unroll-threshold=9",
                "host loop-unroll<O3> -unroll-threshold=9",
            ),
            (Passes, "x--x86_64-gvn -mattr=+avx2 -mcpu haswell", "x86_64 gvn -mcpu=haswell -mattr=+avx2"),
            (Codegen, "llvm-opt-fuzzer--dse", "host dse"),
            (Codegen, "ir_codegen", "host -O2"),
            (Passes, "llvm-isel-fuzzer--aarch64-gisel", "aarch64 -O0 -global-isel"),
            (Codegen, "x--aarch64-O1-gisel", "aarch64 -O1 -global-isel"),
            (Codegen, "x--aarch64-gisel -O3 -global-isel=0 -verify-machineinstrs", "aarch64 -O3"),
            (
                Codegen,
                "x--x86_64 -O=1 -mcpu haswell -mattr=+fma -mattr=-bmi",
                "x86_64 -O1 -mcpu=haswell -mattr=+fma,-bmi",
            ),
        ] {
            assert_eq!(understood(tool, command).as_deref(), Ok(meaning));
        }
    }

    #[test]
    fn llvm_takes_each_pass_of_a_name_alone_and_after_another() {
        for (token, _) in PASSES {
            for name in [format!("x--{token}"), format!("x--{token}-sroa-{token}")] {
                assert_eq!(understood(Tool::Passes, &name).err(), None);
            }
        }
    }

    #[test]
    fn a_mistake_is_named() {
        use Tool::*;
        for (tool, command, cause) in [
            (Passes, "x--x86_64-gisel", "\"gisel\" is neither an architecture of this LLVM nor one of: dse"),
            (Codegen, "x--gvn", "one of: O0"),
            (Passes, "x -passes", "needs a value"),
            (Passes, "x corpus", "must come before"),
            (Passes, "x -O2", "is for ir_codegen"),
            (Codegen, "x -passes=gvn", "is for ir_mutate"),
            (Codegen, "x -O4", "0 to 3"),
            (Codegen, "x -global-isel=maybe", "true or false"),
        ] {
            let error = understood(tool, command).unwrap_err();
            assert!(error.contains(cause), "{command}: {error}");
        }
    }
}
