//! Reads attributes and metadata.

use irmut_ir::{Attribute, Instruction, Slot, Value};

use super::Lowering;
use super::constants::bits_of;
use super::function::Body;
use crate::bits::Bits;
use crate::program::{
    Access, Behaviour, DenormalMode, Denormals, Effects, Flush, Function, PointerRules, Promises, Type,
};

pub(super) fn has(attributes: &[Attribute<'_>], name: &str) -> bool {
    attributes.iter().any(|attribute| attribute.name() == name)
}

pub(super) fn behaviour(attributes: &[Attribute<'_>]) -> Behaviour {
    // Two bits for each location: arguments, inaccessible memory, errno, the rest.
    let packed = attributes
        .iter()
        .find(|attribute| attribute.name() == "memory")
        .and_then(|attribute| attribute.number());
    let access = |location: u32| {
        packed.map_or(Access::all(), |packed| Access::from_bits_truncate((packed >> (2 * location)) as u8))
    };
    Behaviour {
        effects: Effects { arguments: access(0), inaccessible: access(1), other: access(3) },
        will_return: has(attributes, "willreturn"),
        no_return: has(attributes, "noreturn"),
        no_free: has(attributes, "nofree"),
        no_recurse: has(attributes, "norecurse"),
    }
}

/// All of a function but its type and its body.
pub(super) fn outline(function: irmut_ir::Function<'_>) -> Function {
    let attributes = function.attributes(Slot::Function).list();
    let find = |name: &str| attributes.iter().find(|attribute| attribute.name() == name);
    let denormals = |name| find(name).and_then(|attribute| attribute.text()).map(|text| denormal_mode(&text));
    let others = denormals("denormal-fp-math").unwrap_or_default();
    let vscale_range = find("vscale_range").and_then(|attribute| attribute.number()).unwrap_or(0);
    let symbol = function.symbol();
    Function {
        name: function.name().into(),
        exported: symbol.visible && !function.name().is_empty(),
        discardable: symbol.discardable,
        obstacle: None,
        parameters: Vec::new(),
        result: Type::VOID,
        behaviour: behaviour(&attributes),
        calling_convention: function.calling_convention(),
        denormals: Denormals { float: denormals("denormal-fp-math-f32").unwrap_or(others), others },
        null_is_valid: has(&attributes, "null_pointer_is_valid"),
        vscale_range: (
            (vscale_range >> 32) as u32,
            Some(vscale_range as u32).filter(|&greatest| greatest > 0).unwrap_or(u32::MAX),
        ),
        code: Vec::new(),
        registers: Vec::new(),
        constants: Vec::new(),
    }
}

fn denormal_mode(text: &str) -> DenormalMode {
    let (results, inputs) = text.split_once(',').unwrap_or((text, text));
    let [results, inputs] = [results, inputs].map(|mode| match mode {
        "preserve-sign" => Flush::PreserveSign,
        "positive-zero" => Flush::PositiveZero,
        "dynamic" => Flush::Dynamic,
        _ => Flush::Keep,
    });
    DenormalMode { results, inputs }
}

/// Whether it has one of the older attributes, such as `"no-nans-fp-math"`, that act like flags.
pub(super) fn relaxes_floating_point(function: irmut_ir::Function<'_>) -> bool {
    let attributes = function.attributes(Slot::Function).list();
    attributes.iter().any(|attribute| {
        attribute.name().ends_with("-fp-math") && attribute.text().as_deref() == Some("true")
    })
}

impl<'m> Body<'_, 'm> {
    pub(super) fn promises(&mut self, attributes: &[Attribute<'m>]) -> Lowering<Promises> {
        let mut promises = Promises::default();
        for attribute in attributes {
            match (attribute.name(), attribute.range(), attribute.ty()) {
                (_, Some((low, high)), _) => promises.ranges.push(self.ranges(&[low, high])?),
                ("byval" | "byref" | "sret" | "inalloca" | "preallocated", _, Some(ty)) => {
                    promises.add("dereferenceable", self.unit.footprint(ty)?.stored);
                }
                (name, ..) => promises.add(name, attribute.number().unwrap_or(0)),
            }
        }
        Ok(promises)
    }

    pub(super) fn add_metadata(&mut self, instruction: Instruction<'m>, promises: &mut Promises) -> Lowering {
        if !instruction.has_metadata() {
            return Ok(());
        }
        if let Some(bounds) = instruction.metadata("range") {
            promises.ranges.push(self.ranges(&bounds)?);
        }
        for name in ["noundef", "nonnull", "align", "dereferenceable", "dereferenceable_or_null", "nofpclass"]
        {
            if let Some(members) = instruction.metadata(name) {
                promises.add(name, members.first().and_then(|member| member.as_int()).unwrap_or(0) as u64);
            }
        }
        Ok(())
    }

    fn ranges(&mut self, bounds: &[Value<'m>]) -> Lowering<Vec<(Bits, Bits)>> {
        let mut bound = |value: Value<'m>| {
            let bits = bits_of(value)?;
            self.remember(self.unit.kind(value.ty())?, &bits);
            Ok(bits)
        };
        bounds.chunks_exact(2).map(|pair| Ok((bound(pair[0])?, bound(pair[1])?))).collect()
    }

    pub(super) fn pointer_rules(&mut self, attributes: &[Attribute<'m>]) -> Lowering<PointerRules> {
        /// The bit for reading through a captured pointer. Those of the result come four bits lower.
        const PROVENANCE: u64 = 0x40;
        let number = |name: &str| {
            attributes
                .iter()
                .filter(|attribute| attribute.name() == name)
                .filter_map(|attribute| attribute.number())
                .max()
        };
        let mut rules = PointerRules::NONE;
        for attribute in attributes {
            match (attribute.name(), attribute.ty()) {
                ("readnone", _) => rules.access = Access::empty(),
                ("readonly", _) => rules.access &= Access::READ,
                ("writeonly", _) => rules.access &= Access::WRITE,
                ("noalias", _) => rules.no_alias = true,
                ("nofree", _) => rules.no_free = true,
                ("dead_on_return", _) => rules.dead_on_return = true,
                ("writable", _) => rules.writable = self.promises(attributes)?.dereferenceable,
                ("initializes", _) => rules.initializes.extend(attribute.initialized_ranges()),
                ("captures", _) => {
                    let captured = attribute.number().unwrap_or(0);
                    rules.limits_capture |= captured != 0xff;
                    rules.may_store &= captured & PROVENANCE != 0;
                    rules.may_return &= captured & (PROVENANCE | PROVENANCE >> 4) != 0;
                }
                ("byval", Some(ty)) => {
                    let size = self.unit.footprint(ty)?.allocated;
                    rules.by_value =
                        Some((size, number("align").unwrap_or_else(|| self.unit.module.align_of(ty))));
                }
                _ => {}
            }
        }
        Ok(rules)
    }
}

impl Promises {
    /// Attributes and metadata go by the same names.
    pub(super) fn add(&mut self, name: &str, number: u64) {
        match name {
            "noundef" => self.well_defined = true,
            "nonnull" => self.non_null = true,
            "align" => self.align = self.align.max(number),
            "dereferenceable" => self.dereferenceable = self.dereferenceable.max(number),
            "dereferenceable_or_null" => {
                self.dereferenceable_or_null = self.dereferenceable_or_null.max(number)
            }
            "nofpclass" => self.excluded_classes |= number as u32,
            _ => {}
        }
    }
}
