//! Running LLVM's passes as `opt` would.

use std::any::Any;
use std::collections::HashMap;
use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::null_mut;

use crate::passes::Passes;
use crate::plugin::Plugin;
use crate::sys::{self, Bytes, llvm, lossy};
use crate::{Module, Target};

/// A pipeline that LLVM does not accept.
#[derive(Debug, thiserror::Error)]
#[error("bad pass pipeline {pipeline:?}: {cause}")]
pub struct PipelineError {
    pipeline: String,
    cause: String,
}

impl PipelineError {
    /// The complaint of another LLVM than the built-in one.
    pub fn new(pipeline: &str, cause: String) -> Self {
        Self { pipeline: pipeline.to_owned(), cause }
    }
}

/// What a pass is doing. Pass managers and adaptors do not report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassEvent {
    /// It is about to run.
    Starting,
    /// It ran, and says that it changed nothing.
    Unchanged,
    /// It ran, and may have changed something.
    Changed,
}

/// A pipeline in the syntax of `opt -passes=`, ready to run many times.
pub struct Pipeline {
    text: String,
    plugins: Vec<Plugin>,
    /// The processor and its features, for functions that name none.
    processor: [String; 2],
    /// The shim's `Optimiser` for each triple met so far.
    optimisers: HashMap<String, *mut c_void>,
}

/// Corpora rarely mix triples; this bounds the memory if one does.
const MAX_TRIPLES: usize = 64;

struct Watch<'a> {
    module: Module,
    watch: &'a mut dyn FnMut(PassEvent, &str, &Module),
    panic: Option<Box<dyn Any + Send>>,
}

