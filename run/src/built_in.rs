//! Running the LLVM that irmut is linked with, in this process.

use std::cell::RefCell;
use std::collections::HashMap;

use irmut_ir::{Code, OptionError, limit_instcombine_visits, switch_options};
use irmut_ir::{CodeGenerator, CodegenError, Module, PassEvent, Pipeline, PipelineError, Target};
use irmut_oracle::Baseline;
use irmut_process::{child, confine};

use crate::last_words::fatal_error;
use crate::stage::{Engine, PassStep};
use crate::{CODEGEN, Given, Job, Optimized, Output, Probe, SetupError, Unusable};

thread_local! {
    /// A folder of tests names the same few options again and again.
    static CHECKED: RefCell<HashMap<String, Result<(), OptionError>>> = RefCell::default();
    /// What LLVM died of as it made a machine, by the triple, the processor and its features.
    static MACHINES: RefCell<HashMap<[String; 3], Option<String>>> = RefCell::default();
}

/// Makes the job's machine in a child first, since LLVM answers features that do not go together with a fatal error.
fn check_machine(job: &Job, target: &Target) -> Result<(), SetupError> {
    let death = || {
        let make = |_: &child::Sender<'_, ()>| _ = CodeGenerator::new(&job.back_end(), target);
        fatal_error(&child::run(irmut_ir::reading_limits(0), make).ok()?.stderr)
    };
    let key = [target.triple(), &job.cpu, &job.features].map(str::to_owned);
    let cause = MACHINES.with_borrow_mut(|machines| machines.entry(key).or_insert_with(death).clone());
    cause.map_or(Ok(()), |cause| Err(SetupError::Machine { job: job.summary(), cause }))
}

/// Tries a file's option in a confined child, since some options act as they are parsed, or at exit.
pub(crate) fn check_in_a_child(option: &str) -> Result<(), OptionError> {
    let check = |option: &String| {
        let answer = child::run(irmut_ir::reading_limits(0), |parent| {
            if confine::this_process().is_ok() {
                parent.send(&switch_options(std::slice::from_ref(option)));
            }
        });
        let said = answer.ok().and_then(|mut answer| answer.messages.pop());
        said.unwrap_or_else(|| Err(OptionError::BadValue(option.clone())))
    };
    CHECKED.with_borrow_mut(|checked| checked.entry(option.to_owned()).or_insert_with_key(check).clone())
}

enum Tool {
    Passes(Pipeline),
    Codegen(CodeGenerator),
}

impl Tool {
    fn new(job: &Job, target: &Target) -> Result<Self, SetupError> {
        let processor = [&*job.cpu, &job.features];
        Ok(match job.codegen() {
            Some(codegen) => {
                Self::Codegen(CodeGenerator::placing(&codegen, target, job.is_position_independent())?)
            }
            None => Self::Passes(Pipeline::new(job.passes(), target, &job.subject.hooks(), processor)?),
        })
    }
}

/// What a module was before the passes.
enum Source<'a> {
    TakenDown(Box<Baseline>),
    Kept(&'a Module),
}

pub(crate) struct BuiltIn {
    tool: Tool,
    /// The target to make the tool again for, if it was made before a file's options could be set.
    pending: Option<Target>,
    pass_limit: Option<u32>,
}

impl BuiltIn {
    pub fn new(job: &Job, target: &Target) -> Result<Self, SetupError> {
        irmut_ir::abort_on_fatal_error();
        if job.generates_code() && !(job.cpu.is_empty() && job.features.is_empty() || confine::is_in_force())
        {
            check_machine(job, target)?;
        }
        let mut options = job.llvm_options();
        let must_wait = job.is_foreign && !options.is_empty() && !confine::is_in_force();
        if must_wait {
            options.drain(..).try_for_each(|option| check_in_a_child(&option))?;
        }
        switch_options(&options)?;
        Ok(Self {
            tool: Tool::new(job, target)?,
            pending: must_wait.then(|| target.clone()),
            pass_limit: None,
        })
    }

