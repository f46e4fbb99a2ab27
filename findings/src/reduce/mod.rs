//! From an input that shows a bug to the least IR and the one pass that show it.

mod deadline;
mod edits;
mod effect;
mod narrow;
mod search;
mod study;
mod trial;
mod variants;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use irmut_ir::Module;
use irmut_oracle::Reason;
use irmut_run::{Finding, Harness, Job, Kind, Outcome, Passes, RunError, Sandbox, Subject, facts};
use serde::{Deserialize, Serialize};

use crate::catalogue::Catalogue;
use crate::cause::cause_of;
use crate::refusal::refusal;
use crate::title::title;
use crate::{PatchLine, Reduced, Severity, patch, wrong_code};
use deadline::Deadline;
pub use deadline::Progress;
use effect::Effect;
pub(crate) use study::Study;
use trial::Trial;

/// Steps back through the accepted edits, when the last does not stand up in a fresh process.
const MAX_RETREATS: usize = 4;
/// The cases at the start of a history that are the input itself.
const UNREDUCED: usize = 3;
/// A search with the full limit on a hang is only worth starting with time for this many edits.
const PATIENT_EDITS: u32 = 20;

/// LLVM takes milliseconds for so small an input. To start reducing a hang, this long is
/// enough, since the result must still outlast the full limit.
const TIME_FOR_A_SMALL_INPUT: Duration = Duration::from_secs(1);
const SMALL_INPUT_BYTES: usize = 4 << 10;

/// A study takes a second, or minutes if the bug shows on few inputs. Then the report does without it.
const LEAST_TIME_TO_STUDY: Duration = Duration::from_secs(10);

/// Why [`Reducer::reduce_in_time`] was [interrupted](RunError::Interrupted), if its time was up before it had seen a bug.
pub const TOO_SOON: &str = "it was stopped before its first run ended";

/// A program is first given a glance, which finds most bugs in a fraction of the time.
const PROGRAM_BYTES: usize = 64 << 10;
/// The inputs, the steps for each change and the fuel of that glance.
const GLANCE: (usize, u64, u64) = (512, 1500, 25_000);

/// A module and what to run it through.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Case {
    passes: String,
    text: String,
}

/// What came of [`Reducer::reduce_in_time`].
pub enum Reduction {
    /// The input shows this bug.
    Reduced(Box<Reduced>),
    /// It shows none. The outcome is there unless it had a finding that did not stand.
    NoBug(Option<Box<Outcome>>),
}

/// The limits of a reduction.
#[derive(Clone, Copy, Debug)]
pub struct Reducer {
    /// The limits on each run.
    pub sandbox: Sandbox,
    /// The time by the clock after which the search stops with what it has.
    pub budget: Duration,
}

impl Default for Reducer {
    fn default() -> Self {
        Self { sandbox: Sandbox::default(), budget: Duration::from_secs(10) }
    }
}

fn unusable(error: impl ToString) -> RunError {
    RunError::Unusable(error.to_string())
}

impl Reducer {
    /// Reduces a [vetted](irmut_ir::Reader::vet) input; `None` if it shows nothing in a fresh process.
    pub fn reduce(&self, job: &Job, input: &[u8]) -> Result<Option<Reduced>, RunError> {
        Ok(self.reduce_even_refusals(job, input)?.filter(|reduced| reduced.refusal.is_none()))
    }

    /// As [`Self::reduce`], for someone who waits: the budget covers all but the last run and
    /// the limit on a hang in the first, and setting `is_interrupted` ends it early. The cause may then be less exact.
    pub fn reduce_in_time(
        &self,
        job: &Job,
        input: &[u8],
        is_interrupted: Arc<AtomicBool>,
        progress: Progress,
    ) -> Result<Reduction, RunError> {
        let end = Deadline::new(Instant::now() + self.budget, is_interrupted, Some(progress));
        let mut reduced = match self.reduce_by(job, input, &end)? {
            Reduction::Reduced(reduced) if reduced.refusal.is_some() => return Ok(Reduction::NoBug(None)),
            Reduction::Reduced(reduced) => reduced,
            no_bug => return Ok(no_bug),
        };
        if !end.has_passed() {
            reduced.study = Some(study::study(&reduced, &[], self.sandbox, &end)?);
            let found = end.allow(|| Catalogue::default().look_up(&reduced))?.flatten();
            reduced.label(found);
        }
        Ok(Reduction::Reduced(reduced))
    }

