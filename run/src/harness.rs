//! One input in, one outcome out: read it, run the passes, verify the result, ask the oracle. A crash
//! in LLVM ends the process, so all but a fuzzer's inner loop go through the [`Sandbox`](crate::Sandbox).

use irmut_ir::{Module, ReadError, Target};
use irmut_oracle::{Reason, Verdict};

use crate::execution::{Demonstration, Executor};
use crate::optnone::Optnone;
use crate::{Given, Job, Outcome, Output, Probe, SetupError, Stage, Symptom, Unusable, facts};

/// A job, ready for many inputs.
pub struct Harness {
    pub(crate) stage: Stage,
    /// Runs generated code.
    executor: Option<Executor>,
}

impl Harness {
    /// Checks the job against its subject.
    pub fn new(job: &Job) -> Result<Self, SetupError> {
        let stage = Stage::new(job)?;
        Ok(Self { executor: Executor::new(job, stage.target().triple()), stage })
    }

    /// The pipeline as it runs, or [`CODEGEN`](crate::CODEGEN).
    pub fn passes(&self) -> &str {
        self.stage.engine.passes()
    }

    /// The job that the harness was made for.
    pub fn job(&self) -> &Job {
        &self.stage.job
    }

    /// Gives the oracle other inputs from now on, so that like mutants do not share its blind spots.
    pub fn set_oracle_seed(&mut self, seed: u64) {
        self.stage.job.oracle.iter_mut().for_each(|oracle| oracle.seed = seed);
    }

    /// The target that fills in a module's triple, or overrides it.
    pub fn target(&self) -> &Target {
        self.stage.target()
    }

    /// Whether scalable vectors are fair input: the target has them, or no pass asks its cost model.
    pub fn takes_scalable_vectors(&self) -> bool {
        if let Some(codegen) = self.job().codegen() {
            return codegen.has_scalable_vectors();
        }
        irmut_ir::triple_has_scalable_vectors(self.target().triple()) || facts::ignores_target(self.passes())
    }

    /// Whether LLVM promises to cope with a [loaded](Self::load) module. Whoever gave one a triple
    /// of its own is taken to know what that target has.
    pub fn takes(&self, module: &Module) -> bool {
        let scalable = || "vscale".parse::<irmut_mutation::Exclusions>().expect("it is a word of --exclude");
        self.takes_scalable_vectors()
            || module.triple() != self.target().triple()
            || scalable().first_in(module).is_none()
    }

    /// The module as the passes get it. `input` must have been [vetted](irmut_ir::Reader::vet).
    pub fn load(&self, input: &[u8]) -> Result<Module, ReadError> {
        Module::parse_for(input, Some(self.target())).map(|module| self.job().subject.as_read(module))
    }

    /// Runs a [vetted](irmut_ir::Reader::vet) input, and names the pass at fault.
    pub fn run(&mut self, input: &[u8], probe: &mut dyn Probe) -> Result<Outcome, Unusable> {
        let mut outcome = self.run_module(self.load(input)?, probe)?;
        outcome.locate_undefined(|| self.load(input).ok());
        if !self.job().generates_code() {
            self.blame(input, &mut outcome, probe)?;
        }
        Ok(outcome)
    }

