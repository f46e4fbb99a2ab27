//! Flips disjoint, nneg, samesign, or a getelementptr's inbounds, nusw or nuw.

use irmut_ir::Flags;
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

pub const POISON_FLAGS: Edit = Edit::new(
    "poison-flags",
    Growth::Neutral,
    mutate,
    "Flips disjoint, nneg, samesign, or a getelementptr's inbounds, nusw or nuw",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let ours = Flags::DISJOINT | Flags::NNEG | Flags::SAMESIGN | Flags::INBOUNDS;
    crate::flags::flip_one(mutation, |instruction| {
        Some(instruction.allowed_flags()).filter(|flags| flags.intersects(ours)).unwrap_or_default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn flips_each_flag() {
        let body = "%a = or i8 %x, 1; %b = zext nneg i8 %x to i16; %c = uitofp i8 %x to half; %d = icmp ult i8 %x, 3";
        let edits = [
            "%a = or disjoint i8 %x, 1",
            "%b = zext i8 %x to i16",
            "%c = uitofp nneg i8 %x to half",
            "%d = icmp samesign ult i8 %x, 3",
        ];
        assert_edits(&POISON_FLAGS, &function("i8 %x", body), &edits);
    }

    #[test]
    fn inbounds_implies_nusw() {
        let gep = |flags: &str| format!("%q = getelementptr {flags}i8, ptr %p, i64 1");
        assert_edits(
            &POISON_FLAGS,
            &function("ptr %p", &gep("")),
            &[&gep("inbounds "), &gep("nusw "), &gep("nuw ")],
        );
        assert_edits(
            &POISON_FLAGS,
            &function("ptr %p", &gep("inbounds ")),
            &[&gep(""), &gep("nusw "), &gep("inbounds nuw ")],
        );
    }

    #[test]
    fn refuses_add_and_sext() {
        assert_refuses(&POISON_FLAGS, &function("i8 %x", "%a = add nuw i8 %x, 1; %b = sext i8 %x to i16"));
    }
}
