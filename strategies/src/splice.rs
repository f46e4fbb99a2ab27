//! Takes a function from another input, or from this one, and inlines, calls or just adds it.

use irmut_ir::Instruction;
use irmut_mutation::{Growth, Mutation, NotApplicable, Outcome};

use crate::Edit;
use crate::call::{call, is_callable};
use crate::inline::can_inline;

/// One step must not double a large module.
const MAX_DONOR_BYTES: usize = 32 << 10;

pub const SPLICE: Edit = Edit::new(
    "splice",
    Growth::Grows,
    mutate,
    "Takes a function from another input, or from this one, and inlines, calls or just adds it",
)
.crossing_over();

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (module, rng) = (mutation.module(), mutation.rng());
    let point = rng.pick(mutation.insertion_points()).ok();
    let donor = Some(mutation.donor()).filter(|donor| donor.len() <= MAX_DONOR_BYTES).ok_or(NotApplicable)?;
    let imported = module.import_function(&donor, rng.bits()).ok_or(NotApplicable)?;
    if let Some(point) = point.filter(|_| is_callable(imported) && rng.chance(90)) {
        let site = mutation.site_before(point);
        let call = call(&site, imported);
        let uses_before = uses_of_arguments(call);
        site.sink(*call);
        let is_inlined = can_inline(mutation, call) && rng.chance(80);
        if is_inlined {
            module.inline(call);
        }
        // The inliner may fold the body to nothing, or to the very argument whose place the call
        // took. Then the function must stay, or the step would undo itself.
        let may_vanish = call.ty().is_void() || uses_before == 0 || uses_of_arguments(call) < uses_before;
        imported.set_internal(!(is_inlined && may_vanish));
    }
    Ok(())
}

fn uses_of_arguments(call: Instruction<'_>) -> usize {
    call.operands().filter(|argument| !argument.is_constant()).map(|argument| argument.users().len()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn a_crossover_feeds_one_parent_through_the_other() {
        let mut mutator = irmut_mutation::Mutator::new(crate::registry()).unwrap();
        let donor =
            b"define i8 @f(i8 %y) { %a = add i8 %y, 1\n %b = xor i8 %a, 2\n %z = mul i8 %b, 77\n ret i8 %z }";
        let mut child = |seed| {
            mutator.cross_over(b"define i8 @f(i8 %x) { ret i8 %x }", donor, seed).unwrap().module.to_text()
        };
        let children: Vec<_> = (0..40).map(&mut child).collect();
        assert!(children.iter().all(|child| child.contains(", 77")));
        let inlined = "define i8 @f(i8 %x) {\n  %a.i = add i8 %x, 1\n  %b.i = xor i8 %a.i, 2\n  %z.i = mul i8 %b.i, 77\n  ret i8 %z.i\n}\n";
        assert!(children.iter().any(|child| child.starts_with(inlined)));
        assert!(children.iter().any(|child| child.contains("call i8 @f.1(")));
    }

    #[test]
    fn refuses_a_module_with_no_definition() {
        assert_refuses(&SPLICE, "declare void @g()");
    }
}
