//! A reduced module in the words of `--exclude`, by which to know other modules that have the same.

use std::collections::BTreeSet;

use irmut_ir::{FloatKind, Instruction, Module, Type, TypeKind};

use crate::change::computing;

/// The words for the parts of `ty` that reduction would have made ordinary, if the bug had let it.
fn add_type_words(ty: Type<'_>, words: &mut BTreeSet<String>) {
    match ty.kind() {
        TypeKind::Int(1 | 8) | TypeKind::Float(FloatKind::Float) => {}
        TypeKind::Int(_) | TypeKind::Float(_) => _ = words.insert(ty.to_string()),
        TypeKind::Vector { element, scalable, .. } => {
            words.insert(if scalable { "vscale" } else { "vector" }.to_owned());
            add_type_words(element, words);
        }
        TypeKind::Array { element, .. } => add_type_words(element, words),
        TypeKind::Struct => (0..ty.member_count()).for_each(|index| add_type_words(ty.member(index), words)),
        _ => {}
    }
}

/// The words for the types of an instruction's result, and of its operands but for lane numbers and other plain constants.
pub(crate) fn type_words(instruction: Instruction<'_>) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    let operands =
        instruction.operands().filter(|operand| operand.as_int().is_none() || operand.ty().is_vector());
    operands.chain([*instruction]).for_each(|value| add_type_words(value.ty(), &mut words));
    words
}

/// The words for the types of all the instructions, and of all that the functions take and return.
pub(crate) fn words(module: &Module) -> BTreeSet<String> {
    let mut words: BTreeSet<_> = computing(module).flat_map(type_words).collect();
    for function in module.functions().into_iter().filter(|function| !function.is_declaration()) {
        let types = function.parameters().map(|parameter| parameter.ty()).chain([function.return_type()]);
        types.for_each(|ty| add_type_words(ty, &mut words));
    }
    words
}

/// Whether one of those words is for a scalar type that any program has.
pub(crate) fn is_everyday(word: &str) -> bool {
    ["i16", "i32", "i64", "double"].contains(&word)
}

/// Whether it has a type that C, C++ and Rust seldom give.
pub(crate) fn has_rare_types(module: &Module) -> bool {
    words(module).iter().any(|word| !is_everyday(word) && !["i128", "vector"].contains(&&**word))
}

pub(crate) fn joined(words: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(words).join("+")
}

/// The rule that matches an instruction, such as `llvm.fma+bfloat`.
pub(crate) fn rule(instruction: Instruction<'_>) -> String {
    let is_a_word = |name: &String| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let callee = instruction.callee().filter(|callee| callee.is_declaration()).map(|callee| callee.name());
    let operation = match (instruction.intrinsic(), callee.filter(is_a_word)) {
        (Some(name), _) => name.to_owned(),
        (_, Some(callee)) => format!("@{callee}"),
        _ => instruction.opcode().name().to_owned(),
    };
    joined([operation].into_iter().chain(type_words(instruction)))
}

/// A rule for each instruction; or for the types, where it only passes values on.
pub(crate) fn rules(module: &Module) -> String {
    let rules: BTreeSet<_> = computing(module).map(rule).collect();
    Vec::from_iter(if rules.is_empty() { words(module) } else { rules }).join(",")
}

#[cfg(test)]
mod tests {
    use irmut_mutation::Exclusions;

    use super::*;

    #[test]
    fn a_module_has_all_its_own_rules_and_a_plainer_one_does_not() {
        let text = |lane: &str| {
            format!(
                "define i8 @f(<2 x {lane}> %x) {{ %a = call <2 x {lane}> @llvm.fabs(<2 x {lane}> %x)
                 %e = extractelement <2 x {lane}> %a, i64 1\n %i = fptosi {lane} %e to i8\n ret i8 %i }}"
            )
        };
        let [odd, plain] = ["half", "float"].map(|lane| Module::parse(text(lane)).unwrap());
        assert_eq!(rules(&odd), "extractelement+half+vector,fptosi+half,llvm.fabs+half+vector");
        assert!(has_rare_types(&odd) && !has_rare_types(&plain));
        let pattern: Exclusions = rules(&odd).parse().unwrap();
        assert!(pattern.all_in(&odd) && !pattern.all_in(&plain));
    }
}
