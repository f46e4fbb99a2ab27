//! irmut's strategies, one to a file, and the one table of their weights.

#![forbid(unsafe_code)]

mod access;
mod address;
mod address_space;
mod alias_metadata;
mod attributes;
mod bail_out;
mod blank;
mod branch;
mod call;
mod code;
mod common_flag;
mod constant;
mod constant_expression;
mod convention;
mod delete;
mod denan;
mod edge;
mod edit;
mod exact;
mod excerpt;
mod fast_math;
mod flags;
mod float2int_demote;
mod float2int_inject;
mod fold_branch;
mod frame;
mod function;
mod generalize;
mod gep;
mod grow;
mod hazard;
mod hint;
mod immediate;
mod induction;
mod inject;
mod inline;
mod int2float_promote;
mod linkage;
mod loops;
mod memory;
mod metadata;
mod move_instruction;
mod opcode;
mod operand;
mod phi;
mod poison_flags;
mod predicate;
mod printf;
mod program;
mod promises;
mod prune;
mod rebuild;
mod recast;
mod recipe;
mod relay;
mod repeat;
mod resize;
mod retype;
mod row;
mod second_use;
mod shuffle_block;
mod shuffle_operands;
mod signature;
mod spill;
mod splice;
mod switch;
mod tail_call;
#[cfg(test)]
mod testkit;
mod transforms;
mod twin;
mod unwind;
mod variable;
mod wrap_flags;

use irmut_mutation::{Registry, SettingsError, Strategy};

use edit::Edit;
pub use transforms::{Transform, VprecExtras, float2int_within, instrument_for_vprec};

/// The built-in strategies with their default weights.
pub fn registry() -> Registry {
    let mut registry = registry_without_passes();
    let name = program::OPTIMIZED_PROGRAM.name();
    let added = registry.register(program::OPTIMIZED_PROGRAM, 0).map(drop);
    added.and_then(|()| registry.weigh_for_back_ends(name, 1).map(drop)).expect(NAMES_ARE_SOUND);
    registry
}

/// All of [`registry`] but the strategy that runs LLVM's passes, for a host that need not link them.
pub fn registry_without_passes() -> Registry {
    table().expect(NAMES_ARE_SOUND)
}

const NAMES_ARE_SOUND: &str = "the built-in names are distinct and well formed";

