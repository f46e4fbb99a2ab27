//! The leaves of a recipe: inputs, constants and memory.

use irmut_ir::{Extreme, Type, Value};
use irmut_mutation::{Role, Site};

use super::build::Build;

/// How often an input is itself a new computation.
const PERCENT_HOLES: u32 = 12;

/// How deep holes may nest.
pub const MAX_DEPTH: u32 = 2;

/// Enough for any `LEN`, and for any two strings together.
const BUFFER_BYTES: u64 = 32;

#[rustfmt::skip]
const STRINGS: [&[u8]; 16] = [
    b"", b"a", b"b", b"ab", b"abc", b"abd", b"hello", b"aaaa", b"abcdefgh", b"ab\0cd", b"12", b"-7", b" +0x1F", b"077z", b"99999999999", b"\xFF\x01",
];

/// A pointer to a constant C string, at times into its middle.
fn string<'m>(site: &Site<'_, 'm>) -> Value<'m> {
    let (module, rng) = (site.module(), site.rng());
    let mut text = rng.choose(&STRINGS).to_vec();
    let length = text.len();
    if rng.chance(70) {
        // Room for a `LEN` that reads past the terminator.
        text.resize(16, 0);
    }
    let global = module.add_global("s", module.const_string(&text));
    global.set_read_only(true);
    let offset = match rng.between(0, 9) {
        0 => module.int_type(64).const_int(rng.below(length + 1) as i128),
        1 if length > 0 => {
            *site.builder().cast(irmut_ir::Opcode::ZExt, site.live(module.int_type(1)), module.int_type(64))
        }
        _ => return *global,
    };
    let inner = site.builder().gep(module.int_type(8), *global, &[offset]);
    inner.set_flags(irmut_ir::Flags::INBOUNDS);
    *inner
}

impl<'m> Build<'_, '_, 'm> {
    pub fn leaf(&self, name: &'static str, ty: Type<'m>, role: Role) -> Value<'m> {
        let (site, rng) = (self.site, self.site.rng());
        if let Ok(number) = name.parse::<i128>() {
            return self.uniform(
                ty,
                role,
                if ty.is_int() {
                    ty.scalar().const_int(number)
                } else {
                    ty.scalar().const_float(number as f64)
                },
            );
        }
        if name.contains('.') {
            return self.uniform(ty, role, ty.scalar().const_float(name.parse().expect("a number")));
        }
        match name {
            "_" if rng.chance(45) => site.operand(ty, role),
            "_" => site.mutation().constant_for(ty, role),
            "poison" => ty.poison(),
            "null" => ty.zero(),
            _ if name.starts_with(char::is_lowercase) => {
                self.values.get_or(name, || self.input(name, ty, role))
            }
            _ => {
                let known =
                    self.values.get(&name).filter(|&known| known.ty() == ty || !known.ty().is_number());
                known
                    .filter(|&known| role != Role::Divisor || role.accepts(known))
                    .unwrap_or_else(|| self.values.set(name, self.special(name, ty, role)))
            }
        }
    }

    /// A splat; folds that match one often mishandle a poison lane in it.
    fn uniform(&self, ty: Type<'m>, role: Role, lane: Value<'m>) -> Value<'m> {
        self.site.mutation().lanes(ty, role != Role::Divisor, || lane)
    }

    fn input(&self, name: &str, ty: Type<'m>, role: Role) -> Value<'m> {
        match self.anchor {
            _ if role == Role::Divisor && self.site.rng().chance(85) => self.site.input(ty),
            Some(anchor) if name == "x" && anchor.ty() == ty => anchor,
            _ if ty.is_number() && self.depth < MAX_DEPTH && self.site.rng().chance(PERCENT_HOLES) => {
                super::computed_at(self.site, ty, self.depth + 1)
            }
            _ => self.site.live_except(ty, &self.values.values()),
        }
    }

    /// A trailing digit makes another constant of the same kind.
    fn special(&self, name: &'static str, ty: Type<'m>, role: Role) -> Value<'m> {
        let (site, mutation, rng) = (self.site, self.site.mutation(), self.site.rng());
        let (lane, bits) = (ty.scalar(), ty.lane_bits().unwrap_or(1));
        let int = |bits, number: u32| site.module().int_type(bits).const_int(number.into());
        let each = |make: &dyn Fn(u32) -> Value<'m>| {
            mutation.lanes(ty, role != Role::Divisor, || make(rng.between(0, bits - 1)))
        };
        let width = self.main.lane_bits().unwrap_or(1);
        let buffer = |bytes| {
            let taken: Vec<_> =
                self.values.values().into_iter().filter(|value| value.ty().is_pointer()).collect();
            site.place_apart(bytes, &taken).pointer
        };
        let narrow = || self.named_type("N").lane_bits().unwrap_or(1);
        match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
            "C" => mutation.constant_for(ty, role),
            "SH" => mutation.constant_for(ty, Role::ShiftAmount),
            "BIT" => each(&|at| mutation.bit_run(lane, at, at + 1)),
            "LOW" => each(&|at| mutation.bit_run(lane, 0, at + 1)),
            "HIGH" => each(&|at| mutation.bit_run(lane, at, bits)),
            "MIN" => each(&|_| mutation.bit_run(lane, bits - 1, bits)),
            "MAX" => each(&|_| mutation.bit_run(lane, 0, bits - 1)),
            "W" => each(&|_| lane.const_int(width.into())),
            "TOP" => each(&|_| lane.const_int((width - 1).into())),
            "HALF" => each(&|_| lane.const_int((width / 2).into())),
            "HALFLOW" => each(&|_| mutation.bit_run(lane, 0, width / 2)),
            "TMIN" => each(&|_| mutation.bit_run(lane, width - 1, bits)),
            "TMAX" => each(&|_| mutation.bit_run(lane, 0, width - 1)),
            "TLOW" => each(&|_| mutation.bit_run(lane, 0, width)),
            "NW" => each(&|_| lane.const_int(narrow().into())),
            "SMALL" => mutation.lanes(ty, false, || lane.const_int(rng.between(1, 7).into())),
            "INF" => ty.const_float(f64::INFINITY),
            "NINF" => ty.const_float(f64::NEG_INFINITY),
            "TINY" => ty.const_extreme(Extreme::SmallestNormal, false),
            "FLAG" => int(1, rng.between(0, 1)),
            "OFF" => int(1, 0),
            "CLASS" => int(
                32,
                rng.weighted(&[
                    (2, rng.between(0, 1023)),
                    (3, rng.choose(&[3, 4, 512, 516, 519, 96, 240, 264, 504, 60, 960, 1020, 927, 507])),
                ]),
            ),
            "SCALE" => int(32, rng.between(0, width - 1)),
            "LANE" => site.operand(
                site.module().int_type(rng.choose(&[32, 64, 64])),
                Role::Lane(self.main.lanes().unwrap_or(1)),
            ),
            "LEN" => int(64, rng.choose(&[0, 1, 1, 2, 2, 3, 4, 4, 5, 8, 8, 16])),
            "CHAR" => int(32, rng.choose(b"\0\0aabcl1\xFF").into()),
            "NULL" => site.module().pointer_type().zero(),
            "STR" => string(site),
            "BUF" => buffer(BUFFER_BYTES.max(site.module().size_of(self.main).unwrap_or(0))),
            "TEXT" if rng.chance(55) => string(site),
            "TEXT" if rng.chance(15) => {
                *site.builder().select(site.live(site.module().int_type(1)), string(site), string(site))
            }
            "TEXT" => buffer(BUFFER_BYTES),
            _ => panic!("no leaf {name}"),
        }
    }
}
