//! Holds accesses to their alias metadata.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Machine, Step};
use crate::program::Access;
use crate::verdict::Reason;

/// Accesses with one tag to some bytes of a word.
#[derive(Clone, Copy)]
struct Claim {
    tag: u32,
    /// Alias scopes relate only accesses of one instance.
    instance: u32,
    /// When it was last made, on the clock of `Claims::instances`.
    time: u32,
    read: u8,
    written: u8,
}

#[derive(Default)]
pub(super) struct Claims {
    /// The tag and instance of the instruction in hand, and of each call that is running.
    active: SmallVec<[(u32, u32); 2]>,
    pub instance: u32,
    instances: u32,
    /// When each alias scope was last declared, and when the target last went round a loop.
    declared: FxHashMap<u32, u32>,
    last_lap: u32,
    /// By object, and by offset over 8.
    made: FxHashMap<(u32, u32), SmallVec<[Claim; 2]>>,
}

impl Claims {
    pub fn enter(&mut self, tag: u32) {
        self.active.push((tag, self.instance));
    }

    pub fn leave(&mut self) {
        self.active.pop();
    }

    #[inline]
    pub fn is_active(&self) -> bool {
        !self.active.is_empty()
    }

    fn tick(&mut self) -> u32 {
        self.instances = self.instances.wrapping_add(1);
        self.instances
    }

    /// For a call.
    #[inline]
    pub fn renew_scopes(&mut self) {
        self.instance = self.tick();
    }

    /// The target gets new scopes for each turn of a loop unless it declares them, since passes that version
    /// a loop declare none.
    #[inline]
    pub fn renew_undeclared_scopes(&mut self) {
        self.last_lap = self.tick();
    }

    pub fn declare(&mut self, scopes: &[u32]) {
        let now = self.tick();
        self.declared.extend(scopes.iter().map(|&scope| (scope, now)));
    }

    /// For a stack slot whose life starts or ends.
    pub fn forget(&mut self, object: usize) {
        self.made.retain(|word, _| word.0 as usize != object);
    }
}

impl Machine<'_> {
    /// Notes an access under the tags in force. Gives the offsets that read as poison.
    pub(super) fn claim(&mut self, object: usize, bytes: Range<usize>, access: Access) -> Step<Vec<usize>> {
        let mut spoiled = Vec::new();
        for (tag, instance) in self.claims.active.clone() {
            let fields = self.subject.program.tags[tag as usize].fields.iter().map(|&(offset, size, tag)| {
                let start = bytes.start.saturating_add(offset as usize);
                (start..start.saturating_add(size as usize).min(bytes.end), tag)
            });
            for (part, tag) in fields.chain([(bytes.clone(), tag)]) {
                self.burn(part.len() as u64 / 8)?;
                for word in part.start / 8..part.end.div_ceil(8) {
                    let mask = (0..8)
                        .filter(|bit| part.contains(&(8 * word + bit)))
                        .fold(0, |mask, bit| mask | 1 << bit);
                    let (read, written) = if access == Access::WRITE { (0, mask) } else { (mask, 0) };
                    let [clash, with_a_read] = self.claim_word(
                        (object as u32, word as u32),
                        Claim { tag, instance, time: self.claims.instances, read, written },
                    );
                    // Passes may hoist a read whose result goes unused.
                    if self.is_source() && clash | with_a_read != 0 || clash != 0 && access == Access::WRITE {
                        return self.undefined("accesses overlap that alias metadata says do not");
                    }
                    if with_a_read != 0 {
                        let doubt = "a write that the alias metadata of an earlier read rules out";
                        self.notes.may_be_undefined.get_or_insert_with(|| Reason::unsupported(doubt));
                    }
                    spoiled.extend((0..8).filter(|bit| clash >> bit & 1 == 1).map(|bit| 8 * word + bit));
                }
            }
        }
        Ok(spoiled)
    }

    /// The bytes in which `new` contradicts an earlier write, and those in which it contradicts an earlier read.
    fn claim_word(&mut self, word: (u32, u32), new: Claim) -> [u8; 2] {
        let (tags, is_source) = (&self.subject.program.tags, self.is_source());
        let Claims { made, declared, last_lap, .. } = &mut self.claims;
        let (claims, own) = (made.entry(word).or_default(), &tags[new.tag as usize]);
        let mut clash = [0; 2];
        for old in claims.iter() {
            let overlap = [old.written & (new.read | new.written), old.read & new.written];
            let other = &tags[old.tag as usize];
            let spans = |scope| *declared.get(&scope).unwrap_or(last_lap) <= old.time;
            if overlap != [0; 2]
                && (own.is_of_another_type(other)
                    || old.instance == new.instance
                        && (own.is_excluded_by(other, spans) || other.is_excluded_by(own, spans)))
            {
                clash = [clash[0] | overlap[0], clash[1] | overlap[1]];
            }
        }
        let is_alike = |old: &&mut Claim| {
            old.tag == new.tag
                && (old.instance == new.instance && (is_source || old.time == new.time)
                    || own.scopes.is_empty() && own.excluded.is_empty())
        };
        if let Some(old) = claims.iter_mut().find(is_alike) {
            *old = Claim { read: old.read | new.read, written: old.written | new.written, ..new };
        } else {
            // The target's instances do not come back, so its older claims would only pile up.
            claims.retain(|old| is_source || old.tag != new.tag);
            claims.push(new);
        }
        clash
    }
}
