//! Writes values and witnesses for people. `parse` reads the values back.

use std::collections::{BTreeMap, BTreeSet};

use irmut_ir::{Module, Opcode};

use crate::OriginKind;
use crate::bits::Bits;
use crate::compute::format::{Class, Format};
use crate::compute::{arithmetic, integer};
use crate::footprint::Race;
use crate::inputs::{Input, Palette, Spot};
use crate::machine::{Action, Event, Reading, Stop, Subject};
use crate::memory::{self, Byte, Object};
use crate::program::{Flush, Function, Rounding, Sign, Type};
use crate::refine::{Flaw, Observation};
use crate::search::Witness;
use crate::value::{LaneType, Marks, Origin, Scalar};
use crate::verdict::{Fault, Miscompile, NO_RETURN};

const SHOWN_BYTES: usize = 32;
const SHOWN_CALLS: usize = 8;

pub(crate) struct Printer<'a> {
    pub palette: &'a Palette,
    pub input: &'a Input,
}

impl Printer<'_> {
    pub fn value(&self, ty: &Type, lanes: &[Scalar]) -> String {
        let mut rest = lanes;
        let mut list = |members: &mut dyn Iterator<Item = &Type>| {
            let shown = members.map(|member| {
                self.value(member, rest.split_off(..member.lanes() as usize).unwrap_or_default())
            });
            shown.collect::<Vec<_>>().join(", ")
        };
        match ty {
            Type::Scalar(kind) => self.lane(*kind, &lanes[0]),
            Type::Vector(kind, count) => {
                format!("<{}>", list(&mut std::iter::repeat_n(&Type::Scalar(*kind), *count as usize)))
            }
            Type::Array(element, count) => {
                format!("[{}]", list(&mut std::iter::repeat_n(&**element, *count as usize)))
            }
            Type::Struct(members) => format!("{{{}}}", list(&mut members.iter())),
        }
    }

    pub fn result(&self, ty: &Type, lanes: &[Scalar]) -> String {
        if *ty == Type::VOID { "void".into() } else { self.value(ty, lanes) }
    }

    pub fn arguments(&self, function: &Function) -> Vec<(String, String)> {
        let mut rest = &self.input.arguments[..];
        let shown = function.parameters.iter().map(|parameter| {
            let lanes = rest.split_off(..parameter.ty.lanes() as usize).unwrap_or_default();
            (format!("%{}", parameter.name), self.value(&parameter.ty, lanes))
        });
        shown.collect()
    }

    pub fn lane(&self, kind: LaneType, value: &Scalar) -> String {
        if value.is_poison() {
            return "poison".into();
        }
        let is_undef = value.marks.contains(Marks::UNDEF);
        if value.unknown == Bits::ones(kind.width()) {
            return if is_undef { "undef" } else { "any value" }.into();
        }
        let known = match kind {
            LaneType::Int(1) => value.bits.test(0).to_string(),
            LaneType::Int(width) => integer::to_number(&value.bits, width, Sign::Signed).to_string(),
            LaneType::Float(format) => float(format, &value.bits),
            LaneType::Pointer(_) => self.pointer(value),
        };
        match (value.is_concrete(), is_undef) {
            (true, _) => known,
            (_, true) => format!("{known} with undef in bits {:#x}", value.unknown.big()),
            (_, false) => format!("{known} with any of bits {:#x}", value.unknown.big()),
        }
    }

    fn pointer(&self, value: &Scalar) -> String {
        match value.provenance.object().map(|object| (object, self.input.objects.get(object))) {
            Some((index, Some(object))) => match value.address().wrapping_sub(object.address) as i64 {
                0 => self.palette.object_name(index),
                offset => format!("{}{offset:+}", self.palette.object_name(index)),
            },
            Some(_) => "a pointer to the module's own memory".into(),
            None if value.bits.is_zero() => "null".into(),
            None => format!("{:#x}", value.address()),
        }
    }

    pub fn event(&self, event: &Event) -> String {
        if matches!(event.action, Action::Output(_)) {
            return event.action.to_string();
        }
        let pointer = LaneType::Pointer(64);
        let arguments: Vec<_> =
            event.arguments.iter().map(|(kind, lane)| self.lane(kind.unwrap_or(pointer), lane)).collect();
        let end = match (event.fate(), event.returned()) {
            (Some(fate), _) => format!(" {fate}"),
            (_, []) => String::new(),
            (_, lanes) => format!(" gives {}", self.lanes(lanes)),
        };
        format!("{} ({}){end}", event.action, arguments.join(", "))
    }

    fn lanes(&self, lanes: &[(LaneType, Scalar)]) -> String {
        lanes.iter().map(|(kind, lane)| self.lane(*kind, lane)).collect::<Vec<_>>().join(", ")
    }

    /// The objects of the input that were read or that the fault may turn on, with the bytes that were read.
    fn memory(&self, witness: &Witness) -> Vec<String> {
        let mut read = BTreeMap::<usize, BTreeSet<u64>>::new();
        for reading in readings(witness) {
            if let Spot::Memory { object, address } = reading.spot {
                read.entry(object)
                    .or_default()
                    .extend(address..address + u64::from(reading.size).min(SHOWN_BYTES as u64));
            }
        }
        let needs_bounds = matches!(fault(&witness.difference.flaw), Fault::Undefined | Fault::Poison);
        let is_given =
            |index| self.input.arguments.iter().any(|lane| lane.provenance.object() == Some(index));
        let line = |(index, object): (usize, &Object)| match read.get(&index) {
            _ if object.size == 0 && !is_given(index) || self.palette.is_initialised(index, self.input) => {
                None
            }
            _ if witness.source.notes.trail.is_none() => Some(self.object(index, object)),
            Some(addresses) => {
                Some(format!("{}:{}", self.bounds(index, object), self.bytes_at(object, addresses)))
            }
            None if object.bytes_from(object.address).first().is_some_and(|byte| !byte.is_concrete()) => {
                Some(format!("{}: poison", self.bounds(index, object)))
            }
            None => (needs_bounds && is_given(index)).then(|| self.bounds(index, object)),
        };
        self.input.objects.iter().enumerate().filter_map(line).collect()
    }

    fn bounds(&self, index: usize, object: &Object) -> String {
        format!("{} at {:#x}, {} bytes", self.palette.object_name(index), object.address, object.size)
    }

    /// Each run of bytes follows its offset, and a pointer is shown by its name.
    fn bytes_at(&self, object: &Object, addresses: &BTreeSet<u64>) -> String {
        let (layout, mut text, mut next) = (self.palette.layout, String::new(), 0);
        for &address in addresses.iter().take(SHOWN_BYTES * 2).filter(|&&address| object.holds(address, 1)) {
            if address < next {
                continue;
            }
            if address > next || text.is_empty() {
                text += &format!(" [{}]", address - object.address);
            }
            let bytes = object.bytes_from(address);
            let word =
                bytes.get(..layout.pointer_bytes()).filter(|word| memory::whole_pointer(word).is_some());
            let pointer = word.map(|word| {
                self.pointer(&memory::decode(word, LaneType::Pointer(layout.pointer_width), layout))
            });
            text += &format!(" {}", pointer.or(bytes.first().map(byte)).unwrap_or_default());
            next = address + word.map_or(1, |word| word.len() as u64);
        }
        if addresses.len() > SHOWN_BYTES * 2 { text + " ..." } else { text }
    }

    /// What declared functions and other threads did, as far as it was seen.
    fn callees(&self, witness: &Witness) -> Vec<String> {
        let notes = &witness.source.notes;
        let mut lines = Vec::new();
        for event in notes.events.iter().chain(&notes.floating) {
            let written = readings(witness)
                .filter(|reading| matches!(reading.spot, Spot::Written { call, .. } if call == event.id()));
            let mut written: Vec<_> = written.filter_map(|reading| reading.value.clone()).collect();
            written.dedup_by(|a, b| a.1.bits == b.1.bits);
            written.truncate(SHOWN_CALLS);
            let line = self.event(event);
            if !written.is_empty() {
                lines.push(format!("{line}, and leaves {} to be loaded", self.lanes(&written)));
            } else if !event.returned().is_empty() || event.fate().is_some() {
                lines.push(line);
            }
        }
        lines.dedup();
        lines.truncate(SHOWN_CALLS);
        lines
    }

    /// The object's place, size and first bytes.
    pub fn object(&self, index: usize, object: &Object) -> String {
        let bytes = object.bytes_from(object.address);
        let shown: Vec<_> = bytes.iter().take(SHOWN_BYTES).map(byte).collect();
        let more = if bytes.len() > SHOWN_BYTES { " ..." } else { "" };
        format!("{}: {}{more}", self.bounds(index, object), shown.join(" "))
    }
}

