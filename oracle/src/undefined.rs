//! Where a source that is undefined on every input meets its undefined behaviour.

use std::fmt;

use irmut_ir::Module;
use serde::{Deserialize, Serialize};

use crate::value::Origin;

/// One place of undefined behaviour in a source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Undefined {
    site: u32,
    why: String,
    instruction: Option<String>,
}

impl Undefined {
    /// Looks the instruction up. The oracle keeps no text of the source, which would slow every run.
    pub fn locate_in(&mut self, source: &Module) {
        let found = crate::show::origin(Origin(self.site), Some(source));
        self.instruction = found.map(|(_, instruction)| instruction.trim().to_owned());
    }
}

impl fmt::Display for Undefined {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.why)?;
        self.instruction.iter().try_for_each(|instruction| write!(out, ", at `{instruction}`"))
    }
}

/// How many runs of a source ended at each place, and why.
#[derive(Default)]
pub(crate) struct UndefinedRuns(Vec<(Origin, &'static str, u64)>);

impl UndefinedRuns {
    pub fn add(&mut self, site: Origin, why: &'static str) {
        match self.0.iter_mut().find(|known| known.0 == site) {
            Some(known) => known.2 += 1,
            None => self.0.push((site, why, 1)),
        }
    }

    pub fn commonest(&self) -> Option<Box<Undefined>> {
        let &(site, why, _) = self.0.iter().max_by_key(|known| known.2)?;
        Some(Box::new(Undefined { site: site.0, why: why.to_owned(), instruction: None }))
    }
}
