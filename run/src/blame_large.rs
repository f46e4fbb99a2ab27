//! Finding the pass at fault in a real program. The module is cut down to the miscompiled function and what that needs,
//! and then run again and again with ever more of the later passes left out.

use irmut_ir::{Module, PassEvent};
use irmut_oracle::Baseline;

use crate::blame::{change, texts};
use crate::{Blame, Harness, Output, Probe, Unusable};

/// Lists the passes that start.
#[derive(Default)]
struct Started(Vec<String>);

impl Probe for Started {
    fn pass(&mut self, event: PassEvent, name: &str) {
        self.0.extend((event == PassEvent::Starting).then(|| name.to_owned()));
    }

    fn wants_passes(&mut self) -> bool {
        true
    }
}

/// What came of the first few passes.
struct Prefix {
    count: u32,
    started: Vec<String>,
    result: Module,
    is_broken: bool,
}

/// Whether a result is broken, given the source that the passes got and whether all of them have run.
type Judge<'a> = &'a dyn Fn(&Baseline, &Module, bool) -> bool;

/// The greatest limit on passes that LLVM takes.
const ALL_PASSES: u32 = i32::MAX as u32 - 1;

impl Harness {
    fn prefix(&mut self, module: &Module, count: u32, is_broken: Judge<'_>) -> Result<Prefix, Unusable> {
        let mut started = Started::default();
        self.stage.engine.limit_passes(Some(count));
        let output = self.stage.run(module, &mut started);
        self.stage.engine.limit_passes(None);
        let (is_broken, result) = match output? {
            Output::Comparable(source, result) => (is_broken(&source, &result, count == ALL_PASSES), result),
            _ => (false, module.copy()?),
        };
        Ok(Prefix { count, started: started.0, result, is_broken })
    }

    /// `None` if the function's fault does not show again.
    pub(crate) fn blame_in_large(
        &mut self,
        input: &[u8],
        name: &str,
        is_broken: Judge<'_>,
        probe: &mut dyn Probe,
    ) -> Result<Option<Blame>, Unusable> {
        // Passes treat a callee in another way if it is internal, or has fewer callers, so the least may not show the fault.
        for hides_others in [Some(true), Some(false), None] {
            let mut module = self.load(input)?;
            hides_others.into_iter().for_each(|hides_others| module.keep_only(name, hides_others));
            let mut wrong = self.prefix(&module, ALL_PASSES, is_broken)?;
            if !wrong.is_broken {
                continue;
            }
            let mut right = self.prefix(&module, 0, is_broken)?;
            // The cut itself has changed the meaning, as when it makes a weak function internal.
            if right.is_broken {
                continue;
            }
            wrong.count = wrong.started.len() as u32;
            while wrong.count > right.count + 1 {
                let middle = self.prefix(&module, right.count.midpoint(wrong.count), is_broken)?;
                (right, wrong) = if middle.is_broken { (right, middle) } else { (middle, wrong) };
                probe.judging();
            }
            let alike =
                wrong.started.iter().zip(&right.started).take_while(|(one, other)| one == other).count();
            let Some(pass) = wrong.started.get(alike) else { return Ok(None) };
            let change = change(name, &texts(&right.result), &texts(&wrong.result));
            let mut got = right.result;
            got.keep_only(name, false);
            let excerpts = (got.to_text(), module.to_text());
            return Ok(Some(Blame {
                change: Some(change),
                excerpts: Some(excerpts),
                ..pass.as_str().into()
            }));
        }
        Ok(None)
    }
}
