//! Reads attributes and metadata.

use irmut_ir::{Attribute, Instruction, Slot, Value};

use super::constants::bits_of;
use super::function::Body;
use super::{Lowering, glossary};
use crate::bits::Bits;
use crate::program::{
    Abi, Access, Behaviour, DenormalMode, Denormals, Effects, Flush, Function, Passing, PlacedAttribute,
    PointerRules, Promises, Type, Vows,
};
use crate::verdict::Reason;

pub(super) fn has(attributes: &[Attribute<'_>], name: &str) -> bool {
    attributes.iter().any(|attribute| attribute.name() == name)
}

pub(super) fn number(attributes: &[Attribute<'_>], name: &str) -> Option<u64> {
    attributes
        .iter()
        .filter(|attribute| attribute.name() == name)
        .filter_map(|attribute| attribute.number())
        .max()
}

/// Why a difference proves nothing where these attributes are, if that is so.
pub(super) fn doubt(attributes: &[Attribute<'_>]) -> Option<Reason> {
    let is_keyword = |attribute: &&Attribute| attribute.is_keyword();
    attributes.iter().filter(is_keyword).find_map(|attribute| glossary::doubt_of_attribute(attribute.name()))
}

pub(super) fn behaviour(attributes: &[Attribute<'_>]) -> Behaviour {
    let of = |attribute: &Attribute| {
        let (name, packed) = (attribute.name(), attribute.number().unwrap_or(0));
        // Two bits for each location: arguments, inaccessible memory, errno, the rest.
        let access = |location: u32| Access::from_bits_truncate((packed >> (2 * location)) as u8);
        let effects = match name {
            "memory" => {
                Effects { arguments: access(0), inaccessible: access(1), errno: access(2), other: access(3) }
            }
            "speculatable" => Effects::everywhere(Access::READ),
            _ => Effects::ANY,
        };
        let vows = match name {
            "willreturn" => Vows::WILL_RETURN,
            "noreturn" => Vows::NO_RETURN,
            "nofree" => Vows::NO_FREE,
            "norecurse" => Vows::NO_RECURSE,
            "nounwind" => Vows::NO_UNWIND,
            "nosync" => Vows::NO_SYNC,
            "nocallback" => Vows::NO_CALLBACK,
            "mustprogress" => Vows::MUST_PROGRESS,
            "speculatable" => Vows::SPECULATABLE | Vows::WILL_RETURN | Vows::NO_UNWIND,
            "nocreateundeforpoison" => Vows::NO_NEW_POISON,
            _ => Vows::empty(),
        };
        Behaviour { effects, vows }
    };
    attributes.iter().map(of).fold(Behaviour { effects: Effects::ANY, vows: Vows::empty() }, Behaviour::and)
}

/// How a function or a call with this many arguments passes its values.
pub(super) fn abi<'m>(count: usize, attributes_at: impl Fn(Slot) -> Vec<Attribute<'m>>) -> Abi {
    let of = |attribute: &Attribute| match attribute.name() {
        "signext" => Passing::SIGN_EXTENDED,
        "zeroext" => Passing::ZERO_EXTENDED,
        "inreg" => Passing::IN_REGISTER,
        "byval" => Passing::BY_VALUE,
        "byref" => Passing::BY_REFERENCE,
        "sret" => Passing::STRUCT_RESULT,
        "nest" => Passing::NEST,
        "swiftself" => Passing::SWIFT_SELF,
        "swiftasync" => Passing::SWIFT_ASYNC,
        _ => Passing::empty(),
    };
    slots(count).map(|slot| attributes_at(slot).iter().map(of).collect()).collect()
}

fn slots(parameters: usize) -> impl Iterator<Item = Slot> {
    [Slot::Return].into_iter().chain((0..parameters).map(Slot::Parameter))
}

/// All of a function but its type and its body.
pub(super) fn outline(function: irmut_ir::Function<'_>, signature: usize) -> Function {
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
        replaceable: symbol.replaceable,
        optional: symbol.optional,
        obstacle: None,
        parameters: Vec::new(),
        result: Type::VOID,
        is_variadic: function.is_variadic(),
        owed_by_pointer: None,
        returns_fresh_memory: function.attributes(Slot::Return).has("noalias"),
        behaviour: behaviour(&attributes),
        abi: match function.is_declaration() {
            true => Abi::new(),
            false => abi(function.parameters().count(), |slot| function.attributes(slot).list()),
        },
        signature,
        blocks: 0..0,
        calling_convention: function.calling_convention(),
        denormals: Denormals { float: denormals("denormal-fp-math-f32").unwrap_or(others), others },
        null_is_valid: has(&attributes, "null_pointer_is_valid"),
        vscale_range: (
            (vscale_range >> 32) as u32,
            Some(vscale_range as u32).filter(|&greatest| greatest > 0).unwrap_or(u32::MAX),
        ),
        code: Vec::new(),
        named: Default::default(),
        sketches: Default::default(),
        registers: Vec::new(),
        constants: Vec::new(),
    }
}

/// The keyword attributes of the result and the parameters of a function or a call.
pub(super) fn placed<'m>(
    count: usize,
    attributes_at: impl Fn(Slot) -> Vec<Attribute<'m>>,
) -> Vec<PlacedAttribute> {
    let of_slot = |(place, slot)| {
        attributes_at(slot).into_iter().filter(|it| it.is_keyword()).map(move |it| (place, it.identity()))
    };
    slots(count).enumerate().flat_map(of_slot).collect()
}

/// See [`Function::owed_by_pointer`]. A body that runs applies its own attributes.
pub(super) fn owed_by_pointer(function: irmut_ir::Function<'_>) -> Option<Vec<PlacedAttribute>> {
    if !function.is_declaration() && !function.symbol().replaceable {
        return Some(Vec::new());
    }
    let own = function.attributes(Slot::Function).list();
    let is_plain = !function.is_library_function()
        && doubt(&own).is_none()
        && own.iter().all(|attribute| !attribute.name().starts_with("alloc"));
    is_plain.then(|| placed(function.parameters().count(), |slot| function.attributes(slot).list()))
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
        self.unchecked(doubt(attributes));
        for attribute in attributes {
            match (attribute.name(), attribute.range(), attribute.ty()) {
                (_, Some((low, high)), _) => promises.ranges.push(self.ranges(&[low, high])?),
                (name @ ("byval" | "byref" | "sret" | "inalloca" | "preallocated"), _, Some(ty)) => {
                    if matches!(name, "sret" | "byval") && !has(attributes, "align") {
                        promises.add("align", self.unit.module.align_of(ty));
                    }
                    promises.add("dereferenceable", self.unit.footprint(ty)?.stored);
                    promises.is_passed_in_memory = true;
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
        let mut rules = PointerRules::NONE;
        for attribute in attributes {
            match (attribute.name(), attribute.ty()) {
                ("readnone", _) => rules.access = Access::empty(),
                ("readonly", _) => rules.access &= Access::READ,
                ("writeonly", _) => rules.access &= Access::WRITE,
                ("noalias", _) => rules.no_alias = true,
                ("nofree", _) => rules.no_free = true,
                ("dead_on_return", _) => rules.dead_on_return = true,
                ("dead_on_unwind", _) => rules.dead_on_unwind = true,
                ("writable" | "sret", _) => rules.writable = self.promises(attributes)?.dereferenceable,
                ("initializes", _) => rules.initializes.extend(attribute.initialized_ranges()),
                ("captures", _) => rules.limit_capture(attribute.number().unwrap_or(0)),
                ("byval", Some(ty)) => {
                    let size = self.unit.footprint(ty)?.allocated;
                    rules.by_value = Some((
                        size,
                        number(attributes, "align").unwrap_or_else(|| self.unit.module.align_of(ty)),
                    ));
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

impl PointerRules {
    /// The low four bits of `captures` are about the result, and the next four about all else.
    fn limit_capture(&mut self, packed: u64) {
        const IS_NULL: u64 = 1;
        const ADDRESS: u64 = 2;
        const READS: u64 = 4;
        const WRITES: u64 = 8;
        let (returned, other) = (packed | packed >> 4, packed >> 4);
        self.hides_null |= other & IS_NULL == 0;
        self.hides_address |= other & ADDRESS == 0;
        self.kept &= [(READS, Access::READ), (WRITES, Access::WRITE)]
            .into_iter()
            .filter_map(|(bit, access)| (other & bit != 0).then_some(access))
            .collect();
        self.may_return &= returned & READS != 0;
    }
}