    /// Finds what the bug needs and where it lies, unless that is done.
    pub(crate) fn study(&self, reduced: &mut Reduced, patch: &[PatchLine]) -> Result<(), RunError> {
        if reduced.study.is_none() {
            let end =
                Deadline::new(Instant::now() + self.budget.max(LEAST_TIME_TO_STUDY), Arc::default(), None);
            reduced.study = Some(study::study(reduced, &patch::blocks_of(patch), self.sandbox, &end)?);
        }
        reduced.trace(patch, self.sandbox)
    }

    pub(crate) fn reduce_even_refusals(&self, job: &Job, input: &[u8]) -> Result<Option<Reduced>, RunError> {
        Ok(match self.reduce_by(job, input, &Deadline::NEVER)? {
            Reduction::Reduced(reduced) => Some(*reduced),
            Reduction::NoBug(_) => None,
        })
    }

    fn reduce_by(&self, job: &Job, input: &[u8], end: &Deadline) -> Result<Reduction, RunError> {
        let (mut harness, began) = (Harness::new(job)?, Instant::now());
        // A hang only shows when its limit is up.
        let for_a_hang = self.sandbox.timeout + Duration::from_secs(2);
        let first = end
            .later_by(for_a_hang.saturating_sub(self.budget))
            .allow(|| self.confirm(&mut harness, input, end))?;
        let too_soon = || RunError::Interrupted(TOO_SOON.to_owned());
        let outcome = first.ok_or_else(too_soon)?;
        let Some(first) = outcome.finding() else { return Ok(Reduction::NoBug(Some(Box::new(outcome)))) };
        let is_large = first.blame.as_ref().is_some_and(|blame| blame.excerpts.is_some());
        let job = &match first.witness().filter(|_| is_large) {
            Some(witness) => judging(job, vec![witness.function.clone()]),
            None => job.clone(),
        };
        // The last check takes no longer than the first, and far less on a part of a program.
        let search_end = end.earlier_by(began.elapsed() / if is_large { 8 } else { 1 });
        // With few inputs a worse witness may be missed, or the damage may only be seen after a later
        // pass, which would then be blamed.
        let closer = thorough(&job.with_passes(harness.passes()));
        if first.kind() == Kind::Miscompile
            && !job.generates_code()
            && closer.oracle != job.oracle
            && (first.severity() < Severity::WrongValue || !facts::is_only(harness.passes(), first.pass()))
            && let reduced @ Reduction::Reduced(_) = self.reduce_by(&closer, input, end)?
        {
            return Ok(reduced);
        }
        let earlier =
            search_end.allow(|| narrow::earlier_damage(&mut harness, &first, input, self.sandbox))?;
        let first = earlier.flatten().unwrap_or(first);
        let deadline = Instant::now() + self.budget;
        let module = harness.load(input).map_err(unusable)?;
        let original = Case { passes: harness.passes().to_owned(), text: module.to_text() };
        let mut trial = Trial::new(job, &first, &module, self.sandbox);
        // Uses can be in another order after reading bitcode than after reading text.
        let exact = Case { text: module.to_text_with_use_order(), ..original.clone() };
        let start = search_end
            .allow(|| narrow::start(&mut trial, &mut harness, &first, &original, input, &search_end))?;
        let (mut start, mut may_narrow) = (start.flatten(), is_large);
        let (case, finding, is_complete) = loop {
            let (history, is_complete) = match start {
                Some(start) => search::search(&mut trial, start, deadline, &search_end)?,
                None if search_end.has_passed() => break (exact, first.clone(), false),
                None => (Vec::new(), true),
            };
            let smallest = history.last().map(|case| case.text.clone());
            let history = [&[exact.clone(), exact.clone(), original.clone()], &history[..]].concat();
            let (case, finding) = match self.last_that_stands(job, &first, history) {
                Ok(Some(last)) => last,
                Ok(None) => return Ok(Reduction::NoBug(None)),
                Err(RunError::Interrupted(_)) if end.has_passed() => break (exact, first.clone(), false),
                Err(error) => return Err(error),
            };
            // A witness in a program may take more luck than the search for one pass had. In what is left it takes none.
            if std::mem::take(&mut may_narrow)
                && case.passes == original.passes
                && smallest.as_ref() == Some(&case.text)
            {
                let narrow = || {
                    narrow::start(
                        &mut trial,
                        &mut harness,
                        &finding,
                        &case,
                        case.text.as_bytes(),
                        &search_end,
                    )
                };
                if let Some(narrowed) =
                    search_end.allow(narrow)?.flatten().filter(|it| it.passes != case.passes)
                {
                    start = Some(narrowed);
                    continue;
                }
            }
            // What is only very slow gets fast under edits that a short limit lets through.
            let can_wait = self.budget / PATIENT_EDITS > self.sandbox.timeout && !trial.is_patient;
            let can_wait = can_wait && !search_end.has_passed();
            if !(trial.is_runaway() && can_wait) || smallest.as_ref() == Some(&case.text) {
                break (case, finding, is_complete);
            }
            (trial.is_patient, start) = (true, Some(case));
        };

        let shown_in = Vec::from_iter(
            finding.witness().filter(|_| case.text.len() > PROGRAM_BYTES).map(|it| it.function.clone()),
        );
        let (job, closer) = (&judging(job, shown_in.clone()), judging(&closer, shown_in));
        let reduced = Module::parse(&case.text).map_err(unusable)?;
        let finishes = !matches!(finding.kind(), Kind::Crash | Kind::Hang) && !job.generates_code();
        let effect = if finishes { effect::effect(&mut trial, &case, &finding, end)? } else { None };
        let Effect { optimized, change, fold, pair } = effect.unwrap_or_default();
        let (triple, passes) = (reduced.triple(), Passes::parse(&case.passes));
        let place = match job.generates_code() {
            true => triple.split('-').next().unwrap_or_default(),
            false => finding.pass().or(first.pass()).or(passes.only_pass()).unwrap_or("opt"),
        };
        let culprit = fold.as_ref().and_then(|fold| fold.culprit.as_ref());
        let cause = cause_of(&finding, place, &reduced, change.as_ref(), culprit);
        let title = title(&finding, place, &reduced, fold.as_ref());
        let is_narrowed = !job.generates_code()
            && case.passes != original.passes
            && Passes::parse(&original.passes).only_pass().is_none_or(|pass| pass == "default");
        let as_asked = || Ok(self.sandbox.run(&mut Harness::new(&closer)?, case.text.as_bytes()).ok());
        let as_asked = if is_narrowed && !finding.is_runaway() {
            end.with_grace().allow(as_asked)?.flatten()
        } else {
            None
        };
        let mut result = Reduced {
            fires_as_asked: as_asked.map(|outcome| outcome.finding().is_some()),
            exhibits: None,
            study: None,
            known: None,
            resembles: None,
            pair: pair.map(|pair| spelt(&job.subject, &pair)),
            refusal: refusal(&finding, &reduced).filter(|_| job.generates_code()),
            instructions: reduced.instructions().count(),
            original_instructions: module.instructions().count(),
            original_job: job.with_passes(&original.passes),
            job: job.with_passes(&case.passes),
            text: spelt(&job.subject, &case.text),
            built_in_text: case.text,
            origin: None,
            baseline: None,
            changed_lines: Vec::new(),
            is_in_patch: false,
            original: if job.subject.is_built_in() { original.text } else { job.subject.spell(&module) },
            optimized,
            finding,
            cause,
            title,
            triple,
            is_complete,
        };
        result.finding.backtrace = job.subject.with_sources(&result.finding.backtrace).concat();
        if wrong_code::is_wrong_code(job, &result.finding) {
            end.with_grace().allow(|| wrong_code::explain(&mut result, &closer, &reduced, self.sandbox))?;
        }
        Ok(Reduction::Reduced(Box::new(result)))
    }

