//! What a reduction leaves.

use std::path::Path;
use std::time::Duration;

use irmut_ir::{Codegen, Module};
use irmut_run::{Settings, Subject};

use crate::cause::is_runaway;
use crate::describe::{object_flag, tool_command};
use crate::location::Location;
use crate::ranking::treatment;
use crate::record::REDUCED;
use crate::reduce::Study;
use crate::refusal::Refusal;
use crate::wrong_code::Exhibits;
use crate::{Cause, Finding, Header, KnownBug, Lesson, Novelty, Origin, Reaction, RunError, pattern};

/// A reduced finding, confirmed in a fresh process from this very text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reduced {
    /// The module, with its triple and data layout, in the subject's spelling.
    pub text: String,
    /// The pipeline that shows the bug on it.
    pub passes: String,
    /// How code is generated, if that is where it shows.
    pub codegen: Option<Codegen>,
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
    pub(crate) original_passes: String,
    pub(crate) original_codegen: Option<Codegen>,
    /// Those that show the bug on `text`.
    pub(crate) settings: Settings,
    /// `text` in the built-in LLVM's spelling.
    pub(crate) built_in_text: String,
    pub(crate) origin: Option<Origin>,
    pub(crate) baseline: Option<(Novelty, Subject)>,
    /// For wrong code.
    pub(crate) exhibits: Option<Exhibits>,
    /// If it is no finding after all.
    pub(crate) refusal: Option<Refusal>,
    /// For a miscompile in IR, the source and the target in one module.
    pub(crate) pair: Option<String>,
    /// `None` until it is known to be worth the time.
    pub(crate) study: Option<Study>,
    pub(crate) known: Option<KnownBug>,
}

impl Reduced {
    /// The module behind the [`Header`] with which `irmut replay` runs it.
    pub fn file(&self) -> String {
        format!("{}; kind: {}\n{}", Header::of(&self.settings), self.finding.kind.name(), self.text)
    }

    /// The module as bitcode of the built-in LLVM.
    pub fn bitcode(&self) -> Vec<u8> {
        Module::parse(&self.built_in_text).map(|module| module.to_bitcode()).unwrap_or_default()
    }

    pub(crate) fn compare_with(&mut self, baseline: &Subject, timeout: Duration) -> Result<(), RunError> {
        let novelty =
            Novelty::of(self.finding.kind, &self.settings, self.built_in_text.as_bytes(), baseline, timeout)?;
        self.baseline = Some((novelty, baseline.clone()));
        Ok(())
    }

    /// What is known of it beyond its title and witness, in sentences with code between backticks.
    pub fn notes(&self) -> Vec<String> {
        let fine_print = self.finding.fine_print().map(|class| treatment(class).to_owned());
        let heap = self.finding.may_depend_on_the_heap().then(|| {
            "It looks like a use of freed memory. If the command shows nothing, run it under `valgrind`."
                .to_owned()
        });
        let experimental = irmut_run::facts::is_experimental(&self.cause.place)
            .then(|| "The pass is experimental: no standard pipeline runs it by default.".to_owned());
        self.study
            .iter()
            .flat_map(Study::sentences)
            .chain(fine_print)
            .chain(heap)
            .chain(experimental)
            .collect()
    }

    pub(crate) fn location(&self) -> Option<&Location> {
        self.study.as_ref()?.location.as_ref()
    }

    /// The bug of irmut's own list that it is, if that was looked up.
    pub fn known(&self) -> Option<&KnownBug> {
        self.known.as_ref()
    }

    /// The text of a `report.md`.
    pub fn report(&self) -> String {
        crate::markdown::report(self)
    }

    pub(crate) fn original_file(&self) -> String {
        let mut settings = self.settings.with_passes(&self.original_passes);
        settings.codegen.clone_from(&self.original_codegen);
        Header::of(&settings).to_string() + &self.original
    }

    /// The shell command that shows the bug, beside a `reduced.ll`.
    pub(crate) fn command(&self) -> String {
        tool_command(
            &self.settings,
            &object_flag(&self.settings, &self.triple, self.finding.kind),
            self.finding.kind,
            Path::new(REDUCED),
        )
    }

    /// What a campaign can learn from it about a back end.
    pub(crate) fn lesson(&self) -> Option<Lesson> {
        let rules = || Some(pattern::rules(&Module::parse(&self.built_in_text).ok()?));
        let (pattern, reaction) = match &self.refusal {
            Some(Refusal { message, exclusion }) => (exclusion.clone(), Reaction::Refuses(message.clone())),
            None if self.finding.changes_only_a_nan() => return None,
            None if self.finding.witness.is_some() => (rules()?, Reaction::Miscompiles),
            None if is_runaway(&self.finding) => (rules()?, Reaction::RunsAway),
            None => return None,
        };
        let (triple, module) = (self.triple.clone(), crate::markdown::without_target(&self.text));
        Some(Lesson { triple, codegen: self.codegen.clone()?, pattern, reaction, module })
    }
}
