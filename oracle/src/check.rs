//! Checks one module against another, or one function against its neighbour.

use std::panic::{AssertUnwindSafe, catch_unwind};

use irmut_ir::Module;

use crate::inputs::Palette;
use crate::lower::{self, Lowered};
use crate::machine::Subject;
use crate::precision::Suspicion;
use crate::program::{Function, Program};
use crate::search::{self, Finding};
use crate::show;
use crate::verdict::{Reason, Report, Settings, Tally, Verdict};

/// Checks that each externally visible function of `source` is refined by its namesake in `target`.
///
/// Both modules must have passed the verifier.
pub fn check(source: &Module, target: &Module, settings: &Settings) -> Report {
    Baseline::new(source).check(target, settings)
}

/// Checks that the function named `target` refines the one named `source`.
pub fn check_functions(module: &Module, source: &str, target: &str, settings: &Settings) -> Report {
    let lowered = Lowered::new(module);
    let mut inputs = Tally::default();
    let verdict = check_pair([(&lowered, source), (&lowered, target)], module, settings, &mut inputs);
    Report { verdict, inputs }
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
        check_pair([(&self.0, name), (&lowered, name)], target, settings, &mut Tally::default())
    }

    /// As [`check`].
    pub fn check(&self, target: &Module, settings: &Settings) -> Report {
        let lowered = Lowered::for_vscales_of(target, &self.0);
        let is_kept = |function: &&Function| {
            !function.discardable || lowered.first().definition(&function.name).is_some()
        };
        let functions =
            self.0.first().functions.iter().filter(|function| function.exported && !function.code.is_empty());
        let mut inputs = Tally::default();
        let mut worst = None;
        for Function { name, .. } in functions.filter(is_kept) {
            match check_pair([(&self.0, name), (&lowered, name)], target, settings, &mut inputs) {
                verdict @ Verdict::Miscompile(_) => return Report { verdict, inputs },
                verdict @ Verdict::Suspicious(_) if !matches!(worst, Some(Verdict::Suspicious(_))) => {
                    worst = Some(verdict)
                }
                verdict if matches!(worst, None | Some(Verdict::Ok)) => worst = Some(verdict),
                _ => {}
            }
        }
        Report { verdict: worst.unwrap_or(Verdict::Inconclusive(Reason::NothingToCompare)), inputs }
    }
}

fn check_pair(
    [source, target]: [(&Lowered, &str); 2],
    target_module: &Module,
    settings: &Settings,
    tally: &mut Tally,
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
            let mut miscompile =
                show::miscompile(&source, witness, &|site| lower::text_of(target_module, site));
            if source_program.uses_vscale || target_program.uses_vscale {
                miscompile.surroundings.push(format!("vscale = {vscale}"));
            }
            miscompile
        };
        // A fuzzer calls this from C, and a fault of ours must not pass for one of LLVM's.
        let finding = catch_unwind(AssertUnwindSafe(|| search::search(&source, &target, settings, tally)));
        match finding.unwrap_or(Finding::Undecided(Reason::Failed)) {
            Finding::Refines => verdict = verdict.or(Some(Verdict::Ok)),
            Finding::Witness(witness) => return Verdict::Miscompile(Box::new(show(&witness))),
            _ if matches!(verdict, Some(Verdict::Suspicious(_))) => {}
            Finding::Undecided(reason) => verdict = Some(Verdict::Inconclusive(reason)),
            Finding::Suspect(suspect) => {
                let suspicion = Suspicion { difference: show(&suspect.0), evidence: suspect.1 };
                verdict = Some(Verdict::Suspicious(Box::new(suspicion)));
            }
        }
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
    if from.result != to.result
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
    let lost_its_body = |function: &Function| {
        function.code.is_empty() && function.exported && source.0.definition(&function.name).is_some()
    };
    if target.0.functions.iter().any(lost_its_body) {
        return Err(Reason::unsupported("a callee that only the source defines"));
    }
    Ok(sides)
}