    /// The oracle looks as hard as it did when the input was found, and then as hard as it can.
    fn confirm(&self, harness: &mut Harness, input: &[u8], end: &Deadline) -> Result<Outcome, RunError> {
        let progress = || {
            let end = end.clone();
            move |done, all| end.tell(|| format!("checked {done} of {all} functions"))
        };
        let mut glance = harness.job().clone();
        if let Some(oracle) =
            glance.oracle.as_mut().filter(|it| input.len() > PROGRAM_BYTES && it.inputs > GLANCE.0)
        {
            (oracle.inputs, oracle.steps_per_change, oracle.fuel) = GLANCE;
            let seen = self.sandbox.run_with_progress(&mut Harness::new(&glance)?, input, progress())?;
            if seen.finding().is_some_and(|seen| seen.severity() >= Severity::Crash) {
                return Ok(seen);
            }
        }
        let mut hasty = self.sandbox;
        if input.len() <= SMALL_INPUT_BYTES {
            hasty.timeout = hasty.timeout.min(TIME_FOR_A_SMALL_INPUT);
        }
        let (outcome, thorough) =
            (hasty.run_with_progress(harness, input, progress())?, thorough(harness.job()));
        if outcome.doubt() == Some(Reason::Failed) {
            return Err(RunError::Ours(Reason::Failed.to_string()));
        }
        if outcome.finding().is_none() && outcome != Outcome::Unjudged && thorough != *harness.job() {
            return self.sandbox.run(&mut Harness::new(&thorough)?, input);
        }
        Ok(outcome)
    }

