//! Neighbours of a reduced module, each with one thing changed, that tell what its bug needs.

use std::collections::BTreeSet;

use irmut_ir::{FloatKind, Instruction, Module, Opcode, Retyping, TypeKind, Value};

use super::edits::without_boilerplate;
use crate::change::{computing, operation};
use crate::fold::promises;

/// What a variant does without.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Aspect {
    /// A flag, an attribute or metadata, as in `` `nsw` on `add` ``.
    Promise(String),
    /// A type, in whose place it has another.
    Type(String, String),
    /// A constant and its operation, and whether a variable has its place.
    Constant(String, String, bool),
    /// An instruction, or a second use of a value.
    Structure,
}

pub(super) struct Variant {
    pub without: Aspect,
    pub text: String,
}

fn nth(module: &Module, index: usize) -> Instruction<'_> {
    module.instructions().nth(index).expect("a copy has the same instructions")
}

fn retypings(module: &Module) -> Vec<(Aspect, Retyping)> {
    let (mut all, mut seen) = (Vec::new(), BTreeSet::new());
    for instruction in module.instructions() {
        for ty in instruction.operands().filter(|it| !it.is_constant()).chain([*instruction]).map(Value::ty) {
            let name = ty.scalar().to_string();
            if let Some(from) = ty.lanes().filter(|lanes| seen.insert(lanes.to_string())) {
                let aspect = Aspect::Type("a vector".to_owned(), "a scalar".to_owned());
                all.push((aspect, Retyping::Lanes { from, to: 0, first: 0 }));
            }
            match ty.scalar().kind() {
                TypeKind::Int(from @ 2..) if seen.insert(name.clone()) => {
                    let others = [8, 32, 64].into_iter().filter(|&to| to != from);
                    let aspect = |to| Aspect::Type(format!("`{name}`"), format!("`i{to}`"));
                    all.extend(others.map(|to| (aspect(to), Retyping::Int { from, to })));
                }
                TypeKind::Float(from) if seen.insert(name.clone()) => {
                    let others = [FloatKind::Half, FloatKind::Float, FloatKind::Double];
                    let aspect =
                        |to| Aspect::Type(format!("`{name}`"), format!("`{}`", module.float_type(to)));
                    let others = others.into_iter().filter(|&to| to != from);
                    all.extend(others.map(|to| (aspect(to), Retyping::Float { from, to })));
                }
                _ => {}
            }
        }
    }
    all
}

