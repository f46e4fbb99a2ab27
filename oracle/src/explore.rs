//! Makes new inputs from what earlier runs showed: it cures what left the source undefined, steers
//! towards blocks that no input has been compared in, and varies the inputs that got somewhere.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::inputs::{Edit, Input, Palette, Spot, Temper};
use crate::machine::Trail;
use crate::memory::{Object, Storage};
use crate::random::Random;
use crate::value::LaneType;

const POOL_SIZE: usize = 48;
/// A block that has withstood this many tries is perhaps out of reach, and gets fewer from then on.
const PATIENCE: u32 = 12;
/// What a try counts as for a block of a callee, which matters less than the function's own.
const CALLEE_TRY: u32 = 4;

/// The bytes that a loop is taken to need beyond the place where it left an object.
const LOOP_ROOM: i64 = 256;

/// A way into a block.
struct Goal {
    input: Rc<Input>,
    edits: Vec<Edit>,
    tries: u32,
    cost: u32,
}

/// An input that got somewhere, and the parts of it that were read.
struct Sample {
    input: Rc<Input>,
    read: Vec<(Spot, LaneType)>,
}

pub(crate) struct Explorer<'a> {
    palette: &'a Palette,
    random: Random,
    /// By side and block.
    goals: BTreeMap<(usize, u32), Goal>,
    pool: Vec<Sample>,
    /// How far from the start of an object runs have had to get, backwards and forwards.
    reach: [i64; 2],
}

fn parts_read(trail: &Trail) -> Vec<(Spot, LaneType)> {
    let kind =
        |reading: &crate::machine::Reading| reading.value.as_ref().map_or(LaneType::Int(8), |value| value.0);
    trail.readings.iter().map(|reading| (reading.spot, kind(reading))).collect()
}

/// Ends an object behind the last byte that was read of it, so that a target which reads further is caught.
fn cut_to_what_is_read(input: &mut Input, read: &[(Spot, LaneType)], random: &mut Random) -> Option<()> {
    let ends = read.iter().filter_map(|&(spot, kind)| match spot {
        Spot::Memory { object, address } => Some((object, address + u64::from(kind.width().div_ceil(8)))),
        _ => None,
    });
    let (chosen, _) = ends.clone().nth(random.below(ends.clone().count()))?;
    let (_, end) = ends.filter(|end| end.0 == chosen).max()?;
    let object =
        input.objects.get_mut(chosen).filter(|it| it.storage == Storage::Caller { freeable: true })?;
    let bytes = object.bytes_from(object.address).get(..end.checked_sub(object.address)? as usize)?.to_vec();
    (object.size, object.bytes) = (bytes.len() as u64, Ok(bytes.into()));
    Some(())
}

impl<'a> Explorer<'a> {
    pub fn new(palette: &'a Palette, seed: u64) -> Self {
        Self { palette, random: Random::new(seed), goals: BTreeMap::new(), pool: Vec::new(), reach: [0; 2] }
    }

    /// Notes the ways into other blocks that a run of one side found.
    pub fn add_goals(&mut self, side: usize, own: &std::ops::Range<u32>, input: &Input, trail: &Trail) {
        let mut shared = None;
        for (block, edits) in &trail.forks {
            let known = self.goals.get(&(side, *block));
            if known.is_none_or(|goal| !edits.is_empty() && (goal.edits.is_empty() || self.random.one_in(2)))
            {
                let input = Rc::clone(shared.get_or_insert_with(|| Rc::new(input.clone())));
                let (tries, cost) =
                    (known.map_or(0, |goal| goal.tries), if own.contains(block) { 1 } else { CALLEE_TRY });
                self.goals.insert((side, *block), Goal { input, edits: edits.clone(), tries, cost });
            }
        }
    }

    pub fn drop_goals(&mut self, is_reached: impl Fn(usize, u32) -> bool) {
        self.goals.retain(|&(side, block), _| !is_reached(side, block));
    }

    /// Keeps an input to make others from.
    pub fn keep(&mut self, input: Input, trail: &Trail) {
        if self.pool.len() == POOL_SIZE {
            self.pool.swap_remove(self.random.below(POOL_SIZE));
        }
        self.pool.push(Sample { input: Rc::new(input), read: parts_read(trail) });
    }