    /// The search runs many cases in one process, with short limits. What it leaves must show the
    /// bug alone and with the full ones, as it will have to for a user.
    fn last_that_stands(
        &self,
        job: &Job,
        first: &Finding,
        mut history: Vec<Case>,
    ) -> Result<Option<(Case, Finding)>, RunError> {
        let mut retreats = 0;
        while let Some(mut case) = history.pop() {
            // The last resort is the oracle's settings under which it was found.
            let job = match history.len() {
                0 => job.clone(),
                1..UNREDUCED => thorough(&job.with_passes(&case.passes)),
                // An edit may have moved the witness to another function.
                _ => judging(&thorough(&job.with_passes(&case.passes)), Vec::new()),
            };
            let mut harness = Harness::new(&job)?;
            harness.passes().clone_into(&mut case.passes);
            let finding = match self.sandbox.run(&mut harness, case.text.as_bytes()) {
                Err(RunError::Unusable(_)) => None,
                outcome => outcome?.finding(),
            };
            if let Some(finding) =
                finding.filter(|finding| history.len() < UNREDUCED || is_alike(first, finding))
            {
                return Ok(Some((case, finding)));
            }
            retreats += 1;
            let keep = if retreats < MAX_RETREATS {
                history.len() - history.len().saturating_sub(UNREDUCED) / 2
            } else {
                UNREDUCED
            };
            history.truncate(keep);
        }
        Ok(None)
    }
}

/// A job that judges only these functions, or all if there are none.
fn judging(job: &Job, functions: Vec<String>) -> Job {
    let mut job = job.clone();
    if let Some(oracle) = &mut job.oracle {
        oracle.functions = functions;
    }
    job
}

/// A job with the oracle of `irmut check`, unless its own looks harder.
pub(crate) fn thorough(job: &Job) -> Job {
    let harder = |own: irmut_oracle::Settings| {
        let thorough = irmut_oracle::Settings::thorough();
        let mut harder =
            if own.inputs > thorough.inputs || own.fuel > thorough.fuel { own.clone() } else { thorough };
        (harder.functions, harder.arguments, harder.threads) = (own.functions, own.arguments, own.threads);
        harder.enough = Severity::WrongValue;
        harder
    };
    Job { oracle: job.oracle.clone().map(harder), ..job.clone() }
}

/// A reduced module as the subject's own tools are to be given it.
fn spelt(subject: &Subject, text: &str) -> String {
    let Some(module) = Module::parse(text).ok().filter(|_| !subject.is_built_in()) else {
        return text.to_owned();
    };
    let whole = subject.spell(&module);
    // An old LLVM wants its intrinsics declared.
    Some(edits::without_boilerplate(&whole)).filter(|short| subject.reads(short)).unwrap_or(whole)
}

fn is_alike(first: &Finding, last: &Finding) -> bool {
    let same_kind = first.kind() == last.kind()
        || first.is_runaway() && last.is_runaway()
        // A longer look can turn a suspicion into a certainty.
        || (first.kind(), last.kind()) == (Kind::Suspicious, Kind::Miscompile);
    same_kind && first.pass().zip(last.pass()).is_none_or(|(first, last)| first == last)
}
