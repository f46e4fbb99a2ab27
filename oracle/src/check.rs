//! Checks one module against another, or one function against its neighbour.

use std::panic::{AssertUnwindSafe, catch_unwind};

use irmut_ir::Module;

use crate::inputs::Palette;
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
    check_pair([(&lowered, source), (&lowered, target)], module, settings)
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
        check_pair([(&self.0, name), (&lowered, name)], target, settings).verdict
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
    pub fn check_each(
        &self,
        target: &Module,
        settings: &Settings,
    ) -> impl ExactSizeIterator<Item = FunctionReport> {
        let lowered = Lowered::for_vscales_of(target, &self.0);
        let is_due = |function: &&Function| {
            let is_kept = || !function.discardable || lowered.first().definition(&function.name).is_some();
            function.exported && !function.code.is_empty() && is_kept()
        };
        let functions: Vec<_> = self.0.first().functions.iter().filter(is_due).collect();
        functions.into_iter().map(move |Function { name, .. }| {
            check_pair([(&self.0, name), (&lowered, name)], target, settings)
        })
    }
}

fn check_pair(sides: [(&Lowered, &str); 2], target_module: &Module, settings: &Settings) -> FunctionReport {
    let mut progress = Progress::default();
    let verdict = judge_pair(sides, target_module, settings, &mut progress);
    let (target, name) = (sides[1].0.first(), sides[1].1);
    let blocks = target.definition(name).map_or(0..0, |function| target.functions[function].blocks.clone());
    FunctionReport {
        name: sides[0].1.to_owned(),
        verdict,
        inputs: progress.inputs,
        blocks: blocks.len() as u32,
        blocks_compared: blocks.filter(|&block| progress.compared.contains(block)).count() as u32,
    }
}

fn judge_pair(
    [source, target]: [(&Lowered, &str); 2],
    target_module: &Module,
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
            let mut miscompile = show::miscompile(&source, witness, Some(target_module));
            if source_program.uses_vscale || target_program.uses_vscale {
                miscompile.surroundings.push(format!("vscale = {vscale}"));
            }
            miscompile
        };
        // A fuzzer calls this from C, and a fault of ours must not pass for one of LLVM's.
        let finding = catch_unwind(AssertUnwindSafe(|| search::search(&source, &target, settings, progress)));
        let found = match finding.unwrap_or(Finding::Undecided(Reason::Failed)) {
            Finding::Refines => Verdict::Ok,
            Finding::Witness(witness) => return Verdict::Miscompile(Box::new(show(&witness))),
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
fn sides<'a>(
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
