//! Changes how a function or a variable is linked.

use irmut_ir::{Linking, Value};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

pub const LINKAGE: Edit = Edit::new(
    "linkage",
    Growth::Neutral,
    mutate,
    "Makes a function or variable weak, common, hidden, local or external",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    use Linking::*;
    let rng = mutation.rng();
    let variables = mutation
        .module()
        .globals()
        .into_iter()
        .filter(|it| it.is_plain() && !it.is_internal() && it.initializer().is_some());
    let functions =
        mutation.definitions().into_iter().filter(|it| !it.is_internal() && it.has_plain_convention());
    let symbol = rng
        .pick(variables.map(|it| *it).chain(functions.map(|it| *it)).filter(|it| it.has_default_linking()))?;
    let mut choices = vec![DsoLocal, DsoLocal, Hidden, LocalUnnamedAddr, LocalUnnamedAddr, WeakOdr];
    // A function that nothing calls must stay visible, or there would be nothing to judge.
    if symbol.is_used() {
        choices.extend([Internal, Internal, Weak, LinkOnceOdr]);
    }
    match symbol.as_global() {
        Some(variable) if rng.chance(25) => variable.make_external(),
        Some(variable)
            if !variable.is_read_only()
                && variable.initializer().is_some_and(Value::is_zero)
                && rng.chance(25) =>
        {
            symbol.set_linking(Common)
        }
        _ => symbol.set_linking(rng.choose(&choices)),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn links_in_each_way() {
        let input = "@g = global i8 0\n".to_owned() + &function("", "store i8 1, ptr @g");
        let seen = [
            "common global",
            "external global",
            "weak global",
            "define dso_local",
            "local_unnamed_addr",
            "hidden",
        ];
        assert_sweep_sees(&LINKAGE, &input, 300, &seen);
        assert!(mutants(&LINKAGE, &input, 300).iter().all(|mutant| !mutant.contains("define internal")));
    }
}
