//! Grows rows of like scalar operations, which are what vectorisers work on. A row of one lane is a plain expression.

mod arrays;
mod joins;
mod operations;
mod style;
mod tangle;

use irmut_ir::{Opcode, Type, Value, ValueKind};
use irmut_mutation::{Mutation, Rng, Role, Site};

pub use self::operations::Fold;
use self::style::Style;
use crate::recipe::computed;

/// One value for each lane, all of one scalar type.
pub type Row<'m> = Vec<Value<'m>>;

/// More new parameters than this would only make the oracle's search for inputs longer.
const MAX_INPUTS: usize = 5;

pub struct Grower<'a, 'm> {
    pub mutation: &'a Mutation<'m>,
    pub rng: &'a Rng,
    pub style: Style,
    /// The rows that can be used where the next code goes.
    rows: Vec<Row<'m>>,
    /// Integers that change with each round of the enclosing loops, and stay small enough for an index.
    pub indices: Vec<Value<'m>>,
    /// Parameters and globals, which can be used anywhere.
    inputs: Vec<Value<'m>>,
    arrays: Vec<Value<'m>>,
    /// All that has been made, so that what ends up unused can go.
    made: Vec<Value<'m>>,
    /// About how many more instructions are wanted.
    pub budget: i32,
}

impl<'a, 'm> Grower<'a, 'm> {
    pub fn new(mutation: &'a Mutation<'m>, budget: i32) -> Self {
        let (rng, none) = (mutation.rng(), Vec::new);
        let style = Style::draw(rng);
        Self {
            mutation,
            rng,
            style,
            rows: Vec::new(),
            indices: none(),
            inputs: none(),
            arrays: none(),
            made: none(),
            budget,
        }
    }

    /// Comes in front of code that does not dominate what follows it.
    pub fn mark(&self) -> [usize; 2] {
        [self.rows.len(), self.indices.len()]
    }

    /// Comes after such code.
    pub fn forget_since(&mut self, [rows, indices]: [usize; 2]) {
        self.rows.truncate(rows);
        self.indices.truncate(indices);
    }

    /// Lets later rows use these values.
    pub fn offer(&mut self, row: &[Value<'m>]) {
        self.made.extend(row);
        self.rows.push(row.to_vec());
    }

    /// Erases what nothing has come to use.
    pub fn finish(self) {
        self.mutation.erase_unused(self.made);
    }

    /// One of C's types, mostly the same one.
    pub fn some_type(&self) -> Type<'m> {
        match self.rng.chance(self.style.percent_floats) {
            true => self.mutation.module().float_type(self.style.float),
            false => self.int_type(),
        }
    }

