//! Functions of the C library. LLVM has already checked each name against its prototype.

use super::calls::{CallSite, attributes_at};
use super::function::Body;
use super::instructions::fast_math;
use super::intrinsics::float_operation;
use super::{Lowering, attributes};
use crate::machine::library::{Extension, Library, Need, Str};
use crate::machine::printing::Printer;
use crate::program::{
    Access, Arithmetic, Basic, ErrnoRule, FastMath, FloatOp, IntFlags, IntOp, LaneOp, Op, Orders, OutOfRange,
    Predicate, Rounding, Sign, Slot,
};
use crate::value::LaneType;

pub(super) fn inexact_function(name: &str) -> Option<fn(f64, f64) -> f64> {
    macro_rules! by_name {
        ($($unary:ident)*; $($binary:ident)*) => {
            match name {
                $(stringify!($unary) => |x, _| libm::$unary(x),)*
                $(stringify!($binary) => libm::$binary,)*
                "logb" => |x, _| libm::log2(x.abs()).floor(),
                _ => return None,
            }
        };
    }
    Some(by_name!(
        sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1 log log2 log10 log1p cbrt erf tgamma;
        pow atan2 hypot remainder
    ))
}

fn memory_function(name: &str) -> Option<Library> {
    let bounded = name.get(3..4) == Some("n");
    Some(match name {
        "memcpy" => Library::Copy,
        "mempcpy" => Library::CopyToEnd,
        "memmove" => Library::Move,
        "memset" => Library::Set,
        "malloc" => Library::Malloc,
        "calloc" => Library::Calloc,
        "realloc" => Library::Realloc,
        "aligned_alloc" => Library::AlignedAlloc,
        "free" => Library::Free,
        "atoi" | "atol" | "atoll" => Library::Extension(Extension::Decimal),
        "strtol" | "strtoll" => Library::Extension(Extension::Number(Sign::Signed)),
        "strtoul" | "strtoull" => Library::Extension(Extension::Number(Sign::Unsigned)),
        "memccpy" => Library::Extension(Extension::CopyUntil),
        "strlcpy" | "strlcat" => Library::Extension(Extension::CopyWithin { appends: name == "strlcat" }),
        _ => Library::String(match name {
            "strlen" | "strnlen" => Str::Length { bounded },
            "strcmp" | "strncmp" => Str::Compare { bounded },
            "memcmp" | "bcmp" => Str::CompareBytes { ordered: name == "memcmp" },
            "strchr" | "strrchr" => Str::Find { last: name == "strrchr" },
            "memchr" | "memrchr" => Str::FindByte { last: name == "memrchr" },
            "strstr" => Str::FindString,
            "strspn" | "strcspn" => Str::Span { inside: name == "strspn" },
            "strpbrk" => Str::FindAny,
            "strcpy" | "strncpy" | "stpcpy" | "stpncpy" => {
                Str::Copy { bounded, returns_end: name.starts_with("stp") }
            }
            "strcat" | "strncat" => Str::Append { bounded },
            "strdup" | "strndup" => Str::Duplicate { bounded },
            _ => return None,
        }),
    })
}

