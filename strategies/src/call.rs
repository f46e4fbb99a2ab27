//! Adds a call of a new or an existing function, defined or declared.

use irmut_ir::{Function, Slot, Type};
use irmut_mutation::{Growth, Mutation, Outcome, Role, Site};

use crate::Edit;
use crate::code::likely_type;
use crate::recipe::computed;

pub const CALL: Edit = Edit::new(
    "call",
    Growth::Grows,
    mutate,
    "Adds a call of a new or an existing function, defined or declared",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (site, rng) = (mutation.site(), mutation.rng());
    // A declaration with a name that C gives a meaning has rules for its arguments.
    let is_known = |callee: &Function<'_>| {
        if callee.is_declaration() { callee.name().starts_with("ext") } else { !calls_definitions(*callee) }
    };
    let known = mutation
        .module()
        .functions()
        .into_iter()
        .filter(|&callee| callee != site.function() && is_callable(callee))
        .filter(is_known);
    let callee = rng.pick(known).ok().filter(|_| rng.chance(60)).unwrap_or_else(|| new_callee(&site));
    site.sink(*call(&site, callee));
    Ok(())
}

/// Calling only leaves keeps endless recursion out.
fn calls_definitions(function: Function<'_>) -> bool {
    function
        .instructions()
        .any(|instruction| instruction.callee().is_some_and(|callee| !callee.is_declaration()))
}

/// Whether a call with plain arguments and no attributes is right for it.
pub fn is_callable(callee: Function<'_>) -> bool {
    let is_plain =
        |ty: Type<'_>| ty.is_number() || ty.kind() == irmut_ir::TypeKind::Pointer { address_space: 0 };
    let is_special = |slot| {
        let special = |name: &str| {
            name.starts_with("swift")
                || matches!(
                    name,
                    "inreg"
                        | "nest"
                        | "zeroext"
                        | "signext"
                        | "naked"
                        | "convergent"
                        | "strictfp"
                        | "presplitcoroutine"
                )
        };
        callee
            .attributes(slot)
            .list()
            .iter()
            .any(|attribute| attribute.ty().is_some() || special(attribute.name()))
    };
    let count = callee.parameters().count();
    callee.has_plain_convention()
        && count <= 8
        && !callee.is_variadic()
        && is_plain(callee.ty())
        && callee.parameters().all(|parameter| is_plain(parameter.ty()))
        && (is_plain(callee.return_type()) || callee.return_type().is_void())
        && !(0..count).map(Slot::Parameter).chain([Slot::Function, Slot::Return]).any(is_special)
}

/// Calls a function that [`is_callable`] on the values at `site`.
pub fn call<'m>(site: &Site<'_, 'm>, callee: Function<'m>) -> irmut_ir::Instruction<'m> {
    let argument = |ty: Type<'m>| match ty.is_pointer() {
        true => site.place(32).pointer,
        false if site.rng().chance(75) => site.live(ty),
        false => site.operand(ty, Role::Plain),
    };
    let arguments: Vec<_> = callee.parameters().map(|parameter| argument(parameter.ty())).collect();
    site.builder().call(callee, &arguments)
}

fn new_callee<'m>(site: &Site<'_, 'm>) -> Function<'m> {
    let (rng, module) = (site.rng(), site.module());
    let parameter = |_| if rng.chance(20) { module.pointer_type() } else { likely_type(site) };
    let (parameters, result): (Vec<_>, _) =
        ((0..rng.between(1, 3)).map(parameter).collect(), likely_type(site));
    if rng.chance(45) {
        let result = rng.weighted(&[(3, module.void_type()), (1, module.pointer_type()), (6, result)]);
        let mut parameters = parameters;
        parameters.extend(rng.chance(30).then(|| module.pointer_type()));
        let callee = module.add_function("ext", result.function(&parameters, false));
        if rng.chance(50) && !parameters.contains(&module.pointer_type()) {
            ["memory", "nounwind", "willreturn"]
                .into_iter()
                .for_each(|name| callee.attributes(Slot::Function).add(name, 0));
        }
        return callee;
    }
    let callee = module.add_function("helper", result.function(&parameters, false));
    callee.set_internal(rng.chance(75));
    if rng.chance(35) {
        callee.attributes(Slot::Function).add(rng.weighted(&[(6, "noinline"), (1, "alwaysinline")]), 0);
    }
    // A placeholder makes it used, so that its signature stays as it is while its body is built.
    let ret = module.at_end(callee.add_block(None)).ret(Some(result.poison()));
    let pin = module.before(ret).freeze(*callee);
    let inside = site.mutation().site_before(pin);
    for pointer in callee.parameters().filter(|parameter| parameter.ty().is_pointer()) {
        let place = inside.place_at(pointer).expect("a plain parameter is a place");
        inside.offer(*place.load(inside.builder(), module.int_type(32)));
    }
    ret.set_operand(0, computed(&inside, result));
    module.erase(*pin);
    callee
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn calls_each_kind_of_function() {
        let input = "define i8 @leaf(i8 %x) { ret i8 %x }\n define i8 @f(i8 %x) { ret i8 %x }";
        assert_sweep_sees(
            &CALL,
            input,
            300,
            &["call i8 @leaf(i8 %x)", "declare i8 @ext(", "memory(none)", "define internal i8 @helper("],
        );
    }

    #[test]
    fn refuses_recursion_and_special_conventions() {
        let input =
            "define void @g(ptr byval(i8) %p) naked { unreachable }\n define i8 @f(i8 %x) { ret i8 %x }";
        assert!(
            mutants(&CALL, input, 100)
                .iter()
                .all(|mutant| !mutant.contains("call void @g") && !mutant.contains("call i8 @f("))
        );
    }
}
