//! What a pass did wrong, in the words of a title: `fptrunc (fmul ninf) keeps ninf when narrowed`.

use std::fmt;

use irmut_ir::{Flags, Instruction, Module, Opcode, Slot};
use irmut_oracle::{Baseline, Verdict};
use serde::{Deserialize, Serialize};

use crate::change::{Changed, operation};

/// A title names no more operations than this on one side.
const MAX_OPERATIONS: usize = 5;

/// Metadata that makes a promise about a value or an access.
const PROMISES: [&str; 9] = [
    "range",
    "nonnull",
    "noundef",
    "align",
    "dereferenceable",
    "nofpclass",
    "tbaa",
    "noalias",
    "invariant.load",
];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fold {
    /// The operations that went, nested as they use each other.
    pub from: String,
    /// The operations that came.
    pub to: String,
    /// Whether more went or came than a title can name.
    pub is_large: bool,
    pub culprit: Option<Culprit>,
}

/// The one flag, attribute or metadata without which the result would be right.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Culprit {
    pub name: String,
    /// The operation that has it; `None` for a function.
    holder: Option<String>,
    pub fate: Fate,
}

/// How a promise came to be where it is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Fate {
    /// The source has it on the same operation.
    Unmoved,
    Vectorized,
    Narrowed,
    Widened,
    /// The source has it on another operation, which is gone.
    Moved,
    Added,
}

impl fmt::Display for Culprit {
    /// As in `moves nsw to mul`.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = &self.name;
        match (self.fate, &self.holder) {
            (Fate::Unmoved, None) => write!(out, "wrongly keeps {name}"),
            (_, None) => write!(out, "gets {name}"),
            (Fate::Unmoved, Some(holder)) => write!(out, "wrongly keeps {name} on {holder}"),
            (Fate::Vectorized, _) => write!(out, "keeps {name} when vectorized"),
            (Fate::Narrowed, _) => write!(out, "keeps {name} when narrowed"),
            (Fate::Widened, _) => write!(out, "keeps {name} when widened"),
            (Fate::Moved, Some(holder)) => write!(out, "moves {name} to {holder}"),
            (Fate::Added, Some(holder)) => write!(out, "adds {name} to {holder}"),
        }
    }
}

impl Culprit {
    pub fn is_a_flag(&self) -> bool {
        Flags::from_name(&self.name.to_uppercase()).is_some()
    }
}

/// Each flag with its name. `inbounds` stands for the `nusw` that it implies.
pub(crate) fn flags_of(instruction: Instruction<'_>) -> Vec<(String, Flags)> {
    let mut flags = instruction.flags();
    if flags.contains(Flags::INBOUNDS) {
        flags -= Flags::NUSW;
    }
    flags.iter_names().map(|(name, flag)| (name.to_lowercase(), flag)).collect()
}

/// As in `icmp samesign ult`.
fn word(instruction: Instruction<'_>) -> String {
    let flags = match instruction.flags().contains(Flags::FAST) {
        true => vec!["fast".to_owned()],
        false => flags_of(instruction).into_iter().map(|(name, _)| name).collect(),
    };
    let predicate = instruction.predicate().map(|predicate| {
        format!("{predicate:?}").to_lowercase().split_off(usize::from(predicate.is_float()))
    });
    let is_access = matches!(instruction.opcode(), Opcode::Load | Opcode::Store);
    let volatile = (is_access && instruction.is_volatile()).then(|| "volatile".to_owned());
    Vec::from_iter([operation(instruction)].into_iter().chain(flags).chain(predicate).chain(volatile))
        .join(" ")
}

fn is_telling(instruction: &Instruction<'_>) -> bool {
    !matches!(instruction.opcode(), Opcode::Br | Opcode::Alloca | Opcode::Ret)
}

