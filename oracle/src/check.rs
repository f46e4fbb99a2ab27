//! Checks one module against another, or one function against its neighbour.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use irmut_ir::Module;

use crate::effort;
use crate::inputs::Palette;
use crate::lead::Lead;
use crate::lower::Lowered;
use crate::machine::Subject;
use crate::precision::Suspicion;
use crate::program::{Function, Program};
use crate::search::{self, Finding, Progress};
use crate::show;
use crate::verdict::{FunctionReport, Reason, Report, Settings, Verdict};

/// Checks that each externally visible function of `source` is refined by its namesake in `target`.
///
/// Both modules must have passed the verifier.
pub fn check(source: &Module, target: &Module, settings: &Settings) -> Report {
    Baseline::new(source).check(target, settings)
}

/// Checks that the function named `target` refines the one named `source`.
pub fn check_functions(module: &Module, source: &str, target: &str, settings: &Settings) -> Report {
    [check_function_pair(module, source, target, settings)].into_iter().collect()
}

/// As [`check_functions`], with the share of blocks that was compared.
pub fn check_function_pair(
    module: &Module,
    source: &str,
    target: &str,
    settings: &Settings,
) -> FunctionReport {
    let lowered = Lowered::new(module);
    check_pair([(&lowered, source), (&lowered, target)], Some(module), settings)
}

/// What a module meant at one time. It outlives the module, so passes can then run in place.
pub struct Baseline(Lowered);

impl Baseline {
    /// Takes down a module that has passed the verifier.
    pub fn new(source: &Module) -> Self {
        Self(Lowered::new(source))
    }

    /// As [`check`], for one function alone.
    pub fn check_function(&self, target: &Module, name: &str, settings: &Settings) -> Verdict {
        let lowered = Lowered::for_vscales_of(target, &self.0);
        check_pair([(&self.0, name), (&lowered, name)], Some(target), settings).verdict
    }

    /// Whether the very input of a miscompile shows a difference in another target too. The report must be on
    /// this source, and from this process. `None` if it is not on a miscompile, or if that input cannot be judged here.
    pub fn differs_again(
        &self,
        report: &FunctionReport,
        target: &Module,
        settings: &Settings,
    ) -> Option<bool> {
        report.lead.differs([&self.0, &Lowered::for_vscales_of(target, &self.0)], &report.name, settings)
    }

    /// As [`check`]. It stops at the first miscompile.
    pub fn check(&self, target: &Module, settings: &Settings) -> Report {
        let mut is_settled = false;
        let mut functions = self.check_each(target, settings);
        std::iter::from_fn(|| {
            let report = if is_settled { None } else { functions.next() }?;
            is_settled = matches!(report.verdict, Verdict::Miscompile(_));
            Some(report)
        })
        .collect()
    }

    /// Checks the externally visible functions in order, each when its turn comes.
    pub fn check_each<'a>(
        &'a self,
        target: &'a Module,
        settings: &Settings,
    ) -> impl ExactSizeIterator<Item = FunctionReport> + use<'a> {
        let lowered = Lowered::for_vscales_of(target, &self.0);
        let is_due = |function: &&Function| {
            let is_kept = || !function.discardable || lowered.first().definition(&function.name).is_some();
            function.exported && !function.code.is_empty() && is_kept()
        };
        let mut functions: Vec<_> = self.0.first().functions.iter().filter(is_due).collect();
        settings.select(&mut functions, |function| &function.name);
        let (settings, mut ready) = (effort::shared_among(settings, functions.len()), Vec::new());
        (0..functions.len()).map(move |index| {
            let sides = |function: &'a Function| [(&self.0, &*function.name), (&lowered, &*function.name)];
            let batch = settings.threads * FUNCTIONS_PER_THREAD;
            if settings.threads > 1 && index % batch == 0 {
                let due = &functions[index..functions.len().min(index + batch)];
                ready = on_threads(due, settings.threads, |function| {
                    check_pair(sides(function), None, &settings)
                });
            }
            // Only this thread may look at the module, which names the instruction at fault.
            let is_complete =
                |report: &FunctionReport| matches!(report.verdict, Verdict::Ok | Verdict::Inconclusive(_));
            let report = ready.get_mut(index % batch.max(1)).and_then(Option::take).filter(is_complete);
            report.unwrap_or_else(|| check_pair(sides(functions[index]), Some(target), &settings))
        })
    }
}

/// Enough to keep the threads busy, and few enough to show progress.
const FUNCTIONS_PER_THREAD: usize = 16;

