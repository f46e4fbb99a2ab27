//! What one use of `opt` or `llc` in a test asks for.

use irmut_ir::{Codegen, expand_pipeline};

use super::script::Command;
use super::{Part, Run};
use crate::{Job, Passes, Subject, ToolFlags, facts};

/// Programs that hand a module on as it is.
const CONDUITS: [&str; 3] = ["cat", "llvm-as", "llvm-dis"];

/// Flags about what a tool prints or checks, which change nothing in the result. One that ends in `*` stands for all that start so.
const OF_OUTPUT: &str = "S o f disable-output disable-verify verify-each verify-analysis-invalidation filetype \
    asm-verbose show-mc-encoding stop-* debug debug-only debug-pass* print-* view-* stats* time-* pass-remarks* \
    info-output-file help* version preserve-* check-debugify* global-isel-abort";

/// Flags with which a tool reads something else than IR, or starts part of the way.
const OF_OTHER_INPUT: &str = "run-pass start-* x passes-ep-*";

fn is_among(names: &str, flag: &str) -> bool {
    facts::is_among(flag.trim_start_matches('-').split('=').next().unwrap_or_default(), names)
}

/// The flags, each as one word, and the files.
fn flags_and_files(words: &[String]) -> (Vec<String>, Vec<&str>) {
    let (mut flags, mut files) = (Vec::<String>::new(), Vec::new());
    for (word, before) in words.iter().skip(1).zip(words) {
        let is_file = word == "-" || word.starts_with('%') || word.ends_with(".ll");
        let wants_value = before.starts_with('-') && before.len() > 1 && !before.contains('=');
        match flags.last_mut() {
            Some(flag)
                if before == "-o"
                    || wants_value && !is_file && (!word.starts_with('-') || before.ends_with("-mattr")) =>
            {
                *flag = format!("{flag}={word}");
            }
            _ if is_file || !word.starts_with('-') => files.push(word.as_str()),
            _ => flags.push(word.clone()),
        }
    }
    (flags, files)
}

/// The part of the test that a file's name stands for.
fn part_named<'p>(parts: &'p [Part], file: &str) -> Option<&'p Part> {
    parts.iter().find(|part| match &part.name {
        Some(name) => file == name || file.ends_with(&format!("/{name}")),
        None => file == "%s",
    })
}

/// What one use of a tool runs. The error is why it is passed over. `ignored` gets the flags that irmut goes without.
fn job_of(
    is_llc: bool,
    words: &[String],
    subject: &Subject,
    ignored: &mut Vec<String>,
) -> Result<Job, String> {
    if let Some(flag) = words.iter().find(|flag| is_among(OF_OTHER_INPUT, flag)) {
        return Err(format!("irmut has nothing like {flag}"));
    }
    let mut architecture = None;
    let respelt =
        |flag: &String| match (flag.trim_start_matches('-'), flag.trim_start_matches('-').split_once('=')) {
            _ if is_among(OF_OUTPUT, flag) => None,
            (_, Some(("p", passes))) => Some(format!("-passes={passes}")),
            (level @ ("O0" | "O1" | "O2" | "O3" | "Os" | "Oz"), _) if !is_llc => {
                Some(format!("-passes=default<{level}>"))
            }
            (_, Some(("march", name))) => {
                architecture = Some(name.replace("x86-64", "x86_64").replace("ppc32", "ppc"))
                    .map(|name| if name == "x86" { "i686".into() } else { name });
                None
            }
            _ => Some(flag.clone()),
        };
    let words: Vec<_> = words.iter().filter_map(respelt).collect();
    let mut flags = ToolFlags::parse(words.iter().map(String::as_str))?;
    flags.mtriple = flags.mtriple.or(architecture);
    // A file must not get code of its choice run; plugins are for the command line to name.
    ignored.extend(flags.plugins.iter().map(|plugin| format!("-load-pass-plugin={plugin}")));
    // lit would have put a path in place of a `%`.
    ignored.extend(flags.options.extract_if(.., |it| it.contains('%') || !subject.takes_option(it)));
    let job = Job { is_foreign: true, ..Job::on(subject) };
    if is_llc {
        return Ok(flags.applied_to(job.with_codegen(Codegen::default())));
    }
    let mut passes = Passes::parse(flags.passes.as_deref().ok_or("it names no pipeline")?);
    while let Some(position) = passes.names().iter().position(|pass| facts::only_looks(pass)) {
        passes = passes.without(position..position + 1);
    }
    if passes.names().is_empty() {
        return Err("its passes only print or verify".to_owned());
    }
    Ok(flags.applied_to(job).with_passes(&passes.to_string()))
}

/// One run in place of an `opt` that feeds another, where LLVM can say how the two nest.
fn joined(first: &Job, second: &Job) -> Option<Job> {
    let whole = |job: &Job| expand_pipeline(job.passes(), job.triple.as_deref().unwrap_or_default(), &[]);
    let mut both = first.with_passes(&format!("{},{}", whole(first)?, whole(second)?));
    both.triple = both.triple.or(second.triple.clone());
    Some(both.with_flags(second.flags().iter().filter(|flag| !first.flags().contains(flag))))
}

/// The runs in one line. `tell` hears of all that is passed over.
pub(super) fn runs(
    commands: &[Command],
    parts: &[Part],
    subject: &Subject,
    tell: &mut dyn FnMut(String),
) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    // What comes down the pipe, and whether it is the result of the last run.
    let (mut piped, mut is_optimized) = (None, false);
    for command in commands {
        let (tool, (flags, files)) = (command.tool(), flags_and_files(&command.words));
        let named = files.iter().find_map(|file| part_named(parts, file));
        let reads_pipe = command.is_piped_into && files.iter().all(|file| *file == "-");
        let (part, follows_opt) =
            (named.or(piped.take().filter(|_| reads_pipe)), std::mem::take(&mut is_optimized) && reads_pipe);
        if CONDUITS.contains(&tool) {
            (piped, is_optimized) = (part, follows_opt);
        } else if tool == "not" && command.words.iter().any(|word| word == "opt" || word == "llc") {
            tell("passed over a command that is meant to fail".to_owned());
        } else if tool == "opt" || tool == "llc" {
            let mut ignored = Vec::new();
            let job = part.ok_or_else(|| "its input is made by another command".to_owned());
            match job.and_then(|_| job_of(tool == "llc", &flags, subject, &mut ignored)) {
                Ok(job) => {
                    let both = runs.last().filter(|_| follows_opt).and_then(|last| joined(&last.job, &job));
                    runs.pop_if(|_| both.is_some());
                    runs.push(Run {
                        part: part.and_then(|part| part.name.clone()),
                        job: both.unwrap_or(job),
                    });
                    (piped, is_optimized) = (part.filter(|_| tool == "opt"), true);
                    if !ignored.is_empty() {
                        tell(format!(
                            "passed over these, which irmut does not take from a test or {subject} lacks: {}",
                            ignored.join(" ")
                        ));
                    }
                }
                Err(why) => {
                    piped = part.filter(|_| tool == "opt");
                    tell(format!("passed over {tool}: {why}"));
                }
            }
        }
    }
    runs
}
