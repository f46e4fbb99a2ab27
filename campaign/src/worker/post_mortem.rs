//! What a new worker makes of its predecessor's death. A worker has no crash handler to go wrong in
//! a corrupt process: it leaves a trail on the board and just dies.

use std::fs::File;
use std::os::unix::fs::FileExt;

use super::Worker;
use super::runner::bucket_of_death;
use crate::board::{Field, Phase};
use crate::message::Message;

const LAST_WORDS_BYTES: u64 = 16 << 10;

/// The end of what a worker printed. This empties the file.
pub fn take_last_words(output: &File) -> String {
    let size = output.metadata().map_or(0, |data| data.len());
    let mut bytes = vec![0; size.min(LAST_WORDS_BYTES) as usize];
    let _ = output.read_exact_at(&mut bytes, size.saturating_sub(LAST_WORDS_BYTES));
    let _ = output.set_len(0);
    String::from_utf8_lossy(&bytes).trim().to_owned()
}

impl Worker<'_> {
    pub(super) fn post_mortem(&mut self, output: &File) {
        let (seat, last_words) = (self.seat, take_last_words(output));
        let (phase, parent) = (seat.phase(), &mut self.parent(seat.lineage()));
        let site = seat.get(Field::FaultSite) ^ seat.get(Field::Pass);
        seat.set(Field::FaultSite, 0);
        match phase {
            Phase::Idle => {}
            // Whether LLVM or irmut is to blame is for the triager to find out in a fresh process.
            Phase::Running => {
                seat.enter(Phase::MutatingAgain);
                if let Ok(mutant) = self.repeat(parent, &seat.steps()) {
                    self.raise_alarm(parent, &mutant, bucket_of_death(&last_words, site));
                }
            }
            // The mutant itself has been compiled, so a fresh process would only call it inconclusive.
            Phase::CompilingCaller => {
                seat.add(Field::Inconclusive, 1);
                self.runner.counted.inconclusive.insert("unsupported".to_owned(), 1);
                self.note_setback(parent);
            }
            // A pass may have corrupted the heap earlier, so it takes a second death to blame the mutator.
            Phase::Mutating => {
                seat.enter(Phase::MutatingAgain);
                let (seed, stride) = (seat.get(Field::Seed), seat.get(Field::Stride) as usize);
                let _ = self
                    .repeat(parent, &seat.steps())
                    .and_then(|from| self.extend(parent, from, seed, stride));
            }
            Phase::MutatingAgain => {
                seat.enter(Phase::Idle);
                self.note_setback(parent);
                let complaint =
                    format!("the mutator crashed or hung on a mutant of this input. {last_words}");
                let (complaint, bitcode) =
                    (complaint.trim_end().to_owned(), parent.template.source().to_vec().into());
                self.outbox.send(&Message::Fault { complaint, bitcode });
            }
        }
        seat.enter(Phase::Idle);
    }
}
