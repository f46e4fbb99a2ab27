//! Edits to the pipeline.

use irmut_ir::Module;
use irmut_run::facts::{self, FOLD_COUNTED_PASS};
use irmut_run::{Passes, Stage};

use super::{Editor, Proposal, runs};
use crate::reduce::Case;
use crate::reduce::effect::{after_visits, optimized};

const MAX_FIRST_FOLDS: usize = 32;

impl Editor {
    fn passes(&self) -> Passes {
        if self.job.is_some() { Passes::parse(&self.case.passes) } else { Passes::default() }
    }

    fn stage(&self, passes: &str) -> Option<Stage> {
        Stage::new(&self.job.as_ref()?.with_passes(passes)).ok()
    }

    fn with_passes(&self, passes: &Passes, text: String) -> Proposal {
        let has_culprit =
            |passes: &Passes| self.pass.as_deref().is_some_and(|pass| passes.names().contains(&pass));
        match passes.names().is_empty() || has_culprit(&self.passes()) && !has_culprit(passes) {
            true => Proposal::Unfit,
            false => Proposal::Case(Case { passes: passes.to_string(), text }),
        }
    }
}

pub(super) fn drop_passes(editor: &Editor, place: usize) -> Proposal {
    let passes = editor.passes();
    let Some(run) = runs(passes.names().len(), 1).nth(place) else { return Proposal::NoMore };
    editor.with_passes(&passes.without(run), editor.case.text.clone())
}

/// Runs the first of several passes once and for all.
pub(super) fn run_first_pass(editor: &Editor, place: usize) -> Proposal {
    let passes = editor.passes();
    if place > 0 || passes.names().len() < 2 {
        return Proposal::NoMore;
    }
    let run = || {
        let module = optimized(&mut editor.stage(&passes.only(0..1).to_string())?, &editor.case)?.module?;
        module.verify().is_ok().then(|| editor.text_of(&module))
    };
    run().map_or(Proposal::Unfit, |text| editor.with_passes(&passes.without(0..1), text))
}

/// Lets instcombine make, once and for all, the folds that only prepare for the faulty one.
pub(super) fn run_first_folds(editor: &Editor, place: usize) -> Proposal {
    let is_wanted = facts::is_only(&editor.case.passes, Some(FOLD_COUNTED_PASS)) && place < MAX_FIRST_FOLDS;
    let part_of_the_way = || -> Option<Module> {
        let mut stage = is_wanted.then(|| editor.stage(&editor.case.passes))??;
        let part = after_visits(&mut stage, &editor.case, place as u32)?;
        let whole = optimized(&mut stage, &editor.case)?;
        part.module.filter(|module| part.text != whole.text && module.verify().is_ok())
    };
    match part_of_the_way() {
        Some(module) if module.instructions().count() < editor.instructions => {
            editor.with_text(editor.text_of(&module))
        }
        Some(_) => Proposal::Unfit,
        None => Proposal::NoMore,
    }
}

pub(super) fn drop_options(editor: &Editor, place: usize) -> Proposal {
    // The subject may put an option back, which would then be dropped for ever.
    let is_another = |passes: &Passes| {
        editor.stage(&passes.to_string()).is_some_and(|stage| stage.passes() != editor.case.passes)
    };
    let plainer = editor.passes().plainer();
    match plainer.get(place) {
        Some(passes) if is_another(passes) => editor.with_passes(passes, editor.case.text.clone()),
        Some(_) => Proposal::Unfit,
        None => Proposal::NoMore,
    }
}