    /// Runs a valid module that already has its [target](Self::target). It names no pass, since that
    /// takes a second run.
    pub fn run_module<'a>(
        &mut self,
        given: impl Into<Given<'a>>,
        probe: &mut dyn Probe,
    ) -> Result<Outcome, Unusable> {
        let given = given.into();
        let is_judged_as_ir = self.job().oracle.is_some() && !self.job().generates_code();
        let optnone = Optnone::of(is_judged_as_ir.then_some(given.module()));
        let (output, mut oracle) = (self.produce(given, probe)?, self.oracle_settings());
        if !matches!(output, Output::Clean | Output::Invalid(_)) {
            probe.judging();
        }
        if let Output::Comparable(_, result) = &output
            && let effort = probe.rewrote(result)
            && effort != 1.0
        {
            oracle.inputs = (oracle.inputs as f32 * effort) as usize;
            oracle.steps_per_change = (oracle.steps_per_change as f32 * effort) as u64;
        }
        Ok(optnone.without_credit(self.judge(&output, &oracle, probe), &output))
    }

    /// The first half of [`Self::run_module`], which is LLVM's.
    pub fn produce<'a>(
        &mut self,
        given: impl Into<Given<'a>>,
        probe: &mut dyn Probe,
    ) -> Result<Output, Unusable> {
        let output = match &mut self.executor {
            Some(executor) => {
                let module = given.into().into_own()?;
                // With no machine at all, a campaign's mutants are no less worth keeping.
                let must_judge = self.stage.job.judges_all || executor.has_machine(&module.triple());
                executor.compile(&mut self.stage, module, probe).map(|compiled| match compiled {
                    Ok(compiled) => Output::Code(Box::new(compiled)),
                    Err(reason) if must_judge => Output::Unjudgeable(reason),
                    Err(_) => Output::Clean,
                })
            }
            None => self.stage.run(given, probe),
        };
        match output {
            Err(Unusable::NotCarried(cause)) => Ok(Output::Unjudgeable(Reason::NotCarried(cause.into()))),
            output => output,
        }
    }

    /// The second half of [`Self::run_module`], which can be repeated with another effort.
    pub fn judge(
        &mut self,
        output: &Output,
        oracle: &irmut_oracle::Settings,
        probe: &mut dyn Probe,
    ) -> Outcome {
        match (output, &mut self.executor) {
            (Output::Clean, _) | (Output::Code(_), None) => Outcome::Unjudged,
            (Output::Invalid(complaint), _) => Outcome::Failed(Symptom::InvalidIr(complaint.clone()).into()),
            (Output::Unjudgeable(reason), _) => Outcome::Undecided(reason.clone()),
            (Output::Code(compiled), Some(executor)) => executor.judge(compiled, oracle, probe).0,
            (Output::Comparable(source, result), _) => {
                let (due, mut reports) = (source.check_each(result, oracle), Vec::new());
                let count = due.len();
                for mut report in due {
                    if let Verdict::Miscompile(_) | Verdict::Suspicious(_) = report.verdict
                        && let Some(pass) = facts::what_changes_meaning(&self.stage.job)
                    {
                        let reason = format!("{pass}, which changes the meaning by design");
                        report.verdict = Verdict::Inconclusive(Reason::Unsupported(reason.into()));
                    }
                    let is_wrong = matches!(report.verdict, Verdict::Miscompile(_));
                    reports.push(report);
                    probe.judged(reports.len(), count);
                    if is_wrong && !self.stage.job.judges_all {
                        break;
                    }
                }
                reports.into_iter().collect()
            }
        }
    }

    /// How to see the wrong code in an output without irmut, if it has any.
    pub fn demonstrate(&mut self, output: &Output, oracle: &irmut_oracle::Settings) -> Option<Demonstration> {
        let Output::Code(compiled) = output else { return None };
        self.executor.as_mut()?.judge(compiled, oracle, &mut ()).1
    }

    /// What keeps generated code from being run, such as a missing emulator, each in a sentence for the user.
    pub fn limits_on_running(&mut self) -> Vec<String> {
        let triple = self.stage.target().triple();
        self.executor.as_mut().map(|executor| executor.limits(triple)).unwrap_or_default()
    }

    /// Whether the job is to run code for this triple, and nothing here can.
    pub fn lacks_machine_for(&mut self, triple: &str) -> bool {
        self.executor.as_mut().is_some_and(|executor| !executor.has_machine(triple))
    }

    /// The passes or back end that the harness runs.
    pub fn stage(&mut self) -> &mut Stage {
        &mut self.stage
    }

    /// How the oracle judges what the subject makes.
    pub fn oracle_settings(&self) -> irmut_oracle::Settings {
        let mut settings = self.job().subject.ruling(self.job().oracle.clone().unwrap_or_default());
        // A confined process may not start a thread.
        settings.threads = if self.job().is_foreign { 1 } else { settings.threads };
        settings
    }
}
