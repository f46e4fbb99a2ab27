//! Instructions that move lanes about.

use super::{Machine, Step};
use crate::bits::Bits;
use crate::memory::to_x87;
use crate::program::{Instruction, Slot};
use crate::value::{LaneType, Marks, Scalar};

impl Machine<'_> {
    pub(super) fn permute(&self, sources: &[Option<u32>], out: Slot, registers: &mut [Scalar]) {
        for (out, source) in out.range().zip(sources) {
            registers[out] =
                source.map_or_else(|| self.poison(), |source| registers[source as usize].clone());
        }
    }

    pub(super) fn bitcast(&self, lanes: &[Scalar], from: LaneType, to: LaneType) -> Step<Vec<Scalar>> {
        match (from, to) {
            (LaneType::X87, _) => {
                self.bitcast(&lanes.iter().map(to_x87).collect::<Vec<_>>(), LaneType::Int(80), to)
            }
            (_, LaneType::X87) => {
                self.regroup(lanes, from.width(), 80).iter().map(|lane| self.extended_number(lane)).collect()
            }
            _ => Ok(self.regroup(lanes, from.width(), to.width())),
        }
    }

    /// Cuts the same bits into lanes of another width. Poison spreads to each lane it overlaps.
    pub(super) fn regroup(&self, lanes: &[Scalar], from: u32, to: u32) -> Vec<Scalar> {
        if from == to {
            return lanes.to_vec();
        }
        let big_endian = self.target().big_endian;
        let by_significance =
            |index: u32| &lanes[if big_endian { lanes.len() - 1 - index as usize } else { index as usize }];
        let cut = |start: u32| {
            let mut joined = Scalar::new(0);
            let mut marks = Marks::empty();
            for index in start / from..=(start + to - 1) / from {
                let (lane, lane_start) = (by_significance(index), index * from);
                if lane.is_poison() {
                    return lane.clone();
                }
                let moved = |bits: &Bits| {
                    bits.shr(start.saturating_sub(lane_start))
                        .shl(lane_start.saturating_sub(start))
                        .truncate(to)
                };
                joined.bits = joined.bits.or(&moved(&lane.bits));
                joined.unknown = joined.unknown.or(&moved(&lane.unknown));
                marks |= lane.marks;
            }
            joined.marked(marks)
        };
        let mut regrouped: Vec<_> =
            (0..lanes.len() as u32 * from / to).map(|index| cut(index * to)).collect();
        if big_endian {
            regrouped.reverse();
        }
        regrouped
    }

    /// The lane that `index` names, or the poison that results.
    fn lane_index(&mut self, index: &Scalar, lanes: u32) -> Result<usize, Scalar> {
        self.steer_by(index);
        if index.is_poison() {
            return Err(index.clone());
        }
        match self.chosen(index).map(|bits| bits.saturated()) {
            Some(lane) if lane < lanes.into() => Ok(lane as usize),
            Some(_) => Err(self.poison()),
            None => Err(self.give_up_lane()),
        }
    }

    pub(super) fn extract_element(
        &mut self,
        Instruction { out, args, .. }: &Instruction,
        registers: &mut [Scalar],
    ) {
        registers[out.start as usize] = match self.lane_index(&registers[args[1].start as usize], args[0].len)
        {
            Ok(lane) => registers[args[0].lane(lane)].clone(),
            Err(poison) => poison,
        };
    }

    pub(super) fn insert_element(
        &mut self,
        Instruction { out, args, .. }: &Instruction,
        registers: &mut [Scalar],
    ) {
        let index = self.lane_index(&registers[args[2].start as usize], out.len);
        for (lane, out) in out.range().enumerate() {
            registers[out] = match &index {
                Ok(index) => registers[args[usize::from(*index == lane)].lane(lane)].clone(),
                Err(poison) => poison.clone(),
            };
        }
    }

    pub(super) fn compress(&mut self, Instruction { out, args, .. }: &Instruction, registers: &mut [Scalar]) {
        let mut packed = Vec::new();
        for (value, enabled) in registers[args[0].range()].iter().zip(&registers[args[1].range()]) {
            self.steer_by(enabled);
            if enabled.is_poison() && self.is_source() {
                packed = vec![enabled.clone(); out.len as usize];
                break;
            }
            if !self.choose_bits(enabled).is_zero() {
                packed.push(value.clone());
            }
        }
        packed.extend_from_slice(&registers[args[2].range()][packed.len()..]);
        registers[out.range()].clone_from_slice(&packed);
    }

    pub(super) fn select(&mut self, Instruction { out, args, .. }: &Instruction, registers: &mut [Scalar]) {
        let mut taken = None;
        for (lane, out) in out.range().enumerate() {
            let [condition, yes, no] = [0, 1, 2].map(|index| &registers[args[index].lane(lane)]);
            // One scalar condition takes one side for all lanes.
            if lane == 0 || args[0].len > 1 {
                let varies = condition.marks.contains(Marks::UNDEF) && self.chooser.covers();
                taken = (!varies).then(|| !self.choose_bits(condition).is_zero());
            }
            let selected = match taken {
                _ if condition.is_poison() => condition.clone(),
                Some(true) => yes.clone(),
                Some(false) => no.clone(),
                None if yes.provenance == no.provenance => yes.join(no).marked(Marks::UNDEF),
                None => self.give_up_lane(),
            };
            registers[out] = if condition.is_loose() { selected.marked(Marks::LOOSENESS) } else { selected };
        }
    }
}
