//! Global variables and their initialisers.

use std::sync::Arc;

use irmut_ir::{Opcode, TypeKind, Value, ValueKind};

use super::constants::{bits_of, has_address};
use super::{Lowering, Unit};
use crate::memory::{self, Byte, MEMORY_LIMIT};
use crate::program::{Contents, Global, Relocation};
use crate::value::{Marks, Origin, Scalar};
use crate::verdict::Reason;

struct Image {
    bytes: Vec<Byte>,
    relocations: Vec<Relocation>,
}

impl<'m> Unit<'m> {
    pub(super) fn global(&mut self, value: Value<'m>) -> Global {
        let name: Arc<str> = value.name().into();
        let Some(variable) = value.as_global() else {
            let symbol = value.as_function().map(|function| function.symbol());
            if symbol.is_some_and(|symbol| symbol.optional) {
                self.idealise("a weak symbol");
            }
            return Global {
                name,
                size: 0,
                align: symbol.map_or(1, |symbol| symbol.align).clamp(16, MEMORY_LIMIT),
                shared: symbol.is_some_and(|symbol| symbol.visible && !symbol.mergeable),
                mergeable: symbol.is_none_or(|symbol| symbol.mergeable),
                constant: true,
                optional: symbol.is_some_and(|symbol| symbol.optional),
                contents: match value.addressed_block() {
                    Some(block) => Contents::Block(self.blocks[&block]),
                    None => Contents::Function(self.functions[&value]),
                },
            };
        };
        let (symbol, constant) = (variable.symbol(), variable.is_read_only());
        if symbol.replaceable || symbol.optional {
            self.idealise("a weak symbol");
        }
        let size = self.footprint(variable.value_type()).map_or(0, |size| size.allocated);
        let contents = match variable
            .initializer()
            .filter(|_| !variable.is_externally_initialized() && !symbol.replaceable)
        {
            _ if size > MEMORY_LIMIT || symbol.align > MEMORY_LIMIT => Contents::Unavailable(Reason::Memory),
            None if symbol.visible => Contents::External,
            None => Contents::Unavailable(Reason::unsupported(
                "an internal global that is externally initialised",
            )),
            Some(initializer) => {
                let mut image = Image { bytes: vec![Byte::new(0); size as usize], relocations: Vec::new() };
                match self.paint(initializer, 0, &mut image) {
                    Ok(()) => {
                        Contents::Image { bytes: Arc::new(image.bytes), relocations: image.relocations }
                    }
                    Err(reason) => Contents::Unavailable(reason),
                }
            }
        };
        let may_merge = symbol.mergeable && constant && !matches!(contents, Contents::External);
        // Unnamed globals cannot be matched between the sides.
        // A list such as `llvm.global_ctors` gets no symbol in an object file.
        let has_symbol = !(name.is_empty() || self.is_for_machine && name.starts_with("llvm."));
        let shared = symbol.visible && !may_merge && has_symbol;
        Global {
            name,
            size,
            align: symbol.align.min(MEMORY_LIMIT),
            shared,
            // A pass may mark any constant so.
            mergeable: constant,
            constant,
            optional: symbol.optional,
            contents,
        }
    }

    fn paint(&mut self, value: Value<'m>, at: usize, image: &mut Image) -> Lowering {
        let ty = value.ty();
        let place = at..at + self.footprint(ty)?.stored as usize;
        match value.kind() {
            ValueKind::Zero | ValueKind::Null => {}
            ValueKind::Undef => image.bytes[place].fill(Byte::UNDEF),
            ValueKind::Poison => image.bytes[place].fill(Byte::poison(Origin::CONSTANT)),
            _ if ty.is_vector() && !self.kind(ty)?.width().is_multiple_of(8) => {
                let (width, mut lanes) =
                    (self.kind(ty)?.width(), (0..self.ty(ty)?.lanes()).collect::<Vec<_>>());
                if !self.target.big_endian {
                    lanes.reverse();
                }
                let lane = |index: u32| value.member(index.into()).ok_or_else(unsupported);
                let mut packed = Scalar::new(0);
                for lane in lanes.into_iter().map(lane) {
                    match lane? {
                        lane if lane.kind() == ValueKind::Int => {
                            packed.bits = packed.bits.shl(width).or(&bits_of(lane)?)
                        }
                        // As when it is stored, one poison lane spoils the rest.
                        lane if lane.kind() == ValueKind::Poison => packed.marks = Marks::POISON,
                        _ => return Err(unsupported()),
                    }
                }
                if packed.is_poison() {
                    packed = Scalar::poison(Origin::CONSTANT);
                }
                memory::encode(&packed, &mut image.bytes[place], self.target);
            }
            _ if ty.is_vector() || ty.is_aggregate() => {
                for index in 0..ty.member_count() {
                    let offset = match ty.kind() {
                        TypeKind::Vector { element, .. } => {
                            index * u64::from(self.kind(element)?.width() / 8)
                        }
                        _ => self.member_offset(ty, index)?,
                    };
                    self.paint(value.member(index).ok_or_else(unsupported)?, at + offset as usize, image)?;
                }
            }
            ValueKind::Int | ValueKind::Float => {
                // An `x86_fp80` comes with all its 80 bits.
                self.kind(ty)?;
                memory::encode(&Scalar::new(bits_of(value)?), &mut image.bytes[place], self.target);
            }
            _ if value.operation() == Some(Opcode::IntToPtr) => {
                let address = Scalar::new(bits_of(value.operand(0))?);
                memory::encode(&address, &mut image.bytes[place], self.target);
            }
            _ => {
                let (global, offset) = self.address(value)?;
                image.relocations.push(Relocation { at, global, offset });
            }
        }
        Ok(())
    }

    /// A constant pointer as a global and an offset.
    fn address(&mut self, value: Value<'m>) -> Lowering<(usize, u64)> {
        self.kind(value.ty())?;
        if has_address(value) {
            return Ok((self.global_number(value), 0));
        }
        if let Some(aliasee) = value.aliasee() {
            return self.address(aliasee);
        }
        if value.operation() != Some(Opcode::GetElementPtr) {
            return Err(unsupported());
        }
        let (global, mut offset) = self.address(value.operand(0))?;
        for (index, stride) in self.steps(value)? {
            let index = index.map_or(Some(1), Value::as_int).ok_or_else(unsupported)?;
            offset = offset.wrapping_add(stride.wrapping_mul(index as u64));
        }
        Ok((global, offset))
    }
}

fn unsupported() -> Reason {
    Reason::unsupported("a global's initialiser")
}
