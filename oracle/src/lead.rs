//! The input that showed a miscompile, kept to be tried on other targets of the same source.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::inputs::{Input, Palette};
use crate::lower::Lowered;
use crate::machine::Subject;
use crate::trial::{Comparison, Trial};
use crate::verdict::Settings;

/// It only has a meaning in the process that found it, so it is no part of a report's value.
#[derive(Clone, Default)]
pub(crate) struct Lead(Option<Arc<Witnessed>>);

struct Witnessed {
    input: Input,
    /// What declared functions do is drawn from it.
    palette: Palette,
    vscale: u32,
}

impl PartialEq for Lead {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Lead {}

impl fmt::Debug for Lead {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Lead").finish_non_exhaustive()
    }
}

impl Lead {
    pub fn new(input: Input, palette: Palette, vscale: u32) -> Self {
        Self(Some(Arc::new(Witnessed { input, palette, vscale })))
    }

    /// Whether the named function differs between a source and a target. `None` if the runs do not tell.
    pub fn differs(&self, lowered: [&Lowered; 2], name: &str, settings: &Settings) -> Option<bool> {
        let Witnessed { input, palette, vscale } = self.0.as_deref()?;
        let [source, target] = lowered.map(|side| (side.at(*vscale), name));
        let sides = crate::check::sides(source, target).ok()?;
        let palette = palette.for_other(&sides);
        let [source, target] =
            sides.map(|(program, function)| Subject::new(program, function, &palette).under(settings));
        let run = || Trial::new(&source, &target, settings.fuel).try_input(input, [None, None]);
        match catch_unwind(AssertUnwindSafe(run)).ok()? {
            Comparison::Differs(_) => Some(true),
            Comparison::Compared => Some(false),
            _ => None,
        }
    }
}
