//! Edits to the pipeline.

use irmut_ir::Pipeline;

use super::{Editor, Proposal, runs};
use crate::reduce::Case;
use crate::reduce::effect::after_visits;
use crate::reduce::pipeline::{Passes, only_pass};

const MAX_FIRST_FOLDS: usize = 32;

impl Editor {
    fn passes(&self) -> Passes {
        if self.target.is_some() { Passes::parse(&self.case.passes) } else { Passes::default() }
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
    let Some(target) = editor.target.as_ref().filter(|_| place == 0 && passes.names().len() > 1) else {
        return Proposal::NoMore;
    };
    let run = || {
        let mut module = editor.module()?;
        Pipeline::new(&passes.only(0..1).to_string(), target).ok()?.run(&mut module, |_, _, _| ()).ok()?;
        module.verify().is_ok().then(|| editor.text_of(&module))
    };
    run().map_or(Proposal::Unfit, |text| editor.with_passes(&passes.without(0..1), text))
}

/// Lets instcombine make, once and for all, the folds that only prepare for the faulty one.
pub(super) fn run_first_folds(editor: &Editor, place: usize) -> Proposal {
    let is_wanted = only_pass(&editor.case.passes) == Some("instcombine") && place < MAX_FIRST_FOLDS;
    let run = || {
        let mut pipeline =
            Pipeline::new(&editor.case.passes, editor.target.as_ref().filter(|_| is_wanted)?).ok()?;
        after_visits(&mut pipeline, &editor.case, place as u32)
    };
    match run() {
        Some((module, true))
            if module.verify().is_ok() && module.instructions().count() < editor.instructions =>
        {
            editor.with_text(editor.text_of(&module))
        }
        Some((module, true)) if module.verify().is_ok() => Proposal::Unfit,
        _ => Proposal::NoMore,
    }
}

pub(super) fn drop_options(editor: &Editor, place: usize) -> Proposal {
    // The harness would only put this option back.
    if editor.case.passes == "instcombine<no-verify-fixpoint>" {
        return Proposal::NoMore;
    }
    let plainer = editor.passes().plainer();
    plainer.get(place).map_or(Proposal::NoMore, |passes| editor.with_passes(passes, editor.case.text.clone()))
}
