//! Edits that make types narrower or more ordinary.

use irmut_ir::{FloatKind, Module, Retyping, Type};

use super::{Editor, Proposal};

/// The most wanted first. The oracle can try every value of an `i8`.
const WIDTHS: [u32; 4] = [8, 16, 32, 64];
const FORMATS: [FloatKind; 3] = [FloatKind::Float, FloatKind::Double, FloatKind::Half];

/// Beyond this many, a lane is first reached by halving.
const MAX_LANES_ONE_BY_ONE: u32 = 4;

fn retypings(ty: Type<'_>) -> Vec<Retyping> {
    let mut all = Vec::new();
    if let Some(from) = ty.lanes() {
        let singles = if from <= MAX_LANES_ONE_BY_ONE && !ty.is_scalable() { from } else { 1 };
        all.extend((0..singles).map(|first| Retyping::Lanes { from, to: 0, first }));
        for to in [2, from.next_power_of_two() / 2].into_iter().filter(|to| (2..from).contains(to)) {
            all.extend([0, from - to].map(|first| Retyping::Lanes { from, to, first }));
        }
    }
    if let Some(from) = ty.int_width().filter(|&bits| bits > 1) {
        // An odd width may grow, but only to the next ordinary one.
        let widths = WIDTHS.into_iter().take_while(|&to| to != from && to <= from.next_power_of_two().max(8));
        all.extend(widths.map(|to| Retyping::Int { from, to }));
    }
    if let Some(from) = ty.float_kind() {
        all.extend(FORMATS.into_iter().take_while(|&to| to != from).map(|to| Retyping::Float { from, to }));
    }
    all
}

pub(super) fn narrow(editor: &Editor, place: usize) -> Proposal {
    let Some(module) = editor.module() else { return Proposal::NoMore };
    let mut all = Vec::new();
    for instruction in module.instructions() {
        let variables = instruction.operands().filter(|operand| !operand.is_constant());
        for retyping in variables.chain([*instruction]).flat_map(|value| retypings(value.ty())) {
            if !all.contains(&retyping) {
                all.push(retyping);
            }
        }
    }
    let Some(&retyping) = all.get(place) else { return Proposal::NoMore };
    match Module::parse(module.into_retyped_text(retyping)) {
        Ok(mut module) => {
            editor.sweeps.iter().for_each(|sweep| _ = sweep(&mut module));
            editor.with_text(editor.text_of(&module))
        }
        Err(_) => Proposal::Unfit,
    }
}
