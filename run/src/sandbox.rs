//! The one door to a child process that runs LLVM: its limits, how far it got, and what its death means.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::time::Duration;

use irmut_coverage::Guidance;
use irmut_ir::{Module, PassEvent};
use irmut_oracle::Reason;
use irmut_process::child::{self, Sender};
use irmut_process::confine::Attempt;
use irmut_process::{Ending, Limits, backtrace, restart_clock, signal_name, trail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{
    Blame, Crash, Finding, Harness, Job, Outcome, Probe, SetupError, Stage, Symptom, Tracer, Unusable, frames,
};

/// The processor time after which the passes count as hung.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// The oracle has limits of its own, so this much for one function only guards against a fault in it.
const ORACLE_TIME: Duration = Duration::from_secs(600);

/// A hang has reached all of its blocks by then.
const TIME_TO_SETTLE: Duration = Duration::from_secs(2);

/// How often the stack is looked at before the time is up.
const STACK_SAMPLES: u32 = 64;

/// Why there is no answer about LLVM.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// The input or the job cannot be run.
    #[error("{0}")]
    Unusable(String),
    /// No child could be started.
    #[error("cannot start a process: {0}")]
    Io(#[source] std::io::Error),
    /// The child or the subject's helper was killed from outside, the subject's files were replaced, or the child
    /// met a `ulimit` of the user's.
    #[error("{0}, which is no finding about LLVM")]
    Interrupted(String),
    /// The child was stopped at a call that its confinement forbids.
    #[error("LLVM was stopped as it tried to {0} under `{1}`, which a file may not ask for")]
    Forbidden(Attempt, String),
    /// The child died outside LLVM's passes.
    #[error("irmut itself failed, which is no finding about LLVM: {0}")]
    Ours(String),
}

impl From<std::io::Error> for RunError {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            ErrorKind::Interrupted | ErrorKind::OutOfMemory => Self::Interrupted(error.to_string()),
            _ => Self::Io(error),
        }
    }
}

impl From<SetupError> for RunError {
    fn from(error: SetupError) -> Self {
        match error {
            SetupError::Lost(_) | SetupError::Helper(_) => Self::Interrupted(error.to_string()),
            _ => Self::Unusable(error.to_string()),
        }
    }
}

/// What a child is doing, which decides who is to blame if it dies.
#[derive(Serialize, Deserialize)]
enum Phase {
    OurOwnWork,
    /// The passes are running; this one, if they are followed.
    Passes(Option<Blame>),
    Verifying,
    Judging,
    CompilingCaller,
}

#[derive(Serialize, Deserialize)]
enum Message<T> {
    Enters(Phase),
    Own(T),
}

/// The child's end of [`Sandbox::ask`]. As the probe of a run, it gives the passes their limit and
/// lets a death be blamed on them.
pub struct Inside<'a, T> {
    parent: &'a Sender<'a, Message<T>>,
    /// The limit for each run of the passes.
    pub passes_time: Duration,
    /// The limit for all else, such as editing and judging.
    own_time: Duration,
    /// How many passes have started, if they are followed, which is slow in a helper.
    passes_started: Option<usize>,
    progress: Option<Box<dyn FnMut(usize, usize)>>,
}

impl<T: Serialize> Inside<'_, T> {
    /// Sends a message, which arrives even if the child then dies.
    pub fn send(&self, message: T) {
        self.parent.send(&Message::Own(message));
    }

    /// Sends a message and ends the child, from however deep in a pass.
    pub fn send_and_exit(&self, message: T) -> ! {
        self.parent.send_and_exit(&Message::Own(message))
    }

    fn enter(&self, phase: Phase, time: Duration) {
        self.parent.send(&Message::Enters(phase));
        restart_clock(time);
    }
}

impl<T: Serialize> Probe for Inside<'_, T> {
    fn begin(&mut self) {
        self.enter(Phase::Passes(None), self.passes_time);
        self.passes_started.inspect(|_| backtrace::sample_every(Some(self.passes_time / STACK_SAMPLES)));
    }

    fn pass(&mut self, event: PassEvent, name: &str) {
        if let (PassEvent::Starting, Some(started)) = (event, &mut self.passes_started) {
            let blame = Blame { position: Some(*started), ..name.into() };
            self.parent.send(&Message::Enters(Phase::Passes(Some(blame))));
            *started += 1;
        }
    }

    fn end(&mut self) {
        self.passes_started.inspect(|_| backtrace::sample_every(None));
        self.enter(Phase::Verifying, self.own_time);
    }

    fn judging(&mut self) {
        self.enter(Phase::Judging, self.own_time);
    }

    fn judged(&mut self, done: usize, all: usize) {
        restart_clock(self.own_time);
        self.progress.iter_mut().for_each(|progress| progress(done, all));
    }

    fn compiling_caller(&mut self, starts: bool) {
        match starts {
            true => self.enter(Phase::CompilingCaller, self.passes_time.max(DEFAULT_TIMEOUT)),
            false => self.judging(),
        }
    }

    fn wants_passes(&mut self) -> bool {
        self.passes_started.is_some()
    }
}

