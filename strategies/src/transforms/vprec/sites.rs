//! Lists a module's call sites, with the ids and records that Verificarlo gives them.

use std::collections::HashMap;

use irmut_ir::{Function, Instruction, Module, Opcode, SourcePosition, Type};
use irmut_vprec::{Argument, Kind, Record, Width};

use super::PREFIX;
use super::slots::{Array, array_behind, width_of};

/// A site that handles `float` or `double`.
pub struct ReportedSite<'m> {
    pub record: Record,
    pub place: Reporter<'m>,
}

pub enum Reporter<'m> {
    /// Nothing in the module calls `main`, so it reports itself.
    Main(Function<'m>),
    /// A call, and the position of each of the record's inputs, with its array if it is a pointer.
    Call(Instruction<'m>, Vec<(usize, Option<Array<'m>>)>),
}

/// Whether `float`, and whether `double`, is among some types.
type Uses = [bool; 2];

fn uses<'m>(types: impl Iterator<Item = Type<'m>>) -> Uses {
    let mut uses = Uses::default();
    types.filter_map(|ty| width_of(ty.scalar())).for_each(|width| uses[width as usize] = true);
    uses
}

fn body_uses(function: Function<'_>) -> Uses {
    let operands = function.instructions().flat_map(|instruction| instruction.operands());
    uses(operands.map(|operand| operand.ty()).chain([function.return_type()]))
}

/// Without debug information a position is the module's file, the symbol and line 0.
fn position_or_default(
    module: &Module,
    position: Option<SourcePosition>,
    function: Function<'_>,
) -> SourcePosition {
    position.unwrap_or_else(|| SourcePosition {
        file: module.source_file(),
        function: function.name(),
        line: 0,
    })
}

fn callee_if_site(call: Instruction<'_>) -> Option<Function<'_>> {
    let callee = call.callee().filter(|_| call.opcode() == Opcode::Call)?;
    let is_located = call.source_position().is_some() || call.function().source_position().is_none();
    let is_ignored =
        ["llvm.dbg.", "llvm.lifetime.", PREFIX].iter().any(|prefix| callee.name().starts_with(prefix));
    (is_located && !is_ignored).then_some(callee)
}

pub fn list<'m>(module: &'m Module, functions: &[Function<'m>]) -> Vec<ReportedSite<'m>> {
    let bodies: HashMap<_, _> = functions.iter().map(|&function| (function, body_uses(function))).collect();
    let (main, others): (Vec<_>, Vec<_>) =
        functions.iter().copied().partition(|function| function.name() == "main");
    let mut sites = Vec::new();
    for &main in &main {
        let SourcePosition { file, line, .. } = position_or_default(module, main.source_position(), main);
        let mut record = Record::new(&format!("{file}//main/{line}/1"));
        [record.uses_float, record.uses_double] = bodies[&main];
        sites.push(ReportedSite { record, place: Reporter::Main(main) });
    }
    for call in others.iter().chain(&main).flat_map(|function| function.instructions()) {
        let Some(callee) = callee_if_site(call) else { continue };
        let SourcePosition { file, function, line } =
            position_or_default(module, call.source_position(), call.function());
        let id = format!("{file}/{function}/{}/{line}/{}", callee.name(), sites.len() + 1);
        sites.push(describe(&id, call, callee, bodies.get(&callee).copied()));
    }
    // These have taken their numbers, but are never reported.
    sites.retain(|ReportedSite { record, place }| {
        let never_returns_here = |call: Instruction<'_>| {
            call.is_musttail() || call.intrinsic() == Some("llvm.experimental.deoptimize")
        };
        (record.uses_float || record.uses_double)
            && !matches!(place, Reporter::Call(call, _) if never_returns_here(*call))
    });
    sites
}

fn describe<'m>(
    id: &str,
    call: Instruction<'m>,
    callee: Function<'m>,
    body: Option<Uses>,
) -> ReportedSite<'m> {
    let mut record = Record::new(id);
    record.library = callee.is_library_function();
    record.intrinsic = callee.intrinsic().is_some();
    if let Some(width) = width_of(call.ty()) {
        record.outputs.push(Argument::new("return_value", Kind { width, pointer: false }));
    }
    let arguments = || call.operands().take(call.argument_count());
    let mut signature = uses(arguments().map(|argument| argument.ty()).chain([call.ty()]));
    let mut inputs = Vec::new();
    for (position, value) in arguments().enumerate() {
        // An intrinsic such as memcpy takes bytes, whatever they hold.
        let array = array_behind(value).filter(|_| !record.intrinsic);
        let scalar = width_of(value.ty()).filter(|_| call.operand_is_free(position));
        let Some(width): Option<Width> = scalar.or(array.map(|array| array.width)) else { continue };
        let name = callee.parameter_name(position).unwrap_or_else(|| format!("parameter_{}", position + 1));
        let argument = Argument::new(&name, Kind { width, pointer: array.is_some() });
        record.outputs.extend(array.map(|_| argument.clone()));
        record.inputs.push(argument);
        signature[width as usize] = true;
        inputs.push((position, array));
    }
    [record.uses_float, record.uses_double] = body.unwrap_or(signature);
    ReportedSite { record, place: Reporter::Call(call, inputs) }
}