fn byte(byte: &Byte) -> String {
    match byte.marks {
        marks if marks.contains(Marks::POISON) => "pp".into(),
        _ if byte.unknown != 0 => "uu".into(),
        _ => format!("{:02x}", byte.value),
    }
}

/// What either side read of the input.
fn readings(witness: &Witness) -> impl Iterator<Item = &Reading> {
    [&witness.source, &witness.target]
        .into_iter()
        .flat_map(|run| &run.notes.trail)
        .flat_map(|trail| &trail.readings)
}

fn float(format: Format, bits: &Bits) -> String {
    let value = arithmetic::to_double(format, bits);
    match format.class(bits) {
        Class::Nan => format!("nan({:#x})", bits.big()),
        _ if arithmetic::from_double(format, value) != *bits => format!("bits({:#x})", bits.big()),
        _ if format == Format::FLOAT && arithmetic::from_double(format, shortest(value as f32)) == *bits => {
            format!("{:?}", value as f32)
        }
        _ => format!("{value:?}"),
    }
}

/// What the float's shortest decimal form reads as, taken as a double.
fn shortest(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(f64::NAN)
}

/// What a site of `module` is, and its name or its text.
pub(crate) fn origin(site: Origin, module: Option<&Module>) -> Option<(OriginKind, String)> {
    Some(match site {
        Origin::INPUT => (OriginKind::Input, "poison in the input".into()),
        Origin::CONSTANT => (OriginKind::Constant, "a poison constant".into()),
        Origin::PARAMETER => (OriginKind::Parameter, "an attribute of a parameter".into()),
        _ => {
            let instruction = module?.instructions().nth(site.0 as usize)?;
            let kind = match (instruction.intrinsic(), instruction.opcode()) {
                (Some(name), _) => OriginKind::Intrinsic(name.trim_start_matches("llvm.").into()),
                (None, Opcode::Call) => OriginKind::Call,
                (None, opcode) => OriginKind::Instruction(opcode.name().into()),
            };
            (kind, instruction.to_string())
        }
    })
}

