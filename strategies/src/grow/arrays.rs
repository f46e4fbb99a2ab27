//! Loads and stores of neighbouring elements, which in a loop move on with each round.

use irmut_ir::{Flags, Instruction, Opcode, Type, Value, ValueKind};
use irmut_mutation::Site;

use super::{Grower, Row};

/// The words of a global array. An index that outruns them only makes that input undefined.
const GLOBAL_WORDS: u64 = 256;
/// Indices are often negative, so most accesses start from this word of it.
const WORDS_IN_FRONT: i128 = 64;
const MAX_ARRAYS: usize = 4;

impl<'m> Grower<'_, 'm> {
    /// Mostly a parameter, since those may overlap and the oracle makes them as large as they must be.
    pub fn array(&mut self, site: &Site<'_, 'm>) -> Value<'m> {
        let (rng, module) = (self.rng, self.mutation.module());
        if !self.arrays.is_empty() && rng.below(MAX_ARRAYS) < self.arrays.len() + 1 {
            return rng.choose(&self.arrays);
        }
        let global = || {
            let word = module.int_type(64);
            let start = *module.add_global("a", word.array(GLOBAL_WORDS).zero());
            if rng.chance(25) {
                start
            } else {
                word.const_gep(start, &[word.const_int(WORDS_IN_FRONT)], true)
            }
        };
        let parameter = || {
            let old = site.existing(|it| it.kind() == ValueKind::Argument && site.place_at(it).is_some());
            old.filter(|_| rng.chance(70)).or_else(|| site.parameter(module.pointer_type()))
        };
        let array = rng.chance(85).then(parameter).flatten().unwrap_or_else(global);
        self.arrays.push(array);
        array
    }

    pub fn element(
        &mut self,
        site: &Site<'_, 'm>,
        ty: Type<'m>,
        base: Value<'m>,
        index: Value<'m>,
    ) -> Value<'m> {
        if index.is_zero() {
            return base;
        }
        let address = site.builder().gep(ty, base, &[index]);
        address.set_flags(if self.rng.chance(65) { Flags::INBOUNDS } else { Flags::empty() });
        self.made.push(*address);
        *address
    }

    /// Where a group of `span` elements starts in this round.
    fn start_of_group(&mut self, site: &Site<'_, 'm>, ty: Type<'m>, span: i128) -> Value<'m> {
        let (rng, module, array) = (self.rng, self.mutation.module(), self.array(site));
        let Some(&innermost) = self.indices.last().filter(|_| rng.chance(92)) else { return array };
        let mut index = if rng.chance(65) { innermost } else { rng.choose(&self.indices) };
        if index.ty().is_pointer() {
            return index;
        }
        let (builder, wide, extension) =
            (site.builder(), module.int_type(64), rng.choose(&[Opcode::ZExt, Opcode::SExt]));
        let widened = |index: Value<'m>| match index.ty().int_width() {
            Some(..64) => *builder.cast(extension, index, wide),
            _ => index,
        };
        // A counter of one byte takes any value, so a flag would mostly be false of it.
        let has_flags = index.ty().int_width() > Some(8);
        // Arithmetic in front of the extension may wrap, which passes must then rule out.
        if rng.chance(70) {
            index = widened(index);
        }
        let flags =
            [Flags::empty(), Flags::NSW, Flags::NSW | Flags::NUW][if has_flags { rng.below(3) } else { 0 }];
        let apply = |opcode, left: Value<'m>, right: Value<'m>| {
            let result = builder.binary(opcode, left, right);
            result.set_flags(if opcode == Opcode::Sub { flags - Flags::NUW } else { flags });
            *result
        };
        let stride = if rng.chance(75) { span } else { rng.choose(&[1, 2, 2, 3, 4, 5, span + 1]) };
        if stride > 1 {
            let (opcode, amount) = if stride.count_ones() == 1 && rng.chance(60) {
                (Opcode::Shl, stride.ilog2().into())
            } else {
                (Opcode::Mul, stride)
            };
            index = apply(opcode, index, index.ty().const_int(amount));
        }
        index = match rng.between(0, 99) {
            0..18 => apply(Opcode::Add, index, index.ty().const_int(rng.choose(&[1, 1, 2, 3, 4, 8]))),
            // A global's start has no elements in front of it.
            18..24 if array.as_global().is_some() => apply(Opcode::Sub, index.ty().const_int(64), index),
            18..24 => apply(Opcode::Sub, index.ty().const_int(rng.choose(&[0, 16, 40])), index),
            24..27 => apply(
                rng.choose(&[Opcode::LShr, Opcode::Xor, Opcode::URem]),
                index,
                index.ty().const_int(rng.choose(&[1, 3])),
            ),
            27..34 => apply(Opcode::And, index, index.ty().const_int(rng.choose(&[1, 3, 7, 15, 31]))),
            34..38 => {
                let other = self.scalar(site, index.ty());
                apply(
                    rng.choose(&[Opcode::Add, Opcode::Mul]),
                    index,
                    *builder.binary(Opcode::And, other, index.ty().const_int(3)),
                )
            }
            _ => index,
        };
        let mut base = array;
        for &outer in
            self.indices.clone().iter().rev().skip(1).take(2).filter(|it| it.ty().is_int() && rng.chance(35))
        {
            base = self.element(site, ty.array(rng.choose(&[2, 4, 8])), base, widened(outer));
        }
        // Elements of another size make neighbouring rounds overlap, or leave gaps.
        let unit = if rng.chance(7) { module.int_type(rng.choose(&[8, 16, 32, 64])) } else { ty };
        self.element(site, unit, base, widened(index))
    }

    /// The addresses of a row's elements, mostly side by side and in order.
    pub fn addresses(&mut self, site: &Site<'_, 'm>, ty: Type<'m>, width: usize) -> Row<'m> {
        let (rng, wide) = (self.rng, self.mutation.module().int_type(64));
        let mut offsets = Vec::from_iter(0..width as i128);
        match rng.between(0, 99) {
            0..8 => offsets.reverse(),
            8..18 => rng.shuffle(&mut offsets),
            18..25 => {
                let stride = rng.choose(&[2, 2, 3, 4]);
                offsets.iter_mut().for_each(|offset| *offset *= stride);
            }
            25..33 => {
                let (from, gap) = (rng.below(width), rng.choose(&[-1, 1, 1, 2, 4]));
                offsets[from..].iter_mut().for_each(|offset| *offset += gap);
            }
            _ => {}
        }
        let span = offsets.iter().fold(1, |span, offset| span.max(offset + 1));
        let (base, first) =
            (self.start_of_group(site, ty, span), rng.weighted(&[(12, 0), (3, 1), (2, 2), (1, 4), (1, -1)]));
        let first = if base.as_global().is_some() { first.max(0) } else { first };
        let step = (width > 1 && rng.chance(3)).then(|| self.input(site, wide));
        let index = |offset: i128| match step {
            Some(step) if offset != 0 => *site.builder().binary(Opcode::Mul, step, wide.const_int(offset)),
            _ => wide.const_int(offset + first),
        };
        offsets.into_iter().map(|offset| self.element(site, ty, base, index(offset))).collect()
    }

    /// A row of addresses, computed from rows of bases and offsets.
    pub(super) fn pointers(&mut self, site: &Site<'_, 'm>, width: usize, depth: u32) -> Row<'m> {
        let module = self.mutation.module();
        let bases = self.row(site, module.pointer_type(), width, depth);
        let (offsets, ty) =
            (self.row(site, self.int_type(), width, self.rng.between(0, depth)), self.int_type());
        bases
            .into_iter()
            .zip(offsets)
            .map(|(base, offset)| *site.builder().gep(ty, base, &[offset]))
            .collect()
    }

    /// Accesses of one array differ in type, so most claim no alignment.
    fn aligned(&self, access: Instruction<'m>) -> Value<'m> {
        access.set_alignment(if self.indices.is_empty() { access.alignment().min(4) } else { 1 });
        *access
    }

    pub fn loads(&mut self, site: &Site<'_, 'm>, ty: Type<'m>, width: usize) -> Row<'m> {
        self.budget -= 2 * width as i32;
        self.addresses(site, ty, width)
            .into_iter()
            .map(|address| self.aligned(site.builder().load(ty, address)))
            .collect()
    }

    pub fn store(&mut self, site: &Site<'_, 'm>, row: &[Value<'m>]) {
        self.budget -= 2 * row.len() as i32;
        let addresses = self.addresses(site, row[0].ty(), row.len());
        for (&value, address) in row.iter().zip(addresses) {
            self.aligned(site.builder().store(value, address));
        }
    }
}
