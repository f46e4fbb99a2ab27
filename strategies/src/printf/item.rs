//! Random pieces of a format, each with its arguments.

use irmut_ir::{TypeKind, Value};
use irmut_mutation::Site;
use irmut_printf::{Abi, Conversion, Count, Flags, Format, Kind, Length, Piece};

use crate::transforms::printf::fit::Fit;

/// The largest width or precision that is written or passed.
const MAX_COUNT: u32 = 12;
/// LLVM's folds look at whether text is empty, is one character, has a `%` or ends a line.
const TEXTS: [&str; 9] = ["", "a", " ", "\n", "\n", "%", "x = ", "done\n", "100%\n"];

/// A piece of a format, and the arguments that it takes.
pub(super) struct Item<'m> {
    pub(super) piece: Piece,
    pub(super) arguments: Vec<Value<'m>>,
}

impl Item<'_> {
    pub(super) fn text(text: &str) -> Self {
        Self { piece: Piece::Text(text.into()), arguments: Vec::new() }
    }

    /// No output of an item that a [`Writer`] made is longer than this.
    pub(super) fn most_bytes(&self) -> u64 {
        match &self.piece {
            Piece::Text(text) => text.len() as u64,
            // The largest double has 309 digits.
            Piece::Conversion(conversion) if conversion.kind == Kind::Fixed => 312 + u64::from(MAX_COUNT),
            Piece::Conversion(_) => 24,
        }
    }
}

