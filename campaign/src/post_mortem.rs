//! What a new worker makes of its predecessor's death. A worker has no crash handler to go wrong in
//! a corrupt process: it leaves a trail on the board and just dies.

use std::fs::File;
use std::os::unix::fs::FileExt;

use irmut_findings::Finding;
use irmut_run::Death;
use libafl::Error;

use crate::board::{Field, Phase};
use crate::message::Message;
use crate::runner::symptom_of;
use crate::worker::Worker;

const LAST_WORDS_BYTES: u64 = 16 << 10;

/// Empties the file.
pub fn take_last_words(output: &File) -> String {
    let size = output.metadata().map_or(0, |data| data.len());
    let mut bytes = vec![0; size.min(LAST_WORDS_BYTES) as usize];
    let _ = output.read_exact_at(&mut bytes, size.saturating_sub(LAST_WORDS_BYTES));
    let _ = output.set_len(0);
    String::from_utf8_lossy(&bytes).trim().to_owned()
}

impl Worker<'_> {
    pub(crate) fn post_mortem(&mut self, output: &File) -> Result<(), Error> {
        let (job, last_words) = (self.job, take_last_words(output));
        let (phase, lineage) = (job.phase(), job.lineage());
        let site = job.get(Field::FaultSite) ^ job.get(Field::Pass);
        job.set(Field::FaultSite, 0);
        match phase {
            Phase::Idle => {}
            // Whether LLVM or irmut is to blame is for the triager to find out in a fresh process.
            Phase::Running => {
                job.enter(Phase::MutatingAgain);
                let finding = Finding::from_death(Death::crash("", &last_words, Vec::new()), None);
                if let Ok(mutant) = self.repeat(lineage, &mut self.template(lineage), &job.steps()) {
                    self.raise_alarm(lineage, &mutant.module, symptom_of(&finding) ^ site)?;
                }
            }
            // A pass may have corrupted the heap earlier, so it takes a second death to blame the mutator.
            Phase::Mutating => {
                job.enter(Phase::MutatingAgain);
                let (mut parent, stride) = (self.template(lineage), job.get(Field::Stride) as usize);
                let so_far = self.repeat(lineage, &mut parent, &job.steps());
                let _ = so_far.and_then(|mutant| {
                    self.extend(mutant, lineage, &mut parent, job.get(Field::Seed), stride)
                });
            }
            Phase::MutatingAgain => {
                job.enter(Phase::Idle);
                self.note_setback(lineage)?;
                let complaint =
                    format!("the mutator crashed or hung on a mutant of this input. {last_words}");
                let parent = self.template(lineage);
                self.link
                    .send(&Message::Fault { complaint: complaint.trim_end(), parent: parent.source() })?;
            }
        }
        job.enter(Phase::Idle);
        Ok(())
    }
}
