//! Tries edit after edit, and keeps those after which the bug still shows.
//!
//! One child tries as many as it can, since a fork costs more than a trial. When one kills it, the
//! parent decides whether that was the bug, and the next child goes on from there.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use irmut_run::{Inside, RunError};
use serde::{Deserialize, Serialize};

use super::Case;
use super::deadline::Deadline;
use super::edits::{EDITS, Proposal};
use super::trial::{Shown, Trial};

/// In a larger module, a round with more inputs would take too long.
const MAX_BYTES_FOR_A_HARDER_LOOK: usize = 2 << 10;

/// Where the search is.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Cursor {
    /// Which of [`EDITS`].
    edit: usize,
    /// Which of the places where it fits.
    place: usize,
    /// How many kinds of edit in a row have been tried everywhere, in vain.
    fruitless: usize,
    /// Whether this kind has had a success.
    is_fruitful: bool,
}

impl Cursor {
    fn next_edit(self) -> Self {
        let fruitless = if self.is_fruitful { 0 } else { self.fruitless + 1 };
        Self { edit: (self.edit + 1) % EDITS.len(), fruitless, ..Self::default() }
    }
}

/// What a child tells of its part of the search.
#[derive(Serialize, Deserialize)]
enum News {
    Editing(Cursor),
    Trying(u64),
    Kept(Case, Shown),
    Finished,
}

struct Search {
    history: Vec<Case>,
    cursor: Cursor,
    tried: HashSet<u64>,
    /// The edit at the cursor killed the last child with the bug, and is to be kept untried.
    is_owed: bool,
    deadline: Instant,
}

fn hash(case: &Case) -> u64 {
    let mut hasher = DefaultHasher::new();
    case.hash(&mut hasher);
    hasher.finish()
}

/// Every case that was kept, the smallest last, and whether the search was complete. It starts no
/// edit after `deadline`, and gives up the one in hand at `end`.
pub(super) fn search(
    trial: &mut Trial,
    start: Case,
    deadline: Instant,
    end: &Deadline,
) -> Result<(Vec<Case>, bool), RunError> {
    let tried = HashSet::from([hash(&start)]);
    let mut search =
        Search { history: vec![start], cursor: Cursor::default(), tried, is_owed: false, deadline };
    let mut is_complete = search.run(trial, end)?;
    // An edit can move the witness to where a few inputs do not reach.
    if is_complete && search.best().text.len() < MAX_BYTES_FOR_A_HARDER_LOOK && trial.look_harder() {
        (search.cursor, search.tried) = (Cursor::default(), search.history.iter().map(hash).collect());
        is_complete = search.run(trial, end)?;
    }
    Ok((search.history, is_complete))
}

impl Search {
    fn best(&self) -> &Case {
        self.history.last().expect("it starts with a case")
    }

    fn run(&mut self, trial: &mut Trial, end: &Deadline) -> Result<bool, RunError> {
        while (Instant::now() < self.deadline || self.is_owed) && !end.has_passed() {
            let best = self.best().clone();
            let child = trial.in_child(&best, end, |trial, inside| self.go_on(trial, end, inside))?;
            let died_of_it = trial.died_of_it(&child);
            let mut has_moved = false;
            for news in child.messages {
                match news {
                    News::Editing(cursor) => (self.cursor, has_moved) = (cursor, true),
                    News::Trying(hash) => _ = self.tried.insert(hash),
                    News::Kept(case, shown) => self.keep(trial, case, shown),
                    News::Finished => return Ok(true),
                }
            }
            match child.death {
                None => break,
                _ if !has_moved => {
                    return Err(RunError::Ours(format!("the reducer died: {}", child.stderr)));
                }
                // An edit that fails in our own code must not cost the finding, so it is only skipped.
                _ => self.is_owed = died_of_it,
            }
            match self.is_owed {
                true => {}
                false if EDITS[self.cursor.edit].is_cumulative => self.cursor = self.cursor.next_edit(),
                false => self.cursor.place += 1,
            }
        }
        Ok(false)
    }

    fn keep(&mut self, trial: &mut Trial, case: Case, shown: Shown) {
        self.history.push(case);
        (trial.shown, self.cursor.is_fruitful, self.is_owed) = (shown, true, false);
    }

    /// The child's part.
    fn go_on(&mut self, trial: &mut Trial, end: &Deadline, inside: &mut Inside<'_, News>) {
        let mut editor = trial.editor(self.best().clone());
        while self.cursor.fruitless < EDITS.len() {
            if Instant::now() >= self.deadline && !self.is_owed {
                return;
            }
            end.tell(|| format!("reduced to {} instructions so far", editor.instructions));
            inside.send(News::Editing(self.cursor));
            let edit = &EDITS[self.cursor.edit];
            let case = match editor.propose(edit, self.cursor.place) {
                Proposal::Case(case) => Some(case),
                Proposal::Unfit => None,
                Proposal::NoMore => {
                    (self.cursor, self.is_owed) = (self.cursor.next_edit(), false);
                    continue;
                }
            };
            let shown = match &case {
                Some(_) if self.is_owed => Some(trial.shown),
                Some(case) if self.tried.insert(hash(case)) => {
                    inside.send(News::Trying(hash(case)));
                    trial.shows(case, edit.may_change_fault, inside)
                }
                _ => None,
            };
            match case.zip(shown) {
                // The next place has moved up into this one.
                Some((case, shown)) => {
                    inside.send(News::Kept(case.clone(), shown));
                    editor = trial.editor(case.clone());
                    self.keep(trial, case, shown);
                }
                None => (self.cursor.place, self.is_owed) = (self.cursor.place + 1, false),
            }
        }
        inside.send(News::Finished);
    }
}