    /// Every run comes through here, so a file's job never runs in a process that is not confined.
    fn tool(&mut self, job: &Job) -> Result<&mut Tool, SetupError> {
        if job.is_foreign {
            confine::this_process().map_err(SetupError::Unconfined)?;
        }
        switch_options(&job.llvm_options())?;
        irmut_ir::limit_passes(self.pass_limit);
        if let Some(target) = &self.pending {
            (self.tool, self.pending) = (Tool::new(job, target)?, None);
        }
        Ok(&mut self.tool)
    }

    fn pipeline(&mut self, job: &Job) -> Result<&mut Pipeline, Unusable> {
        match self.tool(job)? {
            Tool::Passes(pipeline) => Ok(pipeline),
            Tool::Codegen(_) => Err(PipelineError::new(CODEGEN, "a back end leaves no IR".to_owned()).into()),
        }
    }
}

impl Engine for BuiltIn {
    fn passes(&self) -> &str {
        match &self.tool {
            Tool::Passes(pipeline) => pipeline.text(),
            Tool::Codegen(_) => CODEGEN,
        }
    }

    fn run(&mut self, job: &Job, given: Given<'_>, probe: &mut dyn Probe) -> Result<Output, Unusable> {
        let pipeline = self.pipeline(job)?;
        let source = job.oracle.is_some().then(|| match &given {
            Given::Own(module) => Source::TakenDown(Box::new(Baseline::new(module))),
            Given::Lent(module) => Source::Kept(module),
        });
        let mut module = given.into_own()?;
        let source = source.map(|source| (source, module.fingerprint()));
        let mut is_changed = job.judges_all;
        probe.begin();
        let ran = pipeline.run(&mut module, |event, pass, _| {
            is_changed |= event == PassEvent::Changed;
            probe.pass(event, pass);
        });
        probe.end();
        ran?;
        Ok(match (module.verify(), source) {
            (Err(complaint), _) => Output::Invalid(complaint),
            // A pass's word that it changed nothing cannot be relied on.
            (_, Some((source, before))) if is_changed || before != module.fingerprint() => {
                let source = match source {
                    Source::TakenDown(baseline) => baseline,
                    Source::Kept(module) => Box::new(Baseline::new(module)),
                };
                Output::Comparable(source, module)
            }
            _ => Output::Clean,
        })
    }

    fn optimize(&mut self, job: &Job, mut module: Module) -> Result<Optimized, Unusable> {
        self.pipeline(job)?.run(&mut module, |_, _, _| ())?;
        Ok(Optimized { text: module.to_text(), module: Some(module) })
    }

    fn emit(
        &mut self,
        job: &Job,
        mut module: Module,
        form: Code,
        probe: &mut dyn Probe,
    ) -> Result<Vec<u8>, Unusable> {
        let Tool::Codegen(generator) = self.tool(job)? else {
            return Err(CodegenError::new(&module.triple(), "a pipeline of passes makes none").into());
        };
        probe.begin();
        probe.pass(PassEvent::Starting, CODEGEN);
        let code = generator.emit(&mut module, form);
        probe.end();
        Ok(code?)
    }

    fn trace(
        &mut self,
        job: &Job,
        mut module: Module,
        visit: &mut dyn FnMut(PassStep<'_>),
    ) -> Result<(), Unusable> {
        // A pass may run others, so those that have started and not ended are a stack.
        let (mut started, mut running) = (0, Vec::new());
        self.pipeline(job)?.run(&mut module, |event, pass, module| {
            let position = if event == PassEvent::Starting {
                running.push(started);
                started += 1;
                started - 1
            } else {
                running.pop().unwrap_or_default()
            };
            visit(PassStep { event, pass, position, module: &|look| look(Ok(module)) });
        })?;
        Ok(())
    }

    fn limit_passes(&mut self, count: Option<u32>) {
        self.pass_limit = count;
    }

    fn limit_visits(&mut self, visits: Option<u32>) -> bool {
        limit_instcombine_visits(visits.unwrap_or(u32::MAX)).is_some()
    }
}
