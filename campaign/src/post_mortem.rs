//! What a new worker makes of its predecessor's death. A worker has no crash handler to go wrong in
//! a corrupt process: it leaves a trail on the board and just dies.

use std::fs::File;
use std::os::unix::fs::FileExt;

use libafl::Error;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::board::{Field, Phase};
use crate::message::Message;
use crate::worker::Worker;

const LAST_WORDS_BYTES: u64 = 16 << 10;
const SYMPTOM_WORDS: usize = 8;
const MAX_IDLE_DEATHS: u64 = 5;

/// Empties the file.
fn take_last_words(output: &File) -> String {
    let size = output.metadata().map_or(0, |data| data.len());
    let mut bytes = vec![0; size.min(LAST_WORDS_BYTES) as usize];
    let _ = output.read_exact_at(&mut bytes, size.saturating_sub(LAST_WORDS_BYTES));
    let _ = output.set_len(0);
    String::from_utf8_lossy(&bytes).trim().to_owned()
}

/// The start of the message that says most, without what varies from one input to the next.
fn gist(last_words: &str) -> String {
    let marked = |mark| last_words.lines().find(|line| line.contains(mark));
    let line =
        ["*** Bad machine code", "LLVM ERROR", "Assertion", "UNREACHABLE"].into_iter().find_map(marked);
    let words = line.or(last_words.lines().last()).unwrap_or_default().split_whitespace();
    let is_stable = |word: &&str| !word.contains(|c: char| c.is_ascii_digit() || "%@$".contains(c));
    words.filter(is_stable).take(SYMPTOM_WORDS).collect::<Vec<_>>().join(" ")
}

impl Worker<'_> {
    pub(crate) fn post_mortem(&mut self, output: &File) -> Result<(), Error> {
        let (job, last_words) = (self.job, take_last_words(output));
        let (phase, lineage) = (job.phase(), job.lineage());
        let site = job.get(Field::FaultSite) ^ job.get(Field::Pass);
        job.set(Field::FaultSite, 0);
        match phase {
            Phase::Idle => {
                job.add(Field::IdleDeaths, 1);
                if job.get(Field::IdleDeaths) > MAX_IDLE_DEATHS {
                    return Err(Error::unknown(format!("its workers keep dying outside LLVM: {last_words}")));
                }
            }
            // Whether LLVM or irmut is to blame is for the triager to find out in a fresh process.
            Phase::Running => {
                job.enter(Phase::MutatingAgain);
                let symptom = xxh3_64_with_seed(gist(&last_words).as_bytes(), site);
                if let Ok(mutant) = self.repeat(lineage, &mut self.template(lineage), &job.steps()) {
                    self.raise_alarm(lineage, &mutant.module, symptom)?;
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

#[cfg(test)]
mod tests {
    use super::gist;

    #[test]
    fn the_gist_is_blind_to_names_and_numbers() {
        assert_eq!(
            gist("warning: x\nLLVM ERROR: Cannot select: t5: i8 = fshl %a\n  t1: i8"),
            "LLVM ERROR: Cannot select: = fshl"
        );
        assert_eq!(
            gist("*** Bad machine code: Use not live ***\nLLVM ERROR: Found 1"),
            "*** Bad machine code: Use not live ***"
        );
    }
}
