//! Running the LLVM that irmut is linked with, in this process.

use irmut_ir::{Code, limit_instcombine_visits, switch_options};
use irmut_ir::{CodeGenerator, CodegenError, Module, PassEvent, Pipeline, PipelineError, Target};
use irmut_oracle::Baseline;

use crate::stage::{Engine, PassStep};
use crate::{CODEGEN, Job, Optimized, Output, Probe, SetupError, Unusable};

pub(crate) enum BuiltIn {
    Passes(Pipeline),
    Codegen(CodeGenerator),
}

impl BuiltIn {
    pub fn new(job: &Job, target: &Target) -> Result<Self, SetupError> {
        irmut_ir::abort_on_fatal_error();
        switch_options(&job.llvm_options())?;
        Ok(match job.codegen() {
            Some(codegen) => Self::Codegen(CodeGenerator::new(&codegen, target)?),
            None => Self::Passes(Pipeline::new(
                job.passes(),
                target,
                &job.subject.hooks(),
                [&job.cpu, &job.features],
            )?),
        })
    }

    fn pipeline(&mut self, job: &Job) -> Result<&mut Pipeline, Unusable> {
        switch_options(&job.llvm_options())?;
        match self {
            Self::Passes(pipeline) => Ok(pipeline),
            Self::Codegen(_) => Err(PipelineError::new(CODEGEN, "a back end leaves no IR".to_owned()).into()),
        }
    }
}

impl Engine for BuiltIn {
    fn passes(&self) -> &str {
        match self {
            Self::Passes(pipeline) => pipeline.text(),
            Self::Codegen(_) => CODEGEN,
        }
    }

    fn run(&mut self, job: &Job, mut module: Module, probe: &mut dyn Probe) -> Result<Output, Unusable> {
        let pipeline = self.pipeline(job)?;
        let source = job.oracle.is_some().then(|| (Box::new(Baseline::new(&module)), module.fingerprint()));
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
        switch_options(&job.llvm_options())?;
        let Self::Codegen(generator) = self else {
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

    fn limit_visits(&mut self, visits: Option<u32>) -> bool {
        limit_instcombine_visits(visits.unwrap_or(u32::MAX)).is_some()
    }
}
