//! Adds a test after which the program stops, as a check of bounds or an assertion does. Passes rely on it from there on.

use irmut_ir::Slot;
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::code::{condition, cut, cutting_site};

pub const BAIL_OUT: Edit = Edit::new(
    "bail-out",
    Growth::Grows,
    mutate,
    "Adds a branch to a trap, to a call that never returns, or to unreachable",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (site, rng, module) = (cutting_site(mutation), mutation.rng(), mutation.module());
    let test = condition(&site);
    let gap = cut(&site);
    let end = site.function().add_block(Some(gap.tail));
    let builder = module.at_end(end);
    match rng.below(5) {
        0 => {}
        1 | 2 => _ = builder.intrinsic("llvm.trap", module.void_type(), &[]),
        _ => {
            let callee = module.add_function("fail", module.void_type().function(&[], false));
            ["noreturn", "cold"].iter().for_each(|name| callee.attributes(Slot::Function).add(name, 0));
            builder.call(callee, &[]);
        }
    }
    builder.unreachable();
    let (yes, no) = if rng.chance(50) { (end, gap.tail) } else { (gap.tail, end) };
    module.at_end(gap.head).branch(test, yes, no);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn stops_in_each_way() {
        let seen = ["@llvm.trap(); unreachable", "@fail(); unreachable", "cold noreturn"];
        assert_sweep_sees(&BAIL_OUT, &function("i8 %x", "%r = add i8 %x, 1"), 50, &seen);
    }
}