fn nested<'m>(root: Instruction<'m>, among: &[Instruction<'m>], named: &mut Vec<Instruction<'m>>) -> String {
    named.push(root);
    let mut operands = Vec::new();
    for operand in root.operands().filter_map(|operand| operand.as_instruction()) {
        if among.contains(&operand) && !named.contains(&operand) && named.len() < MAX_OPERATIONS {
            operands.push(nested(operand, among, named));
        }
    }
    operands.dedup();
    if operands.is_empty() { word(root) } else { format!("{} ({})", word(root), operands.join(", ")) }
}

/// `roots`, each with those of `among` that it uses.
pub(crate) fn pattern<'m>(roots: &[Instruction<'m>], among: &[Instruction<'m>]) -> String {
    let (mut named, mut trees) = (Vec::new(), Vec::new());
    for &root in roots.iter().rev().filter(|root| is_telling(root)) {
        if !named.contains(&root) && named.len() < MAX_OPERATIONS {
            let tree = nested(root, among, &mut named);
            trees.extend((!trees.contains(&tree)).then_some(tree));
        }
    }
    trees.reverse();
    trees.join(", ")
}

/// Takes one promise out of a module.
type Removal = Box<dyn Fn(&Module)>;

/// Each promise that a module makes: its name, the instruction that has it, and its removal.
pub(crate) fn promises(module: &Module) -> Vec<(String, Option<Instruction<'_>>, Removal)> {
    let slots = |count| [Slot::Function, Slot::Return].into_iter().chain((0..count).map(Slot::Parameter));
    let mut all: Vec<(_, _, Removal)> = Vec::new();
    for (index, instruction) in module.instructions().enumerate() {
        let mut add = |name: &str, remove: Box<dyn Fn(Instruction<'_>)>| {
            let removal =
                move |module: &Module| module.instructions().nth(index).into_iter().for_each(&remove);
            all.push((name.to_owned(), Some(instruction), Box::new(removal)));
        };
        for (name, flag) in flags_of(instruction) {
            let gone = if flag == Flags::INBOUNDS { flag | Flags::NUSW } else { flag };
            add(&name, Box::new(move |it| it.set_flags(it.flags() - gone)));
        }
        for name in PROMISES.into_iter().filter(|name| instruction.metadata(name).is_some()) {
            add(&format!("!{name}"), Box::new(move |it| it.set_metadata(name, None)));
        }
        for slot in
            instruction.opcode().is_call().then(|| slots(instruction.argument_count())).into_iter().flatten()
        {
            for name in
                instruction.attributes(slot).list().iter().map(|attribute| attribute.name().to_owned())
            {
                add(&name.clone(), Box::new(move |it| it.attributes(slot).remove(&name)));
            }
        }
    }
    for (index, function) in module.functions().into_iter().enumerate() {
        for slot in slots(function.parameters().count()).filter(|_| function.intrinsic().is_none()) {
            for name in function.attributes(slot).list().iter().map(|attribute| attribute.name().to_owned()) {
                let own = name.clone();
                let removal = move |module: &Module| module.functions()[index].attributes(slot).remove(&own);
                all.push((name, None, Box::new(removal)));
            }
        }
    }
    all
}

/// How the promise `name` came to be on `holder`, or else on a function.
fn fate(name: &str, holder: Option<Instruction<'_>>, before: &Module, changed: &Changed<'_, '_>) -> Fate {
    let earlier: Vec<_> = promises(before).into_iter().filter(|promise| promise.0 == name).collect();
    let Some(holder) = holder else {
        return if earlier.is_empty() { Fate::Added } else { Fate::Unmoved };
    };
    let (op, mut holders) = (operation(holder), earlier.iter().filter_map(|promise| promise.1));
    let width = |it: Instruction<'_>| it.operands().next().and_then(|operand| operand.ty().lane_bits());
    match holders.clone().find(|old| operation(*old) == op) {
        Some(old) if holder.ty().is_vector() && !old.ty().is_vector() => Fate::Vectorized,
        Some(old) if width(holder) < width(old) => Fate::Narrowed,
        Some(old) if width(holder) > width(old) => Fate::Widened,
        Some(_) => Fate::Unmoved,
        None if holders.any(|old| changed.removed.contains(&old)) => Fate::Moved,
        None => Fate::Added,
    }
}