impl<'m> Body<'_, 'm> {
    /// False if the function is not modelled.
    pub(super) fn library_call(&mut self, name: &str, site: &CallSite<'m>) -> Lowering<bool> {
        if let Some(printer) = Printer::named(name) {
            return self.print_call(printer, site).map(|()| true);
        }
        if self.new_or_delete(name, site) {
            return Ok(true);
        }
        let (mut plain_name, mut args) = (name, site.args.clone());
        if name == "bcopy" {
            plain_name = "memmove";
            args.swap(0, 1);
        } else if let Some(fortified) = name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk")) {
            let need = match fortified {
                "memcpy" | "mempcpy" | "memmove" | "memset" | "strncpy" | "stpncpy" => Need::Count,
                "strlen" => Need::Strings(0, 1),
                "strcpy" | "stpcpy" => Need::Strings(1, 2),
                "strcat" | "strncat" => Need::Strings(0, 2),
                _ => return Ok(false),
            };
            let function = Library::Extension(Extension::Fortify(need));
            self.emit(Op::Library { function, volatile: false, result: None }, Slot::default(), &args);
            plain_name = fortified;
            args.pop();
        }
        if let Some(function) = memory_function(plain_name) {
            let result = self.unit.ty(site.instruction.ty())?.element();
            self.emit(Op::Library { function, volatile: false, result }, site.out, &args);
            return Ok(true);
        }
        if site.args.is_empty() || site.out.len != 1 {
            return Ok(false);
        }
        let result = match self.unit.kind(site.argument(0).ty())? {
            LaneType::Int(width) => self.integer_function(name, width, site)?,
            LaneType::Float(format) => {
                // `sinf` and `sinl` are `sin`, but `modf`, `erf` and `ceil` end so by themselves.
                let is_double = format == crate::compute::format::Format::DOUBLE;
                let names = [Some(name).filter(|_| is_double), name.strip_suffix(['f', 'l'])];
                let mut results =
                    names.into_iter().flatten().map(|name| self.float_function(name, format, site));
                results.find_map(Result::transpose).transpose()?
            }
            LaneType::Pointer(_) => None,
        };
        Ok(result.map(|result| self.copy(site.out, result.range())).is_some())
    }

    fn float_function(
        &mut self,
        name: &str,
        format: crate::compute::format::Format,
        site: &CallSite<'m>,
    ) -> Lowering<Option<Slot>> {
        let mut flags = fast_math(*site.instruction);
        // C does not order zeros here.
        if matches!(name, "fmin" | "fmax") {
            flags |= FastMath::NO_SIGNED_ZEROS;
        }
        let lane_op = |op| LaneOp::Float { op, format, flags };
        if name == "fdim" {
            let is_greater = FloatOp::Compare(Orders::LESS.complement() - Orders::EQUAL);
            let is_greater = self.computed(lane_op(is_greater), &site.args)?;
            let (difference, zero) =
                (self.computed(lane_op(FloatOp::Exact(Arithmetic::Sub)), &site.args)?, self.number(0));
            let result = self.selected(is_greater, difference, zero)?;
            return self.computed(lane_op(FloatOp::Identity), &[result]).map(Some);
        }
        if name == "remquo" {
            // C fixes only the low bits of the quotient, so it counts as inexact.
            let quotient = self.computed(
                lane_op(FloatOp::Inexact(|x, y| (libm::remquo(x, y).1 % 8).into())),
                &site.args[..2],
            )?;
            let quotient = self.computed(
                lane_op(FloatOp::ToInt {
                    sign: Sign::Signed,
                    width: 32,
                    rounding: Rounding::TowardZero,
                    out_of_range: OutOfRange::Saturate,
                }),
                &[quotient],
            )?;
            let store = self.unit.transfer(self.unit.module.int_type(32), 4, false)?;
            self.emit(Op::Store(store), Slot::default(), &[site.args[2], quotient]);
            return self.computed(lane_op(FloatOp::Inexact(libm::remainder)), &site.args[..2]).map(Some);
        }
        let (returned, stored, stored_type) = match name {
            "frexp" => (FloatOp::Significand, FloatOp::Exponent(32), self.unit.module.int_type(32)),
            "modf" => (
                FloatOp::Fraction,
                FloatOp::Exact(Arithmetic::Round(Rounding::TowardZero)),
                site.instruction.ty(),
            ),
            _ => {
                let Some(op) = float_operation(name, self.integer_width(site)?) else { return Ok(None) };
                let result = self.computed(lane_op(op), &site.args)?;
                self.errno(name, lane_op(op), result, site);
                return Ok(Some(result));
            }
        };
        let (stored, store) = (
            self.computed(lane_op(stored), &site.args[..1])?,
            self.unit.transfer(stored_type, self.unit.module.align_of(stored_type), false)?,
        );
        self.emit(Op::Store(store), Slot::default(), &[site.args[1], stored]);
        self.computed(lane_op(returned), &site.args[..1]).map(Some)
    }

    fn errno(&mut self, name: &str, op: LaneOp, result: Slot, site: &CallSite<'m>) {
        const OVERFLOWING: &str = "atanh cosh exp exp10 exp2 expm1 log log10 log1p log2 sinh";
        let behaviour = attributes::behaviour(&attributes_at(site.instruction, irmut_ir::Slot::Function));
        let LaneOp::Float { op, format, flags } = op else { return };
        let can_fail = matches!(
            op,
            FloatOp::Inexact(_) | FloatOp::Scale(_) | FloatOp::Exact(Arithmetic::Sqrt | Arithmetic::Rem)
        );
        if can_fail && behaviour.effects.errno.contains(Access::WRITE) {
            // An inexact function is computed on doubles, whose range is not that of a wider format.
            let is_open = !flags.is_empty() || format.width() > 64 && matches!(op, FloatOp::Inexact(_));
            let on_infinity = OVERFLOWING.split(' ').any(|it| it == name);
            let operands = if matches!(op, FloatOp::Scale(_)) { &site.args[..1] } else { &site.args };
            self.emit(
                Op::Errno(ErrnoRule { format, on_infinity, is_open }),
                Slot::default(),
                &[&[result], operands].concat(),
            );
        }
    }

    fn integer_function(&mut self, name: &str, width: u32, site: &CallSite<'m>) -> Lowering<Option<Slot>> {
        let argument = site.args[0];
        let with = |body: &mut Self, op, value, number| {
            let number = body.number(number);
            body.computed(LaneOp::int(op, width), &[value, number])
        };
        let below = IntOp::Compare(Predicate { sign: Sign::Unsigned, orders: Orders::LESS });
        if name == "isdigit" {
            self.unit.idealise("isdigit, which the C library defines only for a character");
        }
        match name {
            "abs" | "labs" | "llabs" => self.computed(
                LaneOp::Int { op: IntOp::Abs, width, flags: IntFlags::EDGE_IS_POISON },
                &[argument],
            ),
            "ffs" | "ffsl" | "ffsll" => self.computed(LaneOp::int(IntOp::FirstSet, width), &[argument]),
            "isdigit" => with(self, IntOp::Wrapping(Basic::Sub), argument, b'0'.into())
                .and_then(|digit| with(self, below, digit, 10)),
            "isascii" => with(self, below, argument, 128),
            "toascii" => with(self, IntOp::And, argument, 127),
            _ => return Ok(None),
        }
        .map(Some)
    }
}
