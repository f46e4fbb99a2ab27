//! What a reduction leaves.

use std::path::Path;

use irmut_ir::Module;
use irmut_run::last_words::is_of_assertion;
use irmut_run::{Finding, Job, RunError, Sandbox, Subject, Symptom, Topic};

use crate::describe::object_flag;
use crate::location::Location;
use crate::ranking::treatment;
use crate::record::REDUCED;
use crate::reduce::Study;
use crate::refusal::Refusal;
use crate::wrong_code::Exhibits;
use crate::{Cause, KnownBug, Lesson, Novelty, Origin, PatchLine, RanLine, Reaction, patch, pattern};

/// A reduced finding, confirmed in a fresh process from this very text.
#[derive(Clone, Debug)]
pub struct Reduced {
    /// The module, with its triple and data layout, in the subject's spelling.
    pub text: String,
    /// The job that shows the bug on it.
    pub job: Job,
    /// What the passes make of it, if they finish.
    pub optimized: Option<String>,
    /// What it shows.
    pub finding: Finding,
    /// What other reductions of this bug share.
    pub cause: Cause,
    /// One line, fit for an issue.
    pub title: String,
    /// Its size.
    pub instructions: usize,
    /// Its triple.
    pub triple: String,
    /// The size of the input.
    pub original_instructions: usize,
    /// False if the budget ran out, so that another run may reduce it further.
    pub is_complete: bool,
    pub(crate) original: String,
    pub(crate) original_job: Job,
    /// `text` in the built-in LLVM's spelling.
    pub(crate) built_in_text: String,
    pub(crate) origin: Option<Origin>,
    pub(crate) baseline: Option<(Novelty, Subject)>,
    /// The lines of the campaign's patch that it runs.
    pub(crate) changed_lines: Vec<RanLine>,
    pub(crate) is_in_patch: bool,
    /// What a report of wrong code shows beside the IR.
    pub(crate) exhibits: Option<Exhibits>,
    /// What the target lacks, if it is no finding after all.
    pub(crate) refusal: Option<Refusal>,
    /// For a miscompile in IR, the source and the target in one module.
    pub(crate) pair: Option<String>,
    /// `None` until it is known to be worth the time.
    pub(crate) study: Option<Study>,
    /// The bug of irmut's own list that it is, if that was looked up.
    pub known: Option<KnownBug>,
    /// The known bug that it may be, where that is in doubt.
    pub(crate) resembles: Option<KnownBug>,
    /// Whether the reduced module also shows a bug under the whole pipeline, if that was tried.
    pub(crate) fires_as_asked: Option<bool>,
}

/// Whether LLVM died in the allocator or at a wild address, which another process may not.
fn may_depend_on_the_heap(finding: &Finding) -> bool {
    let Symptom::Crash(crash) = &finding.symptom else { return false };
    let is_wild =
        crash.signal == "SIGSEGV" && crash.words.topic == Topic::Silence && finding.backtrace.is_empty();
    is_wild || crash.words.topic == Topic::DamagedHeap
}

impl Reduced {
    /// The module behind the comments with which `irmut replay` runs it.
    pub fn file(&self) -> String {
        format!("{}; kind: {}\n{}", self.job.comments(), self.finding.kind().name(), self.text)
    }

    /// The module as bitcode of the built-in LLVM.
    pub fn bitcode(&self) -> Vec<u8> {
        Module::parse(&self.built_in_text).map(|module| module.to_bitcode()).unwrap_or_default()
    }

    pub(crate) fn compare_with(&mut self, baseline: &Subject, sandbox: Sandbox) -> Result<(), RunError> {
        let novelty = Novelty::of(
            &(&self.finding).into(),
            &self.job,
            self.built_in_text.as_bytes(),
            baseline,
            sandbox,
        )?;
        self.baseline = Some((novelty, baseline.clone()));
        Ok(())
    }

