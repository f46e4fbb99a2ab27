//! Edits that make the text easy to read.

use irmut_ir::{Instruction, Module, Opcode, Value};

use super::{Editor, Proposal};

/// The first of `stems`, then the others, then the first with a number.
fn nth_name(stems: &[&str], index: usize) -> String {
    stems.get(index).map_or_else(|| format!("{}{index}", stems[0]), |stem| (*stem).to_owned())
}

fn stem(instruction: Instruction<'_>) -> &'static str {
    match (instruction.intrinsic(), instruction.opcode()) {
        (Some(name), _) => {
            name.rsplit('.').find(|part| part.starts_with(char::is_alphabetic)).unwrap_or(name)
        }
        (_, Opcode::ICmp | Opcode::FCmp) => "cmp",
        (_, Opcode::GetElementPtr) => "gep",
        (_, Opcode::Select) => "sel",
        (_, Opcode::ShuffleVector) => "shuffle",
        (_, Opcode::ExtractElement | Opcode::ExtractValue) => "extract",
        (_, Opcode::InsertElement | Opcode::InsertValue) => "insert",
        (_, opcode) => opcode.name(),
    }
}

/// Names all of `values` anew. A stem that is used again gets a number.
fn rename(values: &[(Value<'_>, String)]) {
    values.iter().for_each(|(value, _)| value.set_name(""));
    let mut uses = std::collections::HashMap::new();
    for (value, stem) in values {
        match *uses.entry(stem).and_modify(|count| *count += 1).or_insert(1) {
            1 => value.set_name(stem),
            count => value.set_name(&format!("{stem}{count}")),
        }
    }
}

fn rename_locals(module: &Module) {
    for function in module.functions().into_iter().filter(|function| !function.is_declaration()) {
        let (pointers, numbers): (Vec<_>, Vec<_>) =
            function.parameters().partition(|it| it.ty().is_pointer());
        let mut values = Vec::new();
        values.extend((0..).zip(numbers).map(|(index, it)| (it, nth_name(&["x", "y", "z", "w"], index))));
        values.extend((0..).zip(pointers).map(|(index, it)| (it, nth_name(&["p", "q", "r"], index))));
        let entry = if function.blocks().nth(1).is_some() { "entry" } else { "" };
        values.extend(
            (0..)
                .zip(function.blocks())
                .map(|(index, it)| (*it, if index == 0 { entry.to_owned() } else { format!("bb{index}") })),
        );
        values.extend(
            function.instructions().filter(|it| !it.ty().is_void()).map(|it| (*it, stem(it).to_owned())),
        );
        rename(&values);
    }
}

/// LLVM knows some symbols by name, and those keep it.
fn rename_symbols(module: &Module) {
    let functions = module.functions().into_iter().filter(|it| !it.is_library_function());
    let functions = functions.map(|it| (*it, if it.is_declaration() { "callee" } else { "f" }));
    let symbols = functions.chain(module.globals().into_iter().map(|global| (*global, "g")));
    let symbols = symbols.filter(|(symbol, _)| !symbol.name().starts_with("llvm."));
    rename(&symbols.map(|(symbol, stem)| (symbol, stem.to_owned())).collect::<Vec<_>>());
}

/// Renames everything, else only what is local; then drops any `uselistorder`.
pub(super) fn tidy(editor: &Editor, place: usize) -> Proposal {
    let Some(module) = editor.module().filter(|_| place < 3) else { return Proposal::NoMore };
    if place == 2 {
        return editor.with_text(without_boilerplate(&module.to_text()));
    }
    rename_locals(&module);
    if place == 0 {
        rename_symbols(&module);
    }
    editor.with_text(editor.text_of(&module))
}

/// A module's text without what its reader fills in or skips: the declarations of intrinsics, the
/// attribute groups that only they use, and the printer's comments.
pub(in crate::reduce) fn without_boilerplate(text: &str) -> String {
    let declares_an_intrinsic = |line: &str| {
        // One without a group is no intrinsic that LLVM knows, and cannot be left out.
        let is_plain = line.rsplit_once(") #").is_some_and(|(_, group)| group.parse::<u32>().is_ok());
        line.starts_with("declare ") && line.contains(" @llvm.") && is_plain && !line.contains("...")
    };
    let is_comment = |line: &str| line.starts_with("; ") || line.starts_with("source_filename = ");
    let lines: Vec<_> =
        text.lines().filter(|line| !is_comment(line) && !declares_an_intrinsic(line)).collect();
    let is_group = |line: &str| line.starts_with("attributes #");
    let words = lines.iter().filter(|line| !is_group(line)).flat_map(|line| line.split([' ', ',']));
    let groups: std::collections::HashSet<_> = words.filter(|word| word.starts_with('#')).collect();
    let mut plain = String::with_capacity(text.len());
    for line in &lines {
        let is_unused = is_group(line) && !groups.contains(line.split(' ').nth(1).unwrap_or_default());
        let is_spare = line.is_empty() && (plain.is_empty() || plain.ends_with("\n\n"));
        if !is_unused && !is_spare {
            let is_label = !line.starts_with([' ', '@', '!']) && !line.contains('"');
            plain += line
                .split_once("; preds = ")
                .filter(|_| is_label)
                .map_or(line, |(label, _)| label.trim_end());
            plain.push('\n');
        }
    }
    plain.trim_end().to_owned() + "\n"
}