/// The result for each item, but for those of a thread that could not start.
fn on_threads<I: Sync, T: Send + Sync>(
    items: &[I],
    threads: usize,
    work: impl Fn(&I) -> T + Sync,
) -> Vec<Option<T>> {
    let (results, next) = (Vec::from_iter(items.iter().map(|_| OnceLock::new())), AtomicUsize::new(0));
    let take_turns = || {
        let indices =
            std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&index| index < items.len());
        indices.for_each(|index| _ = results[index].set(work(&items[index])));
    };
    std::thread::scope(|scope| {
        (1..threads.min(items.len()))
            .for_each(|_| _ = std::thread::Builder::new().spawn_scoped(scope, take_turns));
        take_turns();
    });
    results.into_iter().map(OnceLock::into_inner).collect()
}

fn check_pair(
    sides: [(&Lowered, &str); 2],
    target_module: Option<&Module>,
    settings: &Settings,
) -> FunctionReport {
    let mut progress = Progress::default();
    let verdict = judge_pair(sides, target_module, settings, &mut progress);
    let (target, name) = (sides[1].0.first(), sides[1].1);
    let blocks = target.definition(name).map_or(0..0, |function| target.functions[function].blocks.clone());
    let has_run = |function: &&Function| {
        !function.blocks.is_empty()
            && progress.compared[0].contains(function.blocks.start)
            && *function.name != *sides[0].1
    };
    FunctionReport {
        name: sides[0].1.to_owned(),
        verdict,
        blocks: blocks.len() as u32,
        blocks_compared: blocks.filter(|&block| progress.compared[1].contains(block)).count() as u32,
        callees_compared: sides[0]
            .0
            .first()
            .functions
            .iter()
            .filter(has_run)
            .map(|it| it.name.to_string())
            .collect(),
        inputs: progress.inputs,
        lead: progress.lead,
    }
}

fn judge_pair(
    [source, target]: [(&Lowered, &str); 2],
    target_module: Option<&Module>,
    settings: &Settings,
    progress: &mut Progress,
) -> Verdict {
    let mut verdict = None;
    for vscale in Lowered::vscales_for(source, target.0) {
        let (source_program, target_program) = (source.0.at(vscale), target.0.at(vscale));
        let sides = match sides((source_program, source.1), (target_program, target.1)) {
            Ok(sides) => sides,
            Err(reason) => return Verdict::Inconclusive(reason),
        };
        let palette = Palette::new(&sides);
        let [source, target] =
            sides.map(|(program, function)| Subject::new(program, function, &palette).under(settings));
        let show = |witness: &search::Witness| {
            let mut miscompile = show::miscompile(&source, witness, target_module);
            if source_program.uses_vscale || target_program.uses_vscale {
                miscompile.surroundings.push(format!("vscale = {vscale}"));
            }
            miscompile
        };
        // A fuzzer calls this from C, and a fault of ours must not pass for one of LLVM's.
        let finding = catch_unwind(AssertUnwindSafe(|| search::search(&source, &target, settings, progress)));
        let found = match finding.unwrap_or(Finding::Undecided(Reason::Failed)) {
            Finding::Refines => Verdict::Ok,
            Finding::Witness(witness) => {
                progress.lead = Lead::new(witness.input.clone(), palette.clone(), vscale);
                return Verdict::Miscompile(Box::new(show(&witness)));
            }
            Finding::Undecided(reason) => Verdict::Inconclusive(reason),
            Finding::Suspect(suspect) => {
                let mut difference = show(&suspect.0);
                difference.mark_as(crate::FinePrint::Loose);
                Verdict::Suspicious(Box::new(Suspicion { difference, evidence: suspect.1 }))
            }
        };
        verdict = Some(found.after(verdict));
    }
    verdict.unwrap_or(Verdict::Inconclusive(Reason::unsupported("this vscale_range")))
}

/// Finds both functions, if they can be compared.
pub(crate) fn sides<'a>(
    source: (&'a Program, &str),
    target: (&'a Program, &str),
) -> Result<[(&'a Program, usize); 2], Reason> {
    let find = |(program, name): (&'a Program, &str)| {
        program.definition(name).map(|function| (program, function)).ok_or(Reason::NothingToCompare)
    };
    let sides = [find(source)?, find(target)?];
    let [from, to] = sides.map(|(program, function)| &program.functions[function]);
    if let Some(reason) = from.obstacle.as_ref().or(to.obstacle.as_ref()) {
        return Err(reason.clone());
    }
    if (&from.result, from.is_variadic) != (&to.result, to.is_variadic)
        || !from
            .parameters
            .iter()
            .map(|parameter| &parameter.ty)
            .eq(to.parameters.iter().map(|parameter| &parameter.ty))
    {
        return Err(Reason::NothingToCompare);
    }
    if source.0.target != target.0.target {
        return Err(Reason::unsupported("sides with different data layouts"));
    }
    Ok(sides)
}
