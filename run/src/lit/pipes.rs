//! Follows a test's modules through its pipes and temporary files, to each `opt` and `llc` that reads one.

use std::collections::HashMap;

use irmut_ir::expand_pipeline;

use super::job::{self, Asked};
use super::parts::Replacing;
use super::script::Command;
use super::{Part, Run};
use crate::{Job, Subject};

/// Programs that hand a module on as it is.
const CONDUITS: [&str; 3] = ["cat", "llvm-as", "llvm-dis"];

/// Programs whose arguments are patterns, and so name no tool that they run.
const READERS: [&str; 3] = ["FileCheck", "echo", "grep"];

/// A module on its way: a part of the test, and the `opt` that it has been through.
#[derive(Clone)]
struct Stream<'a> {
    part: &'a Part,
    made_by: Option<Job>,
}

pub(super) struct Pipes<'a> {
    parts: &'a [Part],
    subject: &'a Subject,
    /// What the temporary files hold, by their names.
    files: HashMap<String, Stream<'a>>,
}

/// The flags of a command, each as one word, and its input files.
fn flags_and_files(words: &[String]) -> (Vec<String>, Vec<&str>) {
    let (mut flags, mut files) = (Vec::<String>::new(), Vec::new());
    for (word, before) in words.iter().skip(1).zip(words) {
        let is_file = word == "-" || word.starts_with('%') || word.ends_with(".ll");
        let wants_value = before.starts_with('-') && flags.last() == Some(before) && !before.contains('=');
        let is_value = !word.starts_with('-') || before.ends_with("-mattr") || word.parse::<f64>().is_ok();
        let names_a_file = ["-o", "-file", "-output"].iter().any(|end| before.ends_with(end))
            && !before.contains("disable")
            && word != "%s";
        match flags.last_mut() {
            Some(flag) if wants_value && (names_a_file || !is_file && is_value) => {
                *flag += &format!("={word}")
            }
            _ if is_file || !word.starts_with('-') => files.push(word.as_str()),
            _ => flags.push(word.clone()),
        }
    }
    (flags, files)
}

/// One run in place of an `opt` that feeds another, where LLVM can say how the two nest.
fn joined(first: &Job, second: &Job) -> Option<Job> {
    let whole = |job: &Job| expand_pipeline(job.passes(), job.triple.as_deref().unwrap_or_default(), &[]);
    let mut both = first.with_passes(&format!("{},{}", whole(first)?, whole(second)?));
    both.triple = both.triple.or(second.triple.clone());
    both.features.clear();
    let known = both.flags();
    Some(both.with_flags(second.flags().iter().filter(|flag| !known.contains(flag))))
}

fn is_tool(word: &str) -> bool {
    word.split_whitespace().any(|word| matches!(word.trim_matches(['(', '%']), "opt" | "llc"))
}

impl<'a> Pipes<'a> {
    pub fn new(parts: &'a [Part], subject: &'a Subject) -> Self {
        Self { parts, subject, files: HashMap::new() }
    }

    fn named(&self, file: &str) -> Option<Stream<'a>> {
        let part = self.parts.iter().find(|part| match &part.name {
            Some(name) => file == name || file.ends_with(&format!("/{name}")),
            None => file == "%s",
        });
        self.files.get(file).cloned().or(part.map(|part| Stream { part, made_by: None }))
    }

    /// The runs in the next line. `tell` hears of all that is passed over, and whether that leaves something untested.
    pub fn runs(&mut self, commands: &[Command], tell: &mut dyn FnMut(String, bool)) -> Vec<Run> {
        let (mut runs, mut piped) = (Vec::new(), None);
        for command in commands {
            let (tool, (flags, files)) = (command.tool(), flags_and_files(&command.words));
            let reads_pipe = command.is_piped_into && files.iter().all(|file| *file == "-");
            let input =
                files.iter().find_map(|file| self.named(file)).or(piped.take().filter(|_| reads_pipe));
            let runs_a_tool = !READERS.contains(&tool) && command.words.iter().any(|word| is_tool(word));
            piped = match (tool, input) {
                ("opt" | "llc", Some(input)) => self.use_tool(tool, &flags, input, &mut runs, tell),
                ("opt" | "llc", None) => {
                    tell(format!("passed over {tool}: its input is made by another command"), true);
                    None
                }
                ("sed", _) => Replacing::of(command).and_then(|sed| self.named(&sed.name())),
                (_, input) if CONDUITS.contains(&tool) && files.len() <= 1 => input,
                ("not", _) if runs_a_tool => {
                    tell("passed over a command that is meant to fail".to_owned(), false);
                    None
                }
                _ => {
                    runs_a_tool.then(|| tell(format!("passed over a command that {tool} runs"), true));
                    None
                }
            };
            let flagged = flags.iter().find_map(|flag| flag.strip_prefix("-o=")).filter(|file| *file != "-");
            if let Some(file) = flagged.or(command.output.as_deref()) {
                self.files.remove(file);
                self.files.extend(piped.take().map(|stream| (file.to_owned(), stream)));
            }
        }
        runs
    }

    /// Adds the run of an `opt` or `llc`, and returns the module that it writes.
    fn use_tool(
        &self,
        tool: &str,
        flags: &[String],
        Stream { part, made_by }: Stream<'a>,
        runs: &mut Vec<Run>,
        tell: &mut dyn FnMut(String, bool),
    ) -> Option<Stream<'a>> {
        let job = match job::asked(tool == "llc", flags, &part.text, made_by.as_ref(), self.subject, tell) {
            Asked::Job(job) => *job,
            Asked::Nothing(why) => {
                tell(format!("passed over {tool}: {why}"), false);
                return Some(Stream { part, made_by });
            }
            Asked::Impossible(why) => {
                tell(format!("passed over {tool}: {why}"), true);
                return None;
            }
        };
        let both = made_by.as_ref().filter(|_| tool == "opt").and_then(|first| joined(first, &job));
        runs.pop_if(|last| both.is_some() && Some(&last.job) == made_by.as_ref());
        let (fed_by, job) = both.map_or((made_by, job), |both| (None, both));
        let is_followed = tool == "opt" && fed_by.is_none();
        runs.push(Run { part: part.name.clone(), fed_by, job: job.clone() });
        is_followed.then_some(Stream { part, made_by: Some(job) })
    }
}
