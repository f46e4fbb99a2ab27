//! Tells the runtime when a site is entered and left, and lets it round the values that cross.
//!
//! A site is passed as the text of its record. A value is passed as three addresses: the start of
//! its object, the value itself and the object's end. Scalars go through the stack for that.

use std::collections::HashMap;

use irmut_ir::{Builder, FloatKind, Function, Instruction, Module, Opcode, Slot, Value};
use irmut_vprec::Record;

use super::call_runtime;
use super::sites::{ReportedSite, Reporter};
use super::slots::{Array, width_of};

/// A value at a site, with its array if it is a pointer.
type Crossing<'m> = (Value<'m>, Option<Array<'m>>);

/// Stack space for as many values as any site of one function has.
#[derive(Clone, Copy)]
struct Scratch<'m> {
    scalars: Value<'m>,
    addresses: Value<'m>,
}

pub fn apply<'m>(module: &'m Module, functions: &[Function<'m>], sites: &[ReportedSite<'m>]) {
    let mut sizes = HashMap::<Function<'m>, u64>::new();
    for ReportedSite { record, place } in sites {
        if let Reporter::Call(call, _) = place {
            let size = sizes.entry(call.function()).or_insert(1);
            *size = (*size).max(record.inputs.len().max(record.outputs.len()) as u64);
        }
    }
    let main = functions.iter().find(|function| function.name() == "main");
    for &function in functions {
        recover_from_unwinding(module, function);
    }
    let mut scratches = HashMap::new();
    for ReportedSite { record, place } in sites {
        let site = description(module, record);
        match place {
            Reporter::Main(main) => report_main(module, *main, site),
            Reporter::Call(call, inputs) => {
                let function = call.function();
                let scratch = scratches
                    .entry(function)
                    .or_insert_with(|| Scratch::new(module, function, sizes[&function]));
                scratch.report_call(module, *call, inputs, site);
            }
        }
    }
    // Bad options should stop the program before it does anything.
    if let Some(&main) = main {
        call_runtime(at_start(module, main), "start", module.void_type(), &[]);
    }
}

fn at_start<'m>(module: &'m Module, function: Function<'m>) -> Builder<'m> {
    let entry = function.blocks().next().expect("a definition has a block");
    let mut points = entry.insertion_points();
    module.before(points.find(|point| point.opcode() != Opcode::Alloca).expect("a block has a terminator"))
}

fn description<'m>(module: &'m Module, record: &Record) -> Value<'m> {
    let stem = format!("vprec.site.{}", record.id.rsplit('/').next().unwrap_or_default());
    let text = module.add_global(&stem, module.const_string(record.to_string().as_bytes()));
    text.set_read_only(true);
    text.set_internal(true);
    *text
}

fn report_main<'m>(module: &'m Module, main: Function<'m>, site: Value<'m>) {
    let arguments = [site, module.pointer_type().zero()];
    call_runtime(at_start(module, main), "enter", module.void_type(), &arguments);
    for block in
        main.blocks().filter(|block| block.terminator().is_some_and(|end| end.opcode() == Opcode::Ret))
    {
        if let Some(last) = block.insertion_points().last() {
            call_runtime(module.before(last), "exit", module.void_type(), &arguments);
        }
    }
}

/// An exception or `longjmp` skips the exits of the sites that it leaves.
fn recover_from_unwinding<'m>(module: &'m Module, function: Function<'m>) {
    let returns_twice = |call: Instruction<'m>| {
        let callee = call.callee().map(|callee| callee.attributes(Slot::Function));
        callee.into_iter().chain([call.attributes(Slot::Function)]).any(|list| list.has("returns_twice"))
    };
    let resumes = |instruction: &Instruction<'m>| match instruction.opcode() {
        Opcode::LandingPad => true,
        Opcode::Call => returns_twice(*instruction) && !instruction.is_musttail(),
        _ => false,
    };
    let points: Vec<_> = function.instructions().filter(resumes).filter_map(Instruction::next).collect();
    if points.is_empty() {
        return;
    }
    let depth = call_runtime(at_start(module, function), "depth", module.int_type(64), &[]);
    for point in points {
        call_runtime(module.before(point), "unwind", module.void_type(), &[*depth]);
    }
}

impl<'m> Scratch<'m> {
    fn new(module: &'m Module, function: Function<'m>, values: u64) -> Self {
        let builder = at_start(module, function);
        let reserve = |ty| {
            let slot = *builder.alloca(ty);
            let is_plain = slot.ty() == module.pointer_type();
            if is_plain { slot } else { *builder.cast(Opcode::AddrSpaceCast, slot, module.pointer_type()) }
        };
        Self {
            scalars: reserve(module.float_type(FloatKind::Double).array(values)),
            addresses: reserve(module.pointer_type().array(3 * values)),
        }
    }

    fn report_call(
        self,
        module: &'m Module,
        call: Instruction<'m>,
        inputs: &[(usize, Option<Array<'m>>)],
        site: Value<'m>,
    ) {
        let values: Vec<_> =
            inputs.iter().map(|&(position, array)| (call.operand(position), array)).collect();
        let rounded = self.cross(module.before(call), "enter", site, &values);
        for (&(position, _), value) in inputs.iter().zip(rounded) {
            call.set_operand(position, value);
        }

        let after = module.before(call.next().expect("a call is no terminator"));
        let pointers = values.into_iter().filter(|(_, array)| array.is_some());
        if width_of(call.ty()).is_none() {
            self.cross(after, "exit", site, &pointers.collect::<Vec<_>>());
            return;
        }
        // A stand-in for the result keeps our own use of it out of the replacement.
        let stand_in = after.freeze(call.ty().poison());
        let outputs: Vec<_> = [(*stand_in, None)].into_iter().chain(pointers).collect();
        call.replace_uses_with(self.cross(after, "exit", site, &outputs)[0]);
        stand_in.replace_uses_with(*call);
        module.erase(*stand_in);
    }

    /// Calls `hook`, and gives the values as it leaves them.
    fn cross(
        self,
        builder: Builder<'m>,
        hook: &str,
        site: Value<'m>,
        values: &[Crossing<'m>],
    ) -> Vec<Value<'m>> {
        let module = builder.module();
        let index = |index: usize| module.int_type(64).const_int(index as i128);
        let mut places = Vec::new();
        for (number, &(value, array)) in values.iter().enumerate() {
            let (begin, at, ty, count) = match array {
                Some(Array { base, ty, count, .. }) => (base, value, ty, count),
                None => {
                    let slot =
                        *builder.gep(module.float_type(FloatKind::Double), self.scalars, &[index(number)]);
                    builder.store(value, slot);
                    (slot, slot, value.ty(), None)
                }
            };
            let end = *builder.gep(ty, begin, &[count.unwrap_or(index(1))]);
            for (field, address) in [begin, at, end].into_iter().enumerate() {
                builder
                    .store(address, *builder.gep(address.ty(), self.addresses, &[index(3 * number + field)]));
            }
            places.push(at);
        }
        call_runtime(builder, hook, module.void_type(), &[site, self.addresses]);
        let reload = |(&(value, array), at): (&Crossing<'m>, _)| {
            if array.is_some() { value } else { *builder.load(value.ty(), at) }
        };
        values.iter().zip(places).map(reload).collect()
    }
}