pub(crate) fn fault(flaw: &Flaw) -> Fault {
    match flaw {
        Flaw::Undefined(_) => Fault::Undefined,
        Flaw::Effect { .. }
        | Flaw::Freed
        | Flaw::Ending
        | Flaw::Race(_)
        | Flaw::Object(_)
        | Flaw::Errno(_) => Fault::Effect,
        Flaw::Lane { target, .. } if target.is_poison() => Fault::Poison,
        Flaw::Lane { target, .. } if !target.is_concrete() => Fault::Undef,
        Flaw::Lane { kind: LaneType::Float(format), source, target } => {
            match [source, target].map(|value| format.class(&value.bits)) {
                [Class::Nan, Class::Nan] => Fault::NanBits,
                [Class::Zero, Class::Zero] => Fault::ZeroSign,
                _ => Fault::Value,
            }
        }
        Flaw::Lane { .. } => Fault::Value,
    }
}

pub(crate) fn miscompile(subject: &Subject, witness: &Witness, target_module: Option<&Module>) -> Miscompile {
    let Witness { input, difference, .. } = witness;
    let function = &subject.program.functions[subject.function];
    let printer = Printer { palette: subject.palette, input };
    let end = |end: &Result<Vec<Scalar>, Stop>| match end {
        Ok(lanes) => printer.result(&function.result, lanes),
        Err(Stop::Unwound(lanes)) => format!("unwinds with {}", printer.lanes(lanes)),
        Err(Stop::Undefined { .. }) => "need not be called on this input".into(),
        Err(_) => NO_RETURN.into(),
    };
    let action =
        |action: &Option<Action>| action.as_ref().map_or("no further effect".into(), Action::to_string);
    let (source, target) = match (&difference.flaw, &difference.place) {
        (Flaw::Ending, _) if witness.source.notes.waits && witness.target.notes.spun => {
            ("waits for another thread's store".into(), NO_RETURN.into())
        }
        (Flaw::Lane { .. }, Observation::Result) | (Flaw::Ending, _) => {
            (end(&witness.source.end), end(&witness.target.end))
        }
        (Flaw::Lane { kind, source, target }, _) => {
            (printer.lane(*kind, source), printer.lane(*kind, target))
        }
        (Flaw::Undefined(why), _) => (end(&witness.source.end), format!("undefined behaviour: {why}")),
        (Flaw::Effect { expected, found }, _) => (action(expected), action(found)),
        (Flaw::Race(Race::Store), _) => {
            ("no store, or only atomic ones".into(), "a store that may fault or race".into())
        }
        (Flaw::Race(Race::Load), _) => ("only atomic loads".into(), "a weaker load, which may race".into()),
        (Flaw::Race(Race::SplitUpdate), _) => ("one atomic update".into(), "a load and a store".into()),
        (Flaw::Object(what), _) => ("a pointer to the module's own memory".into(), (*what).into()),
        (Flaw::Errno(true), _) => ("sets errno".into(), "leaves errno as it is".into()),
        (Flaw::Errno(false), _) => ("leaves errno as it is".into(), "sets errno".into()),
        (Flaw::Freed, _) => ("still allocated".into(), "freed".into()),
    };
    let byte = difference.offset.map_or(String::new(), |offset| format!("byte {offset} of "));
    let place = match &difference.place {
        Observation::Result => "its result".into(),
        Observation::Memory(Some(object)) => format!("{byte}{}", subject.palette.object_name(*object)),
        Observation::Memory(None) => format!("{byte}memory that it leaves a pointer to"),
        Observation::Argument(action, lane) => format!("argument lane {lane} of a {action}"),
        Observation::MemoryAt(action) => format!("{byte}the memory seen by a {action}"),
        Observation::Effects => "its behaviour".into(),
    };
    let mut surroundings = printer.memory(witness);
    if function.denormals.resolved(Flush::Keep) != function.denormals {
        surroundings.push(format!("dynamic denormal mode {:?}", input.flush));
    }
    if input.rounding != Rounding::NearestEven {
        surroundings.push(format!("rounding mode {:?}", input.rounding));
    }
    if input.earlier_calls > 0 {
        surroundings.push(format!("calls before this one, with the same arguments: {}", input.earlier_calls));
    }
    if input.lacks_optional_symbols && subject.program.globals.iter().any(|global| global.optional) {
        surroundings.push("extern_weak symbols are null".into());
    }
    surroundings.extend(printer.callees(witness));
    let fault = fault(&difference.flaw);
    let has_origin = fault == Fault::Poison || difference.site != Origin::INPUT;
    let (origin_kind, origin) = origin(difference.site, target_module).filter(|_| has_origin).unzip();
    let (severity, fine_print) = witness.rank();
    Miscompile {
        severity: Some(severity),
        fine_print,
        function: function.name.to_string(),
        fault,
        arguments: printer.arguments(function),
        surroundings,
        place,
        source,
        target,
        origin,
        origin_kind,
    }
}
