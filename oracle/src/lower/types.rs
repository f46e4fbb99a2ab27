//! Types, and how they lie in memory.

use irmut_ir::{FloatKind, Footprint, TypeKind};

use super::{Lowering, Unit};
use crate::compute::format::Format;
use crate::program::{Manner, Piece, Transfer, Type, VariadicList};
use crate::value::LaneType;
use crate::verdict::Reason;

/// Past these limits one operation could take seconds.
const WIDTH_LIMIT: u32 = 1 << 14;
const LANE_LIMIT: u64 = 4096;

impl<'m> Unit<'m> {
    /// The type of a scalar, or of a vector's lanes.
    pub(super) fn kind(&self, ty: irmut_ir::Type<'m>) -> Lowering<LaneType> {
        Ok(match ty.scalar().kind() {
            TypeKind::Int(width) if width <= WIDTH_LIMIT => LaneType::Int(width),
            TypeKind::Int(_) => return Err(Reason::Memory),
            TypeKind::Float(FloatKind::Half) => LaneType::Float(Format::HALF),
            TypeKind::Float(FloatKind::BFloat) => LaneType::Float(Format::BFLOAT),
            TypeKind::Float(FloatKind::Float) => LaneType::Float(Format::FLOAT),
            TypeKind::Float(FloatKind::Double) => LaneType::Float(Format::DOUBLE),
            TypeKind::Float(FloatKind::Fp128) => LaneType::Float(Format::QUAD),
            TypeKind::Float(FloatKind::X86Fp80) => {
                if ty.is_vector() {
                    self.idealise("vectors of x86_fp80");
                }
                LaneType::X87
            }
            TypeKind::Pointer { address_space: 0 } => LaneType::Pointer(self.target.pointer_width),
            TypeKind::Pointer { address_space } if self.module.has_plain_pointers_in(address_space) => {
                self.idealise("address spaces");
                LaneType::Pointer(self.target.pointer_width)
            }
            _ => return Err(Reason::unsupported(format!("the type {}", ty.scalar()))),
        })
    }

    pub(super) fn ty(&mut self, ty: irmut_ir::Type<'m>) -> Lowering<Type> {
        let mut budget = LANE_LIMIT;
        self.ty_within(ty, 1, &mut budget)
    }

    /// Takes a unit of `budget` for each of the `copies` of each part of the type.
    fn ty_within(&mut self, ty: irmut_ir::Type<'m>, copies: u64, budget: &mut u64) -> Lowering<Type> {
        let mut spend = |units: u64| {
            *budget = budget.checked_sub(units.saturating_mul(copies).max(1)).ok_or(Reason::Memory)?;
            Ok(())
        };
        let cost = |kind: LaneType| u64::from(kind.width().div_ceil(64));
        Ok(match ty.kind() {
            TypeKind::Void => Type::VOID,
            TypeKind::Vector { element, lanes, scalable } => {
                let (kind, lanes) =
                    (self.kind(element)?, lanes.saturating_mul(if scalable { self.vscale() } else { 1 }));
                spend(cost(kind) * u64::from(lanes))?;
                Type::Vector(kind, lanes)
            }
            TypeKind::Array { element, length } => {
                spend(length / 16)?;
                Type::Array(
                    Box::new(self.ty_within(element, copies.saturating_mul(length), budget)?),
                    length as u32,
                )
            }
            TypeKind::Struct => {
                spend(1)?;
                Type::Struct(
                    (0..ty.member_count())
                        .map(|index| self.ty_within(ty.member(index), copies, budget))
                        .collect::<Lowering<_>>()?,
                )
            }
            _ => {
                let kind = self.kind(ty)?;
                spend(cost(kind))?;
                Type::Scalar(kind)
            }
        })
    }

    /// With `vscale` multiplied in.
    pub(super) fn footprint(&mut self, ty: irmut_ir::Type<'m>) -> Lowering<Footprint> {
        let size = self.module.footprint(ty).ok_or_else(|| Reason::unsupported("a type without a size"))?;
        let factor = if size.scalable { self.vscale().into() } else { 1 };
        Ok(Footprint {
            stored: size.stored.saturating_mul(factor),
            allocated: size.allocated.wrapping_mul(factor),
            ..size
        })
    }

    /// Where a member of a struct or array starts.
    pub(super) fn member_offset(&mut self, ty: irmut_ir::Type<'m>, index: u64) -> Lowering<u64> {
        if ty.kind() != TypeKind::Struct {
            return Ok(self.footprint(ty.member(index))?.allocated * index);
        }
        let factor = if self.footprint(ty)?.scalable { self.vscale().into() } else { 1 };
        Ok(self.module.member_offset(ty, index as u32).wrapping_mul(factor))
    }

    pub(super) fn variadic_list(&self) -> Lowering<VariadicList> {
        let triple = self.module.triple();
        let is_simple = ["windows", "apple-darwin", "macos", "ios"].map(|system| triple.contains(system));
        match triple.split('-').next().unwrap_or_default() {
            "x86_64" if !is_simple[0] && self.target.pointer_width == 64 => Ok(VariadicList::X86_64),
            "aarch64" | "arm64" if !is_simple.contains(&true) => Ok(VariadicList::Aarch64),
            "" | "x86_64" | "aarch64" | "arm64" | "i386" | "i686" | "riscv32" | "riscv64" | "wasm32" => {
                Ok(VariadicList::Pointer)
            }
            _ => Err(Reason::unsupported("this target's va_list")),
        }
    }

    pub(super) fn transfer(
        &mut self,
        ty: irmut_ir::Type<'m>,
        align: u64,
        volatile: bool,
    ) -> Lowering<Box<Transfer>> {
        self.ty(ty)?;
        let mut transfer = Transfer {
            size: self.footprint(ty)?.stored,
            align,
            volatile,
            manner: Manner::Plain,
            invariant: false,
            pieces: Vec::new(),
        };
        if transfer.size > crate::memory::MEMORY_LIMIT {
            return Err(Reason::Memory);
        }
        self.add_pieces(ty, 0, &mut transfer.pieces)?;
        Ok(Box::new(transfer))
    }

    fn add_pieces(&mut self, ty: irmut_ir::Type<'m>, offset: u64, pieces: &mut Vec<Piece>) -> Lowering {
        if !ty.is_aggregate() {
            pieces.push(Piece { offset: offset as usize, kind: self.kind(ty)?, lanes: self.ty(ty)?.lanes() });
            return Ok(());
        }
        (0..ty.member_count()).try_for_each(|index| {
            let offset = offset + self.member_offset(ty, index)?;
            self.add_pieces(ty.member(index), offset, pieces)
        })
    }
}