pub(super) fn spelling(items: &[Item<'_>]) -> Vec<u8> {
    Format { pieces: items.iter().map(|item| item.piece.clone()).collect() }.to_bytes()
}

/// Makes items at one site.
pub(super) struct Writer<'a, 'm> {
    pub(super) site: Site<'a, 'm>,
    pub(super) abi: Abi,
    /// Where strings go.
    pub(super) address_space: u32,
}

impl<'m> Writer<'_, 'm> {
    /// The format of `items` and then their arguments.
    pub(super) fn arguments(&self, items: &[Item<'m>]) -> Vec<Value<'m>> {
        let format = self.site.module().add_c_string(&spelling(items), self.address_space);
        std::iter::once(*format).chain(items.iter().flat_map(|item| item.arguments.clone())).collect()
    }

    /// A whole format: often one of the shapes that LLVM turns into puts, putchar or a copy.
    pub(super) fn items(&self) -> Vec<Item<'m>> {
        let rng = self.site.rng();
        let bare = |kind, value| self.printing(Conversion::new(kind), value);
        match rng.below(10) {
            0 => vec![Item::text(rng.choose(&TEXTS))],
            1 => vec![bare(Kind::Char, self.character())],
            2 => vec![bare(Kind::String, self.string())],
            3 => vec![bare(Kind::String, self.string()), Item::text("\n")],
            _ => {
                let mut items = vec![self.item_for(self.number())];
                items.extend((0..rng.below(3)).map(|_| self.item()));
                items
            }
        }
    }

    /// An item whose spelling is not empty.
    pub(super) fn item(&self) -> Item<'m> {
        match self.site.rng().below(10) {
            0..4 => Item::text(self.site.rng().choose(&TEXTS[1..])),
            4 => self.item_for(self.string()),
            _ => self.item_for(self.number()),
        }
    }

    /// A constant string, or a choice of two.
    pub(super) fn string(&self) -> Value<'m> {
        let (module, rng) = (self.site.module(), self.site.rng());
        let constant = || *module.add_c_string(rng.choose(&TEXTS).as_bytes(), self.address_space);
        // OpenCL takes only literals.
        if self.abi.opencl || rng.chance(75) {
            return constant();
        }
        *self.site.builder().select(self.site.live(module.int_type(1)), constant(), constant())
    }

    fn character(&self) -> Value<'m> {
        let (module, rng) = (self.site.module(), self.site.rng());
        if rng.chance(70) {
            return self.site.live(module.int_type(8));
        }
        module.int_type(self.abi.int_bits).const_int(rng.choose(&[0, 10, 37, 65, 255, 256 + 65, -1]))
    }

    /// A live value, or a lane of one.
    fn number(&self) -> Value<'m> {
        let existing = self.site.existing(|value| value.ty().lane_bits().is_some_and(|bits| bits <= 64));
        let value = existing.unwrap_or_else(|| self.site.live(self.site.module().int_type(32)));
        match value.ty().kind() {
            TypeKind::Vector { lanes: 2 | 3 | 4 | 8 | 16, scalable: false, .. } if self.abi.opencl => value,
            TypeKind::Vector { lanes, .. } => {
                let lane =
                    self.site.module().int_type(64).const_int(self.site.rng().between(0, lanes - 1).into());
                *self.site.builder().extract_element(value, lane)
            }
            _ => value,
        }
    }

    /// A random conversion for a string, a scalar of at most 64 bits or an OpenCL vector of them.
    pub(super) fn item_for(&self, value: Value<'m>) -> Item<'m> {
        self.printing(self.conversion_for(value), value)
    }

    /// Only flags, precisions and lengths to which C gives a meaning.
    pub(super) fn conversion_for(&self, value: Value<'m>) -> Conversion {
        use Kind::*;
        use Length::{Char as Byte, Default, Difference, Long, LongLong, Max, Short, Size, Word};
        let (rng, ty) = (self.site.rng(), value.ty());
        let kind = match (ty.is_float(), ty.is_int()) {
            (true, _) => rng.choose(&[Fixed, Exponent, General, HexFloat]),
            (_, true) if !ty.is_vector() && rng.chance(10) => Char,
            (_, true) => rng.choose(&[Decimal, Decimal, Integer, Octal, Unsigned, Hex]),
            _ => String,
        };
        let mut conversion = Conversion::new(kind);
        conversion.capitals = kind.has_capital() && rng.chance(25);
        conversion.lanes = ty.lanes();
        conversion.length = match ty.lane_bits() {
            Some(..=8) if ty.is_vector() => Byte,
            Some(..=16) if ty.is_vector() => Short,
            Some(..=32) if ty.is_vector() => Word,
            _ if ty.is_vector() => Long,
            _ if !kind.is_int() || rng.chance(55) => Default,
            _ if self.abi.opencl => rng.choose(&[Byte, Short, Long]),
            _ => rng.choose(&[Byte, Short, Long, Long, LongLong, Max, Size, Difference]),
        };
        if rng.chance(50) {
            return conversion;
        }
        let meaningful = match kind {
            Char | String => Flags::LEFT,
            Decimal | Integer => Flags::all() - Flags::ALTERNATE,
            Unsigned => Flags::LEFT | Flags::ZERO,
            Octal | Hex => Flags::LEFT | Flags::ZERO | Flags::ALTERNATE,
            _ => Flags::all(),
        };
        conversion.flags = meaningful.iter().filter(|_| rng.chance(25)).collect();
        let count = |least| match rng.below(5) {
            0 if !self.abi.opencl => Some(Count::Argument),
            0..3 => Some(Count::Fixed(rng.between(least, MAX_COUNT))),
            _ => None,
        };
        conversion.width = count(1);
        conversion.precision = count(0).filter(|_| kind != Char);
        conversion
    }

    pub(super) fn printing(&self, conversion: Conversion, value: Value<'m>) -> Item<'m> {
        let module = self.site.module();
        let star = || {
            let size = i128::from(self.site.rng().between(0, MAX_COUNT));
            module.int_type(self.abi.int_bits).const_int(if self.site.rng().chance(20) {
                -size
            } else {
                size
            })
        };
        let mut arguments: Vec<_> = (1..conversion.argument_count()).map(|_| star()).collect();
        let fit =
            Fit::plan(module, self.abi, conversion, value).expect("the conversion was chosen for the value");
        arguments.push(fit.build(self.site.point(), module));
        Item { piece: Piece::Conversion(conversion), arguments }
    }
}
