//! Calls of the module's other visible functions, which share internal variables with the one that is judged.
//! Its caller makes them before and after it, and declared functions make them in between.

use super::{Action, Machine, Step};
use crate::random::{Random, mix};
use crate::value::Scalar;

impl Machine<'_> {
    /// Calls each companion with arguments that the input and `occasion` decide, and shows what it returns.
    pub(super) fn call_companions(&mut self, occasion: u64) -> Step {
        for (position, &index) in (0..).zip(&self.subject.companions) {
            let function = &self.subject.program.functions[index];
            let mut random = Random::new(mix(self.input.seed ^ position, !occasion));
            if random.one_in(4) {
                continue;
            }
            let kinds = Vec::from_iter(function.parameters.iter().flat_map(|parameter| parameter.ty.kinds()));
            let drawn = self.subject.palette.reply(&kinds, self.input, &mut random, &|_| None);
            let words = Vec::from_iter(drawn.iter().map(|(_, lane)| lane.bits.low()));
            self.doubt_left_poison();
            let result = self.invoke(index, &Vec::from_iter(words.iter().copied().map(Scalar::new)), None)?;
            let lanes = function.result.kinds().into_iter().zip(result).collect();
            self.show(Action::Companion(function.name.clone(), words), lanes, false)?;
        }
        Ok(())
    }
}