/// What a child left behind.
pub struct Answer<T> {
    /// What it sent, in order.
    pub messages: Vec<T>,
    /// The start of its standard error.
    pub stderr: String,
    /// The blocks that it [echoed](irmut_coverage::Coverage::echo).
    pub blocks: Vec<u32>,
    /// What its early end means; `None` if it finished.
    pub death: Option<Result<Outcome, RunError>>,
}

/// Runs LLVM in child processes, and survives whatever it does.
#[derive(Clone, Copy, Debug)]
pub struct Sandbox {
    /// The processor time after which the passes count as hung. An input gets it once more for each 64 KiB.
    pub timeout: Duration,
    /// The memory that a child may take.
    pub memory_bytes: u64,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::with_timeout(DEFAULT_TIMEOUT)
    }
}

impl Sandbox {
    /// A sandbox with the usual limit on memory.
    pub const fn with_timeout(timeout: Duration) -> Self {
        Self { timeout, memory_bytes: 4 << 30 }
    }

    /// The limits on the passes for an input.
    pub fn limits(&self, input: &[u8]) -> Limits {
        Limits { time: self.timeout, memory_bytes: self.memory_bytes }.stretched_for(input)
    }

    /// Runs a [vetted](irmut_ir::Reader::vet) input, and names the pass at fault.
    pub fn run(&self, harness: &mut Harness, input: &[u8]) -> Result<Outcome, RunError> {
        self.run_with_progress(harness, input, |_, _| ())
    }

    /// As [`Self::run`]. The child tells `progress` how many functions are done, of how many.
    pub fn run_with_progress(
        &self,
        harness: &mut Harness,
        input: &[u8],
        progress: impl FnMut(usize, usize) + 'static,
    ) -> Result<Outcome, RunError> {
        let job = harness.job().clone();
        let mut answer = self.ask(&job, input, |inside| {
            (inside.own_time, inside.passes_started) = (ORACLE_TIME, Some(0));
            inside.progress = Some(Box::new(progress));
            let result = harness.run(input, inside);
            inside.send(result.map_err(|error| (matches!(error, Unusable::Helper(_)), error.to_string())));
        })?;
        let failure = |(is_helpers, cause)| {
            if is_helpers { RunError::Interrupted(cause) } else { RunError::Unusable(cause) }
        };
        let sent = answer.messages.pop().map(|result| result.map_err(failure));
        let mut outcome = sent.or(answer.death).unwrap_or(Err(RunError::Ours(answer.stderr)))?;
        for blame in outcome.blames().into_iter().flatten() {
            blame.pass = job.name_in_pipeline(&blame.pass);
        }
        Ok(outcome)
    }

    /// As [`Self::run`] for each input. One child runs as many as it can, since a fork costs more than
    /// a small input. An input that ends the child is run again alone.
    pub fn run_each(&self, harness: &mut Harness, inputs: &[Vec<u8>]) -> Result<Vec<Outcome>, RunError> {
        let (job, mut outcomes) = (harness.job().clone(), Vec::new());
        while let rest @ [_, ..] = &inputs[outcomes.len()..] {
            outcomes.extend(self.collect(&job, &[], |inside| {
                for input in rest {
                    let Ok(outcome) = harness.run(input, inside) else { return };
                    inside.send(outcome);
                }
            })?);
            if let Some(input) = inputs.get(outcomes.len()) {
                outcomes.push(self.run(harness, input)?);
            }
        }
        Ok(outcomes)
    }

    /// The name of each function in a [vetted](irmut_ir::Reader::vet) input, with a module of its own.
    pub fn split(&self, input: &[u8]) -> Result<Vec<(String, Vec<u8>)>, RunError> {
        self.collect(&Job::default(), input, |inside| {
            Module::parse(input)
                .into_iter()
                .for_each(|it| it.split(|name, piece| inside.send((name, piece.to_bitcode()))));
        })
    }

    /// Those of `sought` blocks that the passes reach on a vetted input, even if they then crash or hang.
    pub fn blocks_reached(&self, job: &Job, input: &[u8], sought: &[u32]) -> Result<BTreeSet<u32>, RunError> {
        job.subject.find_blocks();
        let mut stage = Stage::new(&Job { oracle: None, ..job.clone() })?;
        let answer = self.ask(job, input, |inside| {
            let coverage = &mut job.subject.start_coverage(Guidance::Blocks);
            let Ok(module) = Module::parse_for(input, Some(stage.target())) else { return };
            coverage.echo(trail::note_block);
            restart_clock(self.timeout.min(TIME_TO_SETTLE));
            let _ = stage.run(module, &mut Tracer { coverage, sought });
            inside.send(coverage.take_features());
        })?;
        let Answer { mut messages, blocks, .. } = answer.unless_interrupted()?;
        let sought = BTreeSet::from_iter(sought);
        Ok(messages.pop().unwrap_or(blocks).into_iter().filter(|block| sought.contains(block)).collect())
    }