impl Fold {
    /// With `oracle`, which finds `after` wrong, it looks for a culprit.
    pub fn between(before: &Module, after: &Module, oracle: Option<&irmut_oracle::Settings>) -> Self {
        let changed = Changed::between(before, after);
        let culprit = oracle.and_then(|oracle| {
            let source = Baseline::new(before);
            let is_right = |module: &Module| {
                !matches!(
                    source.check(module, oracle).verdict,
                    Verdict::Miscompile(_) | Verdict::Suspicious(_)
                )
            };
            let cures = |remove: &Removal| {
                after.copy().is_ok_and(|copy| {
                    remove(&copy);
                    copy.verify().is_ok() && is_right(&copy)
                })
            };
            let earlier: Vec<_> = promises(before).into_iter().map(|promise| promise.0).collect();
            let mut promises = if is_right(after) { Vec::new() } else { promises(after) };
            // Of two that clash, the new one is to blame.
            promises.sort_by_key(|promise| earlier.contains(&promise.0));
            let (name, holder, _) = promises.into_iter().find(|promise| cures(&promise.2))?;
            Some(Culprit { fate: fate(&name, holder, before, &changed), holder: holder.map(operation), name })
        });
        let all: Vec<_> = before.instructions().filter(is_telling).collect();
        let (mut from, mut to) = (changed.removed.clone(), pattern(&changed.added, &changed.added));
        // What merely vanished was folded into its user. A cast may have been remade in another place.
        let uses_it = |user: &Instruction<'_>| user.operands().any(|it| from.iter().any(|old| **old == it));
        let took_part =
            |user: &Instruction<'_>| to.is_empty() && !user.ty().is_void() || user.opcode().is_cast();
        let users: Vec<_> =
            all.iter().copied().filter(|it| !from.contains(it) && uses_it(it) && took_part(it)).collect();
        if to.is_empty() {
            to = pattern(&users, &[]);
        }
        from.extend(users);
        let is_large = changed.removed.len().max(changed.added.len()) > MAX_OPERATIONS;
        let from = pattern(if from.iter().any(is_telling) { &from } else { &all }, &all);
        Self { from, to, is_large, culprit }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_culprit_is_the_promise_without_which_the_result_is_right() {
        let module = |body: &str| {
            Module::parse(format!("define i8 @f(i8 %x, i8 %y) {{ {body}\n ret i8 %r }}")).unwrap()
        };
        let wide = "%a = zext i8 %x to i16\n %b = mul nuw i16 %a, 3\n %r = trunc i16 %b to i8";
        let oracle = irmut_oracle::Settings::thorough();
        for (before, after, from, to, culprit) in [
            (
                wide,
                "%r = mul nuw i8 %x, 3",
                "trunc (mul nuw (zext))",
                "mul nuw",
                Some("keeps nuw when narrowed"),
            ),
            (
                "%r = sub nuw i8 %x, 1",
                "%r = add nuw i8 %x, -1",
                "sub nuw",
                "add nuw",
                Some("moves nuw to add"),
            ),
            (
                "%r = mul nuw i8 %x, 2",
                "%r = shl nuw nsw i8 %x, 1",
                "mul nuw",
                "shl nuw nsw",
                Some("adds nsw to shl"),
            ),
            ("%r = urem i8 %x, 6", "%r = and i8 %x, 5", "urem", "and", None),
        ] {
            let fold = Fold::between(&module(before), &module(after), Some(&oracle));
            assert_eq!(
                (&*fold.from, &*fold.to, fold.culprit.map(|it| it.to_string()).as_deref()),
                (from, to, culprit)
            );
        }
    }
}
