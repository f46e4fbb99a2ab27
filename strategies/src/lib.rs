//! irmut's strategies, one to a file, and the one table of their weights.

#![forbid(unsafe_code)]

mod access;
mod address_space;
mod alias_metadata;
mod attributes;
mod branch;
mod call;
mod code;
mod common_flag;
mod constant;
mod delete;
mod denan;
mod exact;
mod excerpt;
mod fast_math;
mod flags;
mod float2int_demote;
mod float2int_inject;
mod fold_branch;
mod function;
mod gep;
mod inject;
mod inline;
mod int2float_promote;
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
mod promises;
mod prune;
mod rebuild;
mod recast;
mod recipe;
mod resize;
mod retype;
mod row;
mod second_use;
mod shuffle_block;
mod shuffle_operands;
mod splice;
mod switch;
#[cfg(test)]
mod testkit;
mod transforms;
mod twin;
mod unwind;
mod wrap_flags;

use irmut_mutation::{Registry, SettingsError};

pub use transforms::{Transform, VprecExtras, float2int_within, instrument_for_vprec};

/// The built-in strategies with their default weights.
pub fn registry() -> Registry {
    table().expect("the built-in names are distinct and well formed")
}

#[rustfmt::skip]
fn table() -> Result<Registry, SettingsError> {
    let mut table = Registry::default();
    table.register(fast_math::FastMath, 30)?;
    table.register(wrap_flags::WrapFlags, 30)?;
    table.register(exact::Exact, 10)?;
    table.register(poison_flags::PoisonFlags, 15)?;
    table.register(predicate::ChangePredicate, 40)?;
    table.register(shuffle_operands::ShuffleOperands, 30)?;
    table.register(denan::DeNan, 4)?;
    table.register(float2int_inject::Float2IntInject, 10)?;
    table.register(float2int_demote::Float2IntDemote, 3)?;
    table.register(int2float_promote::Int2FloatPromote, 6)?;
    table.register(printf::Printf, 6)?;
    table.register(constant::ChangeConstant, 70)?;
    table.register(opcode::ChangeOpcode, 50)?;
    table.register(operand::ChangeOperand, 50)?;
    table.register(inject::INSERT, 90)?;
    table.register(inject::INTRINSIC, 40)?;
    table.register(inject::INTEGER_IDIOM, 100)?;
    table.register(inject::COMPARE_IDIOM, 80)?;
    table.register(inject::FLOAT_IDIOM, 80)?;
    table.register(inject::VECTOR_IDIOM, 35)?;
    table.register(inject::POINTER_IDIOM, 25)?;
    table.register(inject::LIBRARY_CALL, 25)?;
    table.register(inject::ASSUME, 15)?;
    table.register(delete::Delete, 60)?;
    table.register(branch::Branch, 22)?;
    table.register(switch::Switch, 10)?;
    table.register(phi::Phi, 14)?;
    table.register(loops::Loop, 22)?;
    table.register(row::Row, 12)?;
    table.register(memory::Memory, 22)?;
    table.register(access::ChangeAccess, 8)?;
    table.register(gep::ChangeGep, 8)?;
    table.register(call::Call, 14)?;
    table.register(inline::Inline, 4)?;
    table.register(attributes::ChangeAttributes, 16)?;
    table.register(metadata::ChangeMetadata, 5)?;
    table.register(promises::Promises, 14)?;
    table.register(alias_metadata::AliasMetadata, 5)?;
    table.register(unwind::Unwind, 4)?;
    table.register(address_space::AddressSpace, 3)?;
    table.register(second_use::SecondUse, 20)?;
    table.register(twin::Twin, 25)?;
    table.register(move_instruction::Move, 10)?;
    table.register(shuffle_block::ShuffleBlock, 4)?;
    table.register(resize::Resize, 16)?;
    table.register(retype::Retype, 25)?;
    table.register(splice::Splice, 8)?;
    table.register(function::NewFunction, 6)?;
    table.register(fold_branch::FoldBranch, 12)?;
    table.register(prune::Prune, 25)?;
    table.register(excerpt::Excerpt, 30)?;
    table.register(common_flag::CommonFlag, 10)?;
    table.register(recast::Recast, 0)?;
    table.register(inject::MACHINE_IDIOM, 0)?;
    for (name, weight) in BACK_END_WEIGHTS {
        table.weigh_for_back_ends(name, weight)?;
    }
    Ok(table)
}

/// Where back ends differ from passes: types matter more, and flags, calls and control flow less.
#[rustfmt::skip]
const BACK_END_WEIGHTS: [(&str, u32); 27] = [
    ("recast", 45), ("machine-idiom", 130), ("retype", 110), ("intrinsic", 130), ("insert", 120), ("vector-idiom", 110),
    ("integer-idiom", 60), ("compare-idiom", 35), ("fast-math", 10), ("wrap-flags", 15), ("printf", 1), ("library-call", 5),
    ("assume", 3), ("call", 6), ("attributes", 8), ("denan", 1), ("float2int-inject", 2), ("branch", 10), ("switch", 5),
    ("loop", 8), ("row", 5), ("function", 1), ("promises", 2), ("alias-metadata", 4), ("unwind", 1), ("address-space", 1),
    ("float-idiom", 45),
];