unsafe extern "C" fn listen(user: *mut c_void, event: c_int, pass: Bytes) {
    // SAFETY: `run` passes a `Watch` that outlives the passes, and the name outlives this call.
    let (watch, pass) = unsafe { (&mut *user.cast::<Watch<'_>>(), pass.get()) };
    let event = [PassEvent::Starting, PassEvent::Unchanged, PassEvent::Changed][event as usize];
    if watch.panic.is_none() {
        let pass = std::str::from_utf8(pass).unwrap_or_default();
        watch.panic = catch_unwind(AssertUnwindSafe(|| (watch.watch)(event, pass, &watch.module))).err();
    }
}

impl Pipeline {
    /// Checks `text` for the target's triple. The plugins add passes, and `processor` is `-mcpu` and `-mattr`.
    pub fn new(
        text: &str,
        target: &Target,
        plugins: &[Plugin],
        processor: [&str; 2],
    ) -> Result<Self, PipelineError> {
        crate::target::initialize_targets();
        let text = without_fixpoint_check(text.trim());
        let mut pipeline = Self {
            text,
            plugins: plugins.to_vec(),
            processor: processor.map(str::to_owned),
            optimisers: HashMap::new(),
        };
        pipeline.call(target.triple().to_owned(), None)?;
        Ok(pipeline)
    }

    /// The pipeline as it runs, for an `opt` command line.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Optimises a valid module, and tells `watch` of each pass by name. `watch` may read the
    /// module but must not edit it. Fails for a pass that only another target has.
    pub fn run(
        &mut self,
        module: &mut Module,
        mut watch: impl FnMut(PassEvent, &str, &Module),
    ) -> Result<(), PipelineError> {
        module.settle();
        let mut watch = Watch { module: Module::view(module.raw()), watch: &mut watch, panic: None };
        let result = self.call(module.triple(), Some(&mut watch));
        watch.panic.map_or(result, |panic| resume_unwind(panic))
    }

    fn call(&mut self, triple: String, watch: Option<&mut Watch<'_>>) -> Result<(), PipelineError> {
        if self.optimisers.len() >= MAX_TRIPLES {
            self.free_optimisers();
        }
        let (plugins, [cpu, features]) =
            (Plugin::hooks(&self.plugins), self.processor.each_ref().map(Bytes::new));
        let new = |triple: &String| {
            llvm!(sys::irmut_optimiser_new(
                Bytes::new(triple),
                cpu,
                features,
                plugins.as_ptr(),
                plugins.len()
            ))
        };
        let optimiser = *self.optimisers.entry(triple).or_insert_with_key(new);
        let (module, user) = watch
            .map_or((null_mut(), null_mut()), |watch| (watch.module.raw(), std::ptr::from_mut(watch).cast()));
        let mut message = Vec::new();
        if llvm!(sys::irmut_optimiser_run(
            optimiser,
            Bytes::new(&self.text),
            module,
            Some(listen),
            user,
            &mut message
        )) {
            Ok(())
        } else {
            Err(PipelineError { pipeline: self.text.clone(), cause: lossy(&message) })
        }
    }

    fn free_optimisers(&mut self) {
        for (_, optimiser) in self.optimisers.drain() {
            llvm!(sys::irmut_optimiser_free(optimiser));
        }
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        self.free_optimisers();
    }
}

/// Every pass of a pipeline with its options and nesting, as `opt -print-pipeline-passes` has it.
pub fn expand_pipeline(pipeline: &str, triple: &str, plugins: &[Plugin]) -> Option<String> {
    crate::target::initialize_targets();
    let (plugins, mut text) = (Plugin::hooks(plugins), Vec::new());
    let none = Bytes::new("");
    let optimiser =
        llvm!(sys::irmut_optimiser_new(Bytes::new(triple), none, none, plugins.as_ptr(), plugins.len()));
    let is_known = llvm!(sys::irmut_optimiser_expand(optimiser, Bytes::new(pipeline), &mut text));
    llvm!(sys::irmut_optimiser_free(optimiser));
    is_known.then(|| lossy(&text))
}

/// What a pipeline calls the pass that LLVM's logs call `class`, or `class` itself if this LLVM has
/// no such pass. `None` for a manager or an adaptor.
pub fn pass_of_class(class: &str) -> Option<String> {
    let mut name = Vec::new();
    llvm!(sys::irmut_pass_of_class(Bytes::new(class), &mut name));
    (!name.is_empty()).then(|| lossy(&name))
}

/// Named on its own, instcombine aborts on harmless input when one round is not enough, and LLVM's
/// maintainers do not count that as a bug. So the check is off unless the pipeline mentions it.
pub fn without_fixpoint_check(pipeline: &str) -> String {
    let passes = Passes::parse(pipeline);
    // Text that is no tree goes to LLVM as it is, to be refused there.
    if passes.to_string() != pipeline {
        return pipeline.to_owned();
    }
    let mut switch_off = |pass: &str, options: &mut Vec<&str>| {
        if pass == "instcombine" && !options.iter().any(|option| option.ends_with("verify-fixpoint")) {
            options.insert(0, "no-verify-fixpoint");
        }
    };
    passes.with_options(&mut switch_off).to_string()
}

/// Has this thread's pipelines skip every optional pass after this many more, as `-opt-bisect-limit` does in `opt`.
pub fn limit_passes(count: Option<u32>) {
    llvm!(crate::sys::irmut_limit_passes(count.map_or(-1, i64::from)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instcombine_loses_its_fixpoint_check_unless_asked() {
        assert_eq!(
            without_fixpoint_check(
                "function(instcombine,aggressive-instcombine,instcombine<max-iterations=2>)"
            ),
            "function(instcombine<no-verify-fixpoint>,aggressive-instcombine,instcombine<no-verify-fixpoint;max-iterations=2>)"
        );
        assert_eq!(without_fixpoint_check("instcombine<verify-fixpoint>"), "instcombine<verify-fixpoint>");
    }

    #[test]
    fn a_pipeline_is_spelled_out_with_its_nesting() {
        let expanded = |pipeline| expand_pipeline(pipeline, "x86_64-pc-linux-gnu", &[]);
        assert!(expanded("default<O2>").unwrap().contains("loop-mssa(licm<allowspeculation>)"));
        assert_eq!(expanded("no-such-pass"), None);
    }

    #[test]
    fn a_pipeline_runs_again_and_names_its_passes() {
        let mut pipeline = Pipeline::new("default<O2>", &Target::host(), &[], ["", ""]).unwrap();
        for _ in 0..2 {
            let mut module = Module::parse("define i8 @f(i8 %x) { %y = mul i8 %x, 2\n ret i8 %y }").unwrap();
            let mut changers = Vec::new();
            let note = |event, pass: &str, _: &Module| {
                changers.extend((event == PassEvent::Changed).then(|| pass.to_owned()))
            };
            pipeline.run(&mut module, note).unwrap();
            assert!(module.to_text().contains("shl i8 %x, 1"));
            assert!(changers.contains(&"instcombine".to_owned()), "{changers:?}");
        }
    }
}