/// Two numbers that are unlikely to be special in the way that `constant` is.
fn other_numbers(constant: Value<'_>) -> Vec<Value<'_>> {
    let (ty, lane) = (constant.ty(), constant.splat_value().unwrap_or(constant));
    let others = match (lane.as_int(), ty.is_float()) {
        (_, true) => vec![ty.const_float(3.0), ty.const_float(-0.75)],
        (Some(number), _) => vec![ty.const_int(number.wrapping_add(1)), ty.const_int(number.wrapping_add(6))],
        (None, _) => vec![ty.const_int(3)],
    };
    others.into_iter().filter(|other| *other != constant).collect()
}

pub(super) fn variants(module: &Module) -> Vec<Variant> {
    let mut all = Vec::new();
    let mut add = |without: &Aspect, edit: &dyn Fn(&Module)| {
        let Ok(mut copy) = module.copy() else { return };
        edit(&copy);
        copy.settle();
        if copy.verify().is_ok() {
            all.push(Variant { without: without.clone(), text: without_boilerplate(&copy.to_text()) });
        }
    };
    for (name, holder, remove) in promises(module) {
        let holder = holder.map(|holder| format!(" on `{}`", operation(holder))).unwrap_or_default();
        add(&Aspect::Promise(format!("`{name}`{holder}")), &remove);
    }
    for (index, instruction) in module.instructions().enumerate() {
        let can_be_passed = !instruction.function().is_used();
        for (place, operand) in instruction.operands().enumerate() {
            let is_number = operand.is_constant() && operand.ty().is_number();
            if !instruction.operand_is_free(place) || !is_number && !operand.has_several_uses() {
                continue;
            }
            let text = operand.to_string();
            let number = text.strip_prefix(&format!("{} ", operand.ty())).unwrap_or(&text);
            // That a lane or an address must stay is no news.
            let is_position = matches!(
                (instruction.opcode(), place),
                (Opcode::GetElementPtr | Opcode::ExtractElement, 1..) | (Opcode::InsertElement, 2)
            );
            let without = |is_variable| match is_number && !is_position {
                true => Aspect::Constant(number.to_owned(), operation(instruction), is_variable),
                false => Aspect::Structure,
            };
            let set = |copy: &Module, value: &dyn for<'m> Fn(Instruction<'m>, &'m Module) -> Value<'m>| {
                nth(copy, index).set_operand(place, value(nth(copy, index), copy));
            };
            if can_be_passed && operand.ty().is_sized() {
                add(&without(true), &|copy| {
                    set(copy, &|it, copy| copy.add_parameter(it.function(), it.operand(place).ty()))
                });
            }
            for choice in 0..if is_number { other_numbers(operand).len() } else { 0 } {
                add(&without(false), &|copy| set(copy, &|it, _| other_numbers(it.operand(place))[choice]));
            }
        }
        let is_removable = !instruction.opcode().is_terminator() && !instruction.opcode().is_pad();
        if is_removable && (can_be_passed && instruction.ty().is_sized() || !instruction.is_used()) {
            add(&Aspect::Structure, &|copy| {
                let own = nth(copy, index);
                if own.is_used() {
                    own.replace_uses_with(copy.add_parameter(own.function(), own.ty()));
                }
                copy.erase(*own);
            });
        }
    }
    let size = computing(module).count();
    for (without, retyping) in retypings(module) {
        let retyped =
            module.copy().ok().and_then(|copy| Module::parse(copy.into_retyped_text(retyping)).ok());
        // A cast between two types that have become one is gone, and more than the type with it.
        let retyped = retyped.filter(|retyped| computing(retyped).count() >= size);
        all.extend(retyped.map(|retyped| Variant { without, text: without_boilerplate(&retyped.to_text()) }));
    }
    all
}

fn listed(words: &[String]) -> String {
    match words.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => String::new(),
    }
}

/// What the bug needs, given on which variants it shows.
pub(super) fn sentences(tried: &[(Aspect, bool)]) -> Vec<String> {
    const MAX_NAMED: usize = 8;
    const MAX_CONSTANTS: usize = 2;
    const CONSTANT: &str = "the constant ";
    let name = |aspect: &Aspect| match aspect {
        Aspect::Promise(name) | Aspect::Type(name, _) => Some(name.clone()),
        Aspect::Constant(number, operation, _) => Some(format!("{CONSTANT}`{number}` in `{operation}`")),
        Aspect::Structure => None,
    };
    let (mut needed, mut stand_ins) = (Vec::new(), Vec::new());
    for (aspect, shows) in tried {
        let Some(own) = name(aspect) else { continue };
        let shown = tried.iter().filter(|(aspect, shows)| *shows && name(aspect).as_ref() == Some(&own));
        let others = shown.clone().filter_map(|(aspect, _)| match aspect {
            Aspect::Type(_, other) => Some(other.clone()),
            _ => None,
        });
        let (list, entry) = match (shown.count(), Vec::from_iter(others)) {
            (0, _) => (&mut needed, own),
            (_, others) if others.is_empty() => match aspect {
                Aspect::Constant(_, operation, true) if !shows => {
                    (&mut needed, format!("a constant in `{operation}`"))
                }
                _ => continue,
            },
            (_, others) => (&mut stand_ins, format!("{} in place of {own}", others.join(" or "))),
        };
        if !list.contains(&entry) && list.len() < MAX_NAMED {
            list.push(entry);
        }
    }
    let is_constant = |entry: &String| entry.starts_with(CONSTANT) || entry.starts_with("a constant");
    if needed.iter().filter(|entry| is_constant(entry)).count() > MAX_CONSTANTS {
        needed.retain(|entry| !is_constant(entry));
        needed.push("most of its constants".to_owned());
    }
    let parts = [("It needs", needed), ("It also shows with", stand_ins)];
    let parts = parts.into_iter().filter(|(_, list)| !list.is_empty());
    parts.map(|(start, list)| format!("{start} {}.", listed(&list))).collect()
}
