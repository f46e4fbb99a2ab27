//! The edits that the search tries. Each makes a case smaller or plainer, and none adds undef or poison.

mod annotations;
mod code;
mod constants;
mod names;
mod passes;
mod sweep;
mod types;

use std::ops::Range;

use irmut_ir::{Cut, Module};
use irmut_run::Job;

use super::Case;
pub(super) use names::without_boilerplate;

/// The changes that an edit could make. Only the wanted one is kept, to be made once all are listed.
pub(super) struct Places<'m> {
    to_skip: usize,
    chosen: Option<Box<dyn FnOnce() + 'm>>,
}

impl<'m> Places<'m> {
    fn offer(&mut self, change: impl FnOnce() + 'm) {
        if self.to_skip == 0 {
            self.chosen = Some(Box::new(change));
        }
        self.to_skip = self.to_skip.wrapping_sub(1);
    }
}

enum How {
    /// Through handles.
    InPlace(for<'m> fn(&'m Module, &mut Places<'m>)),
    /// On the module as a whole. False when there are no more places.
    Whole(fn(&mut Module, usize) -> bool),
    Cut(Cut),
    /// On the text or the pipeline.
    Rewrite(fn(&Editor, usize) -> Proposal),
}

/// One kind of edit.
pub(super) struct Edit {
    how: How,
    /// It only counts if it leaves fewer instructions.
    must_shrink: bool,
    /// It changes where a value is observed and not how it is computed. So a bug that showed as
    /// undefined behaviour further on may now show as the poison that led there.
    pub may_change_fault: bool,
    /// Each place does all that the one before did, so after one that crashes the rest would too.
    pub is_cumulative: bool,
}

const fn edit(how: How) -> Edit {
    Edit { how, must_shrink: false, may_change_fault: false, is_cumulative: false }
}

/// All kinds of edit. The ones that remove most come first.
pub(super) const EDITS: &[Edit] = &[
    edit(How::Rewrite(passes::drop_passes)),
    edit(How::Rewrite(passes::run_first_pass)),
    edit(How::Rewrite(passes::drop_options)),
    edit(How::Whole(sweep::bodies)),
    edit(How::Whole(sweep::one_sweep)),
    edit(How::Cut(Cut::ModuleData)),
    edit(How::InPlace(constants::undefs)),
    edit(How::InPlace(code::expose_functions)),
    edit(How::InPlace(code::remove_runs)),
    // The functions that have just lost their callers would slow every later edit.
    edit(How::Whole(sweep::bodies)),
    edit(How::Whole(sweep::one_sweep)),
    Edit { must_shrink: true, may_change_fault: true, ..edit(How::InPlace(code::return_early)) },
    edit(How::Cut(Cut::Branch)),
    edit(How::Cut(Cut::Case)),
    edit(How::Cut(Cut::Block)),
    edit(How::InPlace(code::remove_instructions)),
    Edit { must_shrink: true, may_change_fault: true, ..edit(How::InPlace(code::return_another)) },
    edit(How::InPlace(code::cut_operands)),
    edit(How::InPlace(code::inline)),
    Edit { is_cumulative: true, ..edit(How::Rewrite(passes::run_first_folds)) },
    edit(How::InPlace(sweep::unused_singly)),
    edit(How::Cut(Cut::Alias)),
    edit(How::InPlace(annotations::flags)),
    edit(How::InPlace(annotations::attributes)),
    Edit { may_change_fault: true, ..edit(How::InPlace(annotations::noundef_results)) },
    edit(How::Cut(Cut::Attachment)),
    edit(How::InPlace(annotations::accesses)),
    edit(How::Cut(Cut::Linkage)),
    edit(How::Cut(Cut::Convention)),
    edit(How::Rewrite(types::narrow)),
    edit(How::InPlace(constants::operands)),
    edit(How::InPlace(constants::initializers)),
    edit(How::Rewrite(names::tidy)),
];

pub(super) enum Proposal {
    Case(Case),
    /// The edit gives nothing worth trying at this place.
    Unfit,
    /// It has no such place.
    NoMore,
}

/// Makes edited copies of one case.
pub(super) struct Editor {
    case: Case,
    pass: Option<String>,
    /// `None` for code generation, which has no pipeline.
    job: Option<Job>,
    pub instructions: usize,
    doubtful_values: usize,
    /// The sweeps that find nothing in the case, and so only remove what an edit left behind.
    sweeps: Vec<sweep::Sweep>,
}

/// The halves of `0..count`, then its quarters, and so on down to runs of `shortest`.
fn runs(count: usize, shortest: usize) -> impl Iterator<Item = Range<usize>> {
    let lengths =
        std::iter::successors(Some(count.div_ceil(2)), |&length| (length > 1).then(|| length.div_ceil(2)));
    lengths
        .take_while(move |&length| length >= shortest)
        .flat_map(move |length| (0..count).step_by(length).map(move |start| start..count.min(start + length)))
}

fn doubtful_values(text: &str) -> usize {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"%@._".contains(c));
    words.filter(|word| matches!(*word, "undef" | "poison" | "unreachable")).count()
}