    /// Mostly gives the objects of a new input the room that earlier ones needed. A loop would else fail at each of them in turn.
    pub fn make_room(&mut self, input: &mut Input) {
        if self.reach == [0; 2] || self.random.one_in(6) {
            return;
        }
        for object in 0..input.objects.len() {
            let Object { address: start, storage, .. } = input.objects[object];
            for offset in self
                .reach
                .into_iter()
                .filter(|&offset| offset != 0 && storage == Storage::Caller { freeable: true })
            {
                let edit = Edit::Room { object, address: start.wrapping_add_signed(offset), size: 1 };
                self.palette.apply(&edit, input, &mut self.random);
            }
        }
    }

    /// An input that is made from an earlier one, unless it is the turn of a new one.
    pub fn derive(&mut self) -> Option<Input> {
        let least_tried = self.goals.values_mut().min_by_key(|goal| goal.tries);
        let odds = |goal: &Goal| 4 + (goal.tries / PATIENCE).min(12) as usize * 2;
        if let Some(goal) = least_tried.filter(|goal| self.random.below(odds(goal)) < 3) {
            goal.tries += goal.cost;
            let (mut input, edits) = ((*goal.input).clone(), goal.edits.clone());
            if edits.is_empty() {
                // The branch depends on nothing that was traced, so try the block with less persistence.
                goal.tries += goal.cost;
                return self.vary();
            }
            self.apply_some(&edits, &mut input);
            return Some(input);
        }
        self.random.one_in(3).then(|| self.vary()).flatten()
    }

    fn vary(&mut self) -> Option<Input> {
        let position = self.random.below(self.pool.len());
        let sample = self.pool.get(position)?;
        let mut input = (*sample.input).clone();
        if self.palette.has_loops
            && self.random.one_in(4)
            && cut_to_what_is_read(&mut input, &sample.read, &mut self.random).is_some()
        {
            return Some(input);
        }
        if self.random.one_in(3) {
            input.temper = Temper::draw(&mut self.random);
        }
        for _ in 0..sample.read.len().min(1 + self.random.below(4)) {
            let (spot, kind) = *self.random.pick(&sample.read);
            self.palette.apply(&Edit::Redraw { spot, kind }, &mut input, &mut self.random);
        }
        Some(input)
    }

    /// Applies one of the edits and perhaps more. Now and then it takes only an edit's place.
    fn apply_some(&mut self, edits: &[Edit], input: &mut Input) {
        let (sure, takes_more) = (self.random.below(edits.len()), self.random.one_in(3));
        for (position, edit) in edits.iter().enumerate() {
            if position == sure || takes_more && self.random.one_in(2) {
                let redrawn = edit
                    .place()
                    .filter(|_| self.random.one_in(5))
                    .map(|(spot, kind)| Edit::Redraw { spot, kind });
                self.palette.apply(redrawn.as_ref().unwrap_or(edit), input, &mut self.random);
            }
        }
    }

    /// Changes an input on which the source was undefined, or ran out of steps or memory. Says whether
    /// the change is aimed at the cause, or `None` if there is nothing to try.
    pub fn repair(&mut self, input: &mut Input, trail: &Trail, is_too_long: bool) -> Option<bool> {
        let retreats = !trail.retreats.is_empty() && (trail.repairs.is_empty() || self.random.one_in(6));
        if retreats && is_too_long {
            let (spot, kind) = self.random.pick(&trail.retreats).place()?;
            self.palette.apply(&Edit::Tame { spot, kind }, input, &mut self.random);
        } else if retreats && (!trail.repairs.is_empty() || !self.random.one_in(3)) {
            self.apply_some(&trail.retreats, input);
        } else if trail.repairs.is_empty() {
            // What was read last is the likeliest cause.
            let read = parts_read(trail);
            let back = self.random.below(read.len()).min(self.random.below(read.len()));
            let &(spot, kind) = read.iter().rev().nth(back)?;
            self.palette.apply(&Edit::Tame { spot, kind }, input, &mut self.random);
        } else {
            for edit in &trail.repairs {
                let Edit::Room { object, address, .. } = *edit else {
                    self.palette.apply(edit, input, &mut self.random);
                    continue;
                };
                // A loop goes on in the direction in which it left the object.
                let start = input.objects[object].address;
                let offset = address.wrapping_sub(start) as i64;
                self.palette.apply(edit, input, &mut self.random);
                if self.palette.has_loops && offset.unsigned_abs() < Edit::NEAR / 4 {
                    let further = if offset < 0 { offset - LOOP_ROOM } else { offset + LOOP_ROOM };
                    self.reach = [self.reach[0].min(further), self.reach[1].max(further)];
                    let edit = Edit::Room { object, address: start.wrapping_add_signed(further), size: 1 };
                    self.palette.apply(&edit, input, &mut self.random);
                }
            }
            return Some(true);
        }
        Some(false)
    }
}