#[rustfmt::skip]
fn table() -> Result<Registry, SettingsError> {
    let mut table = Registry::default();
    table.register(fast_math::FAST_MATH, 30)?;
    table.register(wrap_flags::WRAP_FLAGS, 30)?;
    table.register(exact::EXACT, 10)?;
    table.register(poison_flags::POISON_FLAGS, 15)?;
    table.register(predicate::PREDICATE, 40)?;
    table.register(shuffle_operands::SHUFFLE_OPERANDS, 30)?;
    table.register(denan::DENAN, 4)?;
    table.register(float2int_inject::FLOAT2INT_INJECT, 10)?;
    table.register(float2int_demote::FLOAT2INT_DEMOTE, 3)?;
    table.register(int2float_promote::INT2FLOAT_PROMOTE, 6)?;
    table.register(printf::PRINTF, 6)?;
    table.register(constant::CONSTANT, 70)?;
    table.register(opcode::OPCODE, 50)?;
    table.register(operand::OPERAND, 50)?;
    table.register(inject::INSERT, 90)?;
    table.register(inject::INTRINSIC, 40)?;
    table.register(inject::INTEGER_IDIOM, 100)?;
    table.register(inject::COMPARE_IDIOM, 80)?;
    table.register(inject::FLOAT_IDIOM, 80)?;
    table.register(inject::VECTOR_IDIOM, 35)?;
    table.register(inject::POINTER_IDIOM, 25)?;
    table.register(inject::LIBRARY_CALL, 25)?;
    table.register(inject::ASSUME, 15)?;
    table.register(delete::DELETE, 60)?;
    table.register(branch::BRANCH, 22)?;
    table.register(switch::SWITCH, 10)?;
    table.register(phi::PHI, 14)?;
    table.register(loops::LOOP, 16)?;
    table.register(row::ROW, 12)?;
    table.register(memory::MEMORY, 22)?;
    table.register(access::ACCESS, 8)?;
    table.register(gep::GEP, 8)?;
    table.register(call::CALL, 14)?;
    table.register(inline::INLINE, 4)?;
    table.register(attributes::ATTRIBUTES, 16)?;
    table.register(metadata::METADATA, 5)?;
    table.register(promises::PROMISES, 14)?;
    table.register(alias_metadata::ALIAS_METADATA, 5)?;
    table.register(unwind::UNWIND, 4)?;
    table.register(address_space::ADDRESS_SPACE, 3)?;
    table.register(second_use::SECOND_USE, 20)?;
    table.register(twin::TWIN, 25)?;
    table.register(move_instruction::MOVE, 10)?;
    table.register(shuffle_block::SHUFFLE_BLOCK, 4)?;
    table.register(resize::RESIZE, 16)?;
    table.register(retype::RETYPE, 25)?;
    table.register(splice::SPLICE, 8)?;
    table.register(function::FUNCTION, 6)?;
    table.register(fold_branch::FOLD_BRANCH, 12)?;
    table.register(prune::PRUNE, 25)?;
    table.register(excerpt::EXCERPT, 30)?;
    table.register(common_flag::COMMON_FLAG, 10)?;
    table.register(loops::SCALAR_LOOP, 8)?;
    table.register(edge::EDGE, 14)?;
    table.register(induction::INDUCTION, 14)?;
    table.register(address::ADDRESS, 14)?;
    table.register(blank::BLANK, 5)?;
    table.register(hint::HINT, 4)?;
    table.register(convention::CONVENTION, 4)?;
    table.register(linkage::LINKAGE, 3)?;
    table.register(spill::SPILL, 5)?;
    table.register(immediate::IMMEDIATE, 20)?;
    table.register(hazard::HAZARD, 10)?;
    table.register(loops::TRACED_LOOP, 8)?;
    table.register(generalize::GENERALIZE, 30)?;
    table.register(constant_expression::CONSTANT_EXPRESSION, 6)?;
    table.register(bail_out::BAIL_OUT, 4)?;
    table.register(repeat::REPEAT, 8)?;
    table.register(relay::RELAY, 4)?;
    table.register(recast::RECAST, 0)?;
    table.register(inject::MACHINE_IDIOM, 0)?;
    table.register(frame::FRAME, 0)?;
    table.register(signature::SIGNATURE, 0)?;
    table.register(tail_call::TAIL_CALL, 0)?;
    table.register(program::CALL_CHAIN, 0)?;
    table.register(program::PRESSURE, 0)?;
    for (name, weight) in BACK_END_WEIGHTS {
        table.weigh_for_back_ends(name, weight)?;
    }
    Ok(table)
}

/// Where back ends differ from passes: types matter more, and flags, calls and control flow less.
#[rustfmt::skip]
const BACK_END_WEIGHTS: [(&str, u32); 43] = [
    ("recast", 45), ("machine-idiom", 130), ("retype", 110), ("intrinsic", 130), ("insert", 120), ("vector-idiom", 110),
    ("integer-idiom", 60), ("compare-idiom", 35), ("fast-math", 10), ("wrap-flags", 15), ("printf", 1), ("library-call", 5),
    ("assume", 3), ("call", 6), ("attributes", 8), ("denan", 1), ("float2int-inject", 2), ("branch", 10), ("switch", 5),
    ("loop", 8), ("row", 5), ("function", 1), ("promises", 2), ("alias-metadata", 4), ("unwind", 1), ("address-space", 1),
    ("float-idiom", 45), ("convention", 25), ("linkage", 0), ("scalar-loop", 3), ("hint", 2), ("frame", 25),
    ("call-chain", 6), ("pressure", 1), ("hazard", 4), ("traced-loop", 3), ("generalize", 10), ("constant-expression", 2), ("bail-out", 1), ("repeat", 3),
    ("relay", 1), ("signature", 25), ("tail-call", 25),
];