impl Editor {
    pub fn new(case: Case, pass: Option<String>, job: Option<Job>) -> Self {
        let parse = || Module::parse(&case.text).ok();
        let finds_nothing = |sweep: &sweep::Sweep| parse().is_some_and(|mut module| !sweep(&mut module));
        Self {
            pass,
            job,
            instructions: parse().map_or(0, |module| module.instructions().count()),
            doubtful_values: doubtful_values(&case.text),
            sweeps: sweep::SWEEPS.into_iter().filter(finds_nothing).collect(),
            case,
        }
    }

    fn module(&self) -> Option<Module> {
        Module::parse(&self.case.text).ok()
    }

    fn with_text(&self, text: String) -> Proposal {
        match doubtful_values(&text) <= self.doubtful_values {
            true => Proposal::Case(Case { passes: self.case.passes.clone(), text }),
            false => Proposal::Unfit,
        }
    }

    pub fn propose(&self, edit: &Edit, place: usize) -> Proposal {
        if let How::Rewrite(rewrite) = edit.how {
            return rewrite(self, place);
        }
        let Some(mut module) = self.module() else { return Proposal::NoMore };
        let has_place = match edit.how {
            How::InPlace(list) => {
                let mut places = Places { to_skip: place, chosen: None };
                list(&module, &mut places);
                places.chosen.map(|change| change()).is_some()
            }
            How::Whole(change) => change(&mut module, place),
            How::Cut(cut) => module.cut(cut, place),
            How::Rewrite(_) => false,
        };
        if !has_place {
            return Proposal::NoMore;
        }
        module.settle();
        for sweep in &self.sweeps {
            sweep(&mut module);
        }
        if module.verify().is_err() || edit.must_shrink && module.instructions().count() >= self.instructions
        {
            return Proposal::Unfit;
        }
        self.with_text(self.text_of(&module))
    }

    fn text_of(&self, module: &Module) -> String {
        let keeps_order = self.case.text.contains("uselistorder");
        without_boilerplate(&if keeps_order { module.to_text_with_use_order() } else { module.to_text() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_edit_of_an_awkward_module_is_valid_and_no_larger() {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/data/awkward");
        let mut proposals = 0;
        for file in crate::files::entries(&folder).unwrap() {
            // Some are for a newer LLVM.
            let Ok(module) = Module::parse(std::fs::read(&file).unwrap()) else { continue };
            let editor = Editor::new(Case { passes: "gvn".to_owned(), text: module.to_text() }, None, None);
            for (index, edit) in EDITS.iter().enumerate() {
                let all = (0..).map(|place| editor.propose(edit, place));
                for proposal in all.take_while(|proposal| !matches!(proposal, Proposal::NoMore)) {
                    let Proposal::Case(Case { text, .. }) = proposal else { continue };
                    let context = format!("edit {index} of {}:\n{text}", file.display());
                    let edited =
                        Module::parse(&text).unwrap_or_else(|error| panic!("{error} after {context}"));
                    assert!(edited.instructions().count() <= editor.instructions, "{context}");
                    proposals += 1;
                }
            }
        }
        assert!(proposals > 1000, "{proposals}");
    }

    #[test]
    fn an_undef_gives_way_to_a_number_that_does_no_harm() {
        let text = "define i8 @f() { %a = udiv i8 undef, undef\n ret i8 %a }".to_owned();
        let editor = Editor::new(Case { passes: "gvn".to_owned(), text }, None, None);
        for (place, edited) in ["udiv i8 0, undef", "udiv i8 undef, 1"].into_iter().enumerate() {
            let proposal = editor.propose(&edit(How::InPlace(constants::undefs)), place);
            assert!(matches!(proposal, Proposal::Case(case) if case.text.contains(edited)));
        }
    }

    #[test]
    fn runs_get_shorter() {
        assert_eq!(runs(5, 2).collect::<Vec<_>>(), [0..3, 3..5, 0..2, 2..4, 4..5]);
        assert_eq!(runs(0, 1).count(), 0);
    }
}