    /// As [`Self::ask`], for a caller who makes do with what was sent before any crash or hang.
    pub fn collect<T: Serialize + DeserializeOwned>(
        &self,
        job: &Job,
        input: &[u8],
        work: impl FnOnce(&mut Inside<'_, T>),
    ) -> Result<Vec<T>, RunError> {
        self.ask(job, input, work)?.unless_interrupted().map(|answer| answer.messages)
    }

    /// Does any `work` with a job in a child, whose limits suit the size of `input`.
    pub fn ask<T: Serialize + DeserializeOwned>(
        &self,
        job: &Job,
        input: &[u8],
        work: impl FnOnce(&mut Inside<'_, T>),
    ) -> Result<Answer<T>, RunError> {
        let own = Self { timeout: self.timeout.max(DEFAULT_TIMEOUT), ..*self }.limits(input);
        let passes_time = self.limits(input).time;
        let (mut child, interference) = child::run_to_any_end(own, |parent| {
            parent.record_stacks(None);
            work(&mut Inside {
                parent,
                passes_time,
                own_time: own.time,
                passes_started: None,
                progress: None,
            });
        })?;
        job.subject.ensure_intact().map_err(RunError::Interrupted)?;
        let (mut phase, mut messages) = (Phase::OurOwnWork, Vec::new());
        for message in std::mem::take(&mut child.messages) {
            match message {
                Message::Enters(next) => phase = next,
                Message::Own(message) => messages.push(message),
            }
        }
        let death = match interference {
            Some(error) => Some(Err(error
                .downcast()
                .map_or_else(RunError::from, |attempt| RunError::Forbidden(attempt, job.summary())))),
            None => (child.ending != Ending::Finished).then(|| post_mortem(job, &child, phase, passes_time)),
        };
        Ok(Answer { messages, stderr: child.stderr, blocks: child.blocks, death })
    }
}

impl<T> Answer<T> {
    /// Fails if the child was not left to run, so that its silence is not taken for an answer.
    pub fn unless_interrupted(self) -> Result<Self, RunError> {
        match self.death {
            Some(Err(error @ (RunError::Interrupted(_) | RunError::Forbidden(..) | RunError::Io(_)))) => {
                Err(error)
            }
            _ => Ok(self),
        }
    }
}

/// What it means that a child came to an early end in this phase.
fn post_mortem<T>(
    job: &Job,
    child: &child::Answer<T>,
    phase: Phase,
    passes_time: Duration,
) -> Result<Outcome, RunError> {
    let (code, crash) = (job.subject.code(), |signal| Symptom::Crash(Crash::new(signal, &child.stderr)));
    let (symptom, backtrace) = match child.ending {
        Ending::Panicked => return Err(RunError::Ours(child.stderr.clone())),
        Ending::TimedOut => {
            let words = crate::LastWords::read(&child.stderr);
            (Symptom::Hang(passes_time, words), frames::of_hang(&code, &child.stacks))
        }
        Ending::Signal(signal) => {
            let frames = child.stacks.last().map(|stack| frames::of_crash(&code, stack));
            (crash(signal_name(signal)), frames.unwrap_or_default())
        }
        Ending::Exited | Ending::Finished => (crash("exit was called"), Vec::new()),
    };
    let unsupported = |what: &str| Ok(Outcome::Undecided(Reason::Unsupported(what.into())));
    let finding = Finding { symptom, backtrace, blame: None };
    Ok(Outcome::Failed(match (phase, finding.symptom.clone()) {
        // Only a back end's refusal is worth reducing, to learn what to do without.
        (_, Symptom::Crash(crash)) if finding.is_refusal() && !job.generates_code() => {
            return unsupported(&format!("LLVM refuses it: {}", crash.words.headline()));
        }
        (Phase::CompilingCaller, _) => {
            return unsupported("LLVM fails to compile a call of a function of this type");
        }
        (Phase::Passes(blame), _) => Finding { blame, ..finding },
        // A back end leaves no IR to verify, so it has corrupted the heap.
        (Phase::Verifying, _) if job.generates_code() => finding,
        // Only broken IR brings the verifier down.
        (Phase::Verifying, Symptom::Crash(crash)) => {
            Finding { symptom: Symptom::Unverifiable(crash), ..finding }
        }
        (Phase::Judging, Symptom::Hang(..)) => return Ok(Outcome::Undecided(Reason::Time)),
        (_, symptom) => return Err(RunError::Ours(symptom.to_string())),
    }))
}