    /// Call it after the study, whose location it uses.
    pub(crate) fn trace(&mut self, patch: &[PatchLine], sandbox: Sandbox) -> Result<(), RunError> {
        self.changed_lines = patch::lines_run(patch, &self.job, self.built_in_text.as_bytes(), sandbox)?;
        // A fold's first test runs on every instruction of its kind, so one line proves little.
        let runs_most = 2 * self.changed_lines.len() > patch.len();
        self.is_in_patch =
            self.location().map_or(runs_most, |it| it.is_in_patch || runs_most && !it.is_beside_patch);
        Ok(())
    }

    /// Whether only a build with assertions makes the check that failed.
    pub(crate) fn needs_assertions(&self) -> bool {
        matches!(&self.finding.symptom, Symptom::Crash(crash) if is_of_assertion(&crash.words.text))
    }

    pub(crate) fn novelty(&self) -> Option<Novelty> {
        self.baseline.as_ref().map(|(novelty, _)| *novelty)
    }

    /// What is known of it beyond its title and witness, in sentences with code between backticks.
    pub fn notes(&self) -> Vec<String> {
        let fine_print = self.finding.fine_print().map(|class| treatment(class).to_owned());
        let heap = may_depend_on_the_heap(&self.finding).then(|| {
            "It looks like a use of freed memory. If the command shows nothing, run it under `valgrind`."
                .to_owned()
        });
        let experimental = irmut_run::facts::is_experimental(&self.cause.place)
            .then(|| "The pass is experimental: no standard pipeline runs it by default.".to_owned());
        let in_patch = (self.is_in_patch && self.novelty() == Some(Novelty::Old)).then(|| {
            "It is older than the patch, but goes through the code that the patch changes.".to_owned()
        });
        let resembles = self.resembles.as_ref().map(|bug| {
            let thread = bug.thread.as_ref().map(|thread| format!(" ({thread})")).unwrap_or_default();
            format!("It may be the bug that irmut knows as `{}`{thread}.", bug.file)
        });
        let crashes_only = (self.job.generates_code() && !irmut_run::execution::can_run(&self.triple))
            .then(|| "This back end was tried for crashes only, since irmut cannot run its code.".to_owned());
        let as_asked = self.fires_as_asked.map(|fires| {
            let asked = self.original_job.passes();
            match fires {
                true => format!("The reduced IR also fires under `{asked}`."),
                false => {
                    format!("Under `{asked}` only the original input fires, and the reduced IR does not.")
                }
            }
        });
        (in_patch.into_iter())
            .chain(crashes_only)
            .chain(self.study.iter().flat_map(Study::sentences))
            .chain(as_asked)
            .chain(fine_print)
            .chain(heap)
            .chain(experimental)
            .chain(resembles)
            .collect()
    }

    pub(crate) fn location(&self) -> Option<&Location> {
        self.study.as_ref()?.location.as_ref()
    }

    /// The text of a `report.md`.
    pub fn report(&self) -> String {
        crate::markdown::report(self)
    }

    pub(crate) fn original_file(&self) -> String {
        self.original_job.comments() + &self.original
    }

    /// The shell command that shows the bug, beside a `reduced.ll`.
    pub(crate) fn command(&self) -> String {
        let kind = self.finding.kind();
        self.job.tool_command(
            &object_flag(&self.job, &self.triple, kind),
            kind.is_of_meaning(),
            Path::new(REDUCED),
        )
    }

    /// What its module has, in the words of `--exclude`.
    pub(crate) fn pattern(&self) -> Option<String> {
        Some(pattern::rules(&Module::parse(&self.built_in_text).ok()?))
    }

    /// What a campaign can learn from it about a back end.
    pub(crate) fn lesson(&self) -> Option<Lesson> {
        let (pattern, reaction) = match &self.refusal {
            Some(Refusal { message, exclusion }) => (exclusion.clone(), Reaction::Refuses(message.clone())),
            None if self.finding.changes_only_a_nan() => return None,
            None if self.finding.witness().is_some() => (self.pattern()?, Reaction::Miscompiles),
            None if self.finding.is_runaway() => (self.pattern()?, Reaction::RunsAway),
            None => return None,
        };
        let (triple, module) = (self.triple.clone(), crate::markdown::without_target(&self.text));
        Some(Lesson { triple, codegen: self.job.codegen()?, pattern, reaction, module })
    }
}