    pub fn int_type(&self) -> Type<'m> {
        let bits = if self.rng.chance(self.style.percent_other_widths) {
            self.rng.choose(&[8, 16, 32, 64])
        } else {
            self.style.bits
        };
        self.mutation.module().int_type(bits)
    }

    pub fn constant(&self, ty: Type<'m>, role: Role) -> Value<'m> {
        match role {
            Role::Plain | Role::ShiftAmount if self.rng.chance(self.style.percent_zeros) => ty.zero(),
            Role::Plain if ty.is_int() && self.rng.chance(35) => {
                ty.const_int(self.rng.choose(&[1, 1, -1, 2, 3, 8, 255]))
            }
            _ => self.mutation.constant_for(ty, role),
        }
    }

    /// A value from outside the new code, which can be anything.
    pub fn input(&mut self, site: &Site<'_, 'm>, ty: Type<'m>) -> Value<'m> {
        let is_full = self.inputs.len() >= MAX_INPUTS;
        if let Ok(&known) = self.rng.pick(self.inputs.iter().filter(|it| it.ty() == ty))
            && (is_full || self.rng.chance(60))
        {
            return known;
        }
        let old = site.existing(|value| value.ty() == ty).filter(|_| self.rng.chance(60));
        let value = old.or_else(|| site.parameter(ty)).unwrap_or_else(|| site.live(ty));
        self.inputs.extend(Some(value).filter(|it| it.kind() == ValueKind::Argument));
        value
    }

    /// Some lane of an earlier row, and mostly of a late one.
    pub fn earlier(&self, fits: impl Fn(Value<'m>) -> bool) -> Option<Value<'m>> {
        let lanes =
            Vec::from_iter(self.rows.iter().flatten().copied().filter(|&it| !it.is_constant() && fits(it)));
        (!lanes.is_empty()).then(|| lanes[self.rng.below(lanes.len()).max(self.rng.below(lanes.len()))])
    }

    /// A value that takes no new operation, or only a cast.
    pub fn scalar(&mut self, site: &Site<'_, 'm>, ty: Type<'m>) -> Value<'m> {
        if self.rng.chance(self.style.percent_constants) {
            return if self.rng.chance(self.style.percent_poison) {
                ty.poison()
            } else {
                self.constant(ty, Role::Plain)
            };
        }
        let is_in_loop = !self.indices.is_empty();
        let other_width = || {
            self.earlier(|it| ty.is_int() && it.ty().int_width() > Some(1))
                .filter(|_| ty.int_width() > Some(1))
        };
        let earlier = match self.earlier(|it| it.ty() == ty) {
            None if is_in_loop => other_width(),
            _ if self.rng.chance(12) => other_width(),
            same => same,
        };
        match earlier.filter(|_| self.rng.chance(if is_in_loop { 82 } else { 65 })) {
            Some(value) => self.converted(site, value, ty),
            None => self.input(site, ty),
        }
    }

    pub fn converted(&mut self, site: &Site<'_, 'm>, value: Value<'m>, ty: Type<'m>) -> Value<'m> {
        let value = site.convert(value, ty);
        self.made.push(value);
        value
    }

    pub fn value(&mut self, site: &Site<'_, 'm>, ty: Type<'m>, depth: u32) -> Value<'m> {
        self.row(site, ty, 1, depth)[0]
    }

    /// An `i1` to branch on. A constant is welcome, since passes leave such branches for each other.
    pub fn condition(&mut self, site: &Site<'_, 'm>) -> Value<'m> {
        let bit = self.mutation.module().int_type(1);
        match self.rng.between(0, 99) {
            chance if chance < self.style.percent_constants / 2 => bit.const_int(self.rng.below(2) as i128),
            ..85 => self.comparison(site, 1, self.rng.between(0, 1))[0],
            _ => self.value(site, bit, 2),
        }
    }

    /// A row with at most `depth` operations above its leaves.
    pub fn row(&mut self, site: &Site<'_, 'm>, ty: Type<'m>, width: usize, depth: u32) -> Row<'m> {
        if let Some(row) = self.rng.chance(self.style.percent_reuse).then(|| self.reused(ty, width)).flatten()
        {
            return row;
        }
        let is_uneven = width > 1 && self.rng.chance(self.style.percent_uneven);
        let mut row = match self.rng.below(3) {
            0 | 1 if is_uneven => {
                let fewer =
                    if self.rng.chance(60) { width.div_ceil(2) } else { 1 + self.rng.below(width - 1) };
                let few = self.row(site, ty, fewer, depth);
                self.spread(&few, width)
            }
            _ if is_uneven => [width / 2, width - width / 2]
                .into_iter()
                .flat_map(|half| self.row(site, ty, half, depth))
                .collect(),
            _ if depth == 0 || self.budget <= 0 => self.leaf(site, ty, width),
            _ if self.rng.chance(self.style.percent_phis) => self.joined(site, ty, width, depth - 1),
            _ if ty.is_pointer() => self.pointers(site, width, depth - 1),
            _ if width > 1 && self.rng.chance(self.style.percent_tangles) => {
                self.tangle(site, ty, width, depth - 1)
            }
            _ if width == 1 && self.rng.chance(2) => vec![computed(site, ty)],
            _ => {
                self.budget -= width as i32;
                self.operation(site, ty, width, depth - 1)
            }
        };
        self.made.extend(&row);
        if width > 1 && self.rng.chance(self.style.percent_odd_lanes) {
            for _ in 0..self.rng.between(1, width as u32 / 2) {
                let is_computed = depth > 0 && self.rng.chance(30);
                row[self.rng.below(width)] =
                    if is_computed { self.value(site, ty, 1) } else { self.scalar(site, ty) };
            }
        }
        self.offer(&row);
        row
    }

    fn reused(&self, ty: Type<'m>, width: usize) -> Option<Row<'m>> {
        let is_worth_it = |row: &&Row<'m>| row[0].ty() == ty && row.iter().any(|lane| !lane.is_constant());
        let mut row = self.rng.pick(self.rows.iter().filter(is_worth_it)).ok()?.clone();
        match self.rng.below(4) {
            0 => row.reverse(),
            1 => self.rng.shuffle(&mut row),
            _ => {}
        }
        Some(if row.len() == width && self.rng.chance(80) { row } else { self.spread(&row, width) })
    }

    /// `width` lanes from those of `row`, some of them more than once.
    fn spread(&self, row: &[Value<'m>], width: usize) -> Row<'m> {
        let layout = self.rng.below(4);
        let source = |lane: usize| match layout {
            0 => lane % row.len(),
            1 => lane * row.len() / width,
            2 if lane < row.len() => lane,
            _ => self.rng.below(row.len()),
        };
        (0..width).map(|lane| row[source(lane)]).collect()
    }

    fn leaf(&mut self, site: &Site<'_, 'm>, ty: Type<'m>, width: usize) -> Row<'m> {
        if self.rng.chance(self.style.percent_constants) {
            let lane = |_| {
                if self.rng.chance(self.style.percent_poison) {
                    ty.poison()
                } else {
                    self.constant(ty, Role::Plain)
                }
            };
            return (0..width).map(lane).collect();
        }
        let is_bit = ty.int_width() == Some(1);
        match self.rng.between(0, 99) {
            ..50 if is_bit && self.budget > 0 => self.comparison(site, width, 0),
            chance if chance < self.style.percent_loads && !is_bit => self.loads(site, ty, width),
            _ if width > 1 && self.rng.chance(self.style.percent_extracts) => self.extracts(site, ty, width),
            _ if self.rng.chance(35) => vec![self.scalar(site, ty); width],
            _ => (0..width).map(|_| self.scalar(site, ty)).collect(),
        }
    }

    /// Lanes of one or two vectors, which need not be as wide as the row.
    fn extracts(&mut self, site: &Site<'_, 'm>, ty: Type<'m>, width: usize) -> Row<'m> {
        let (rng, module) = (self.rng, self.mutation.module());
        let mut vector = || {
            let ty = ty.vector(rng.choose(&[width, width, width, 2 * width, 2, 4]) as u32, false);
            let vector = if rng.chance(self.style.percent_constants) {
                self.constant(ty, Role::Plain)
            } else {
                self.input(site, ty)
            };
            let mask =
                Vec::from_iter((0..ty.lanes().unwrap_or(1)).map(|_| Some(rng.below(width.min(2)) as u32)));
            if rng.chance(25) { *site.builder().shuffle(vector, ty.poison(), &mask) } else { vector }
        };
        let first = vector();
        let (vectors, is_ordered) = ([first, if rng.chance(35) { vector() } else { first }], rng.chance(55));
        self.budget -= width as i32;
        let extract = |lane: usize| {
            let vector = if is_ordered { vectors[2 * lane / width] } else { rng.choose(&vectors) };
            let lanes = vector.ty().lanes().unwrap_or(1) as usize;
            let lane = if is_ordered { lane % lanes } else { rng.below(lanes) };
            // A lane that the vector lacks is poison.
            let lane = if rng.chance(self.style.percent_poison) { lanes } else { lane };
            *site.builder().extract_element(vector, module.int_type(64).const_int(lane as i128))
        };
        (0..width).map(extract).collect()
    }

    /// Moves each new operation down to its first use, as a front end would have written it.
    pub fn interleave(&self) {
        for instruction in self.made.iter().rev().filter_map(|value| value.as_instruction()) {
            let is_free = instruction.opcode() == Opcode::Load && !self.is_of_a_variable(instruction)
                || crate::code::is_pure(instruction);
            let later = std::iter::successors(instruction.next(), |it| it.next()).take(256);
            let mut users = later.filter(|user| user.operands().any(|operand| operand == *instruction));
            if let Some(first) = users.next().filter(|_| is_free) {
                instruction.move_before(first);
            }
        }
    }

    fn is_of_a_variable(&self, load: irmut_ir::Instruction<'m>) -> bool {
        self.mutation.module().is_variable(load.operand(0))
    }
}
