//! Flips one fast-math flag, or turns all on or all off.

use irmut_ir::Flags;
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::flags::TELLING;

pub const FAST_MATH: Edit =
    Edit::new("fast-math", Growth::Neutral, mutate, "Flips one fast-math flag, or turns all on or all off");

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let instruction = mutation.pick_instruction(|instruction| instruction.allowed_flags() == Flags::FAST)?;
    let old = instruction.flags();
    let choices = Flags::FAST
        .iter()
        .chain(TELLING.iter())
        .chain(TELLING.iter())
        .map(|flag| old ^ flag)
        .chain([Flags::FAST, Flags::empty()]);
    instruction.set_flags(mutation.rng().pick(choices.filter(|&new| new != old))?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn makes_each_of_its_nine_edits() {
        let flags = [
            "",
            "fast ",
            "reassoc nnan ",
            "nnan ninf ",
            "nnan nsz ",
            "nnan arcp ",
            "nnan contract ",
            "nnan afn ",
        ];
        let edits = flags.map(|flags| format!("%r = fneg {flags}float %x"));
        assert_edits(
            &FAST_MATH,
            &function("float %x", "%r = fneg nnan float %x"),
            &edits.each_ref().map(String::as_str),
        );
        assert_sweep_sees(
            &FAST_MATH,
            &function("float %x", "%r = fneg fast float %x"),
            100,
            &["fneg float", "fneg reassoc ninf nsz"],
        );
    }

    #[test]
    fn reaches_every_floating_point_operator() {
        let parameters = "i1 %c, float %x, [4 x <4 x double>] %n, { float, float } %s, ptr %g";
        let body = "%a = frem float %x, %x; %b = fcmp olt float %x, %x; %d = fpext float %x to double;
            %e = fptrunc float %x to half; %f = select i1 %c, [4 x <4 x double>] %n, [4 x <4 x double>] %n;
            %h = call { float, float } %g(); br label %next; next:; %i = phi float [ %x, %0 ]";
        let seen =
            ["frem fast", "fcmp fast", "fpext fast", "fptrunc fast", "select fast", "call fast", "phi fast"];
        assert_sweep_sees(&FAST_MATH, &function(parameters, body), 600, &seen);
    }

    #[test]
    fn refuses_an_integer_phi_and_conversions() {
        let body = "%a = sitofp i8 %x to float; br label %next; next:; %b = phi i8 [ %x, %0 ]";
        assert_refuses(&FAST_MATH, &function("i8 %x", body));
    }
}
