//! `irmut apply`, which transforms a whole module.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use irmut::Transform;

use crate::files::{Inputs, failure_in, note, write_module};
use crate::status::{CommandResult, Failure, Status};

#[derive(clap::Args)]
pub struct Args {
    /// What to do
    #[arg(value_parser = transform_parser())]
    transform: Transform,

    /// Text or bitcode; - is standard input
    file: PathBuf,

    /// Write here, as bitcode if the name ends in .bc
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// For float2int: convert only graphs whose range fits in this many signed bits [default: 64]
    #[arg(long, value_name = "N")]
    max_bits: Option<u32>,

    #[command(flatten)]
    extras: crate::vprec::Extras,
}

fn transform_parser() -> impl TypedValueParser<Value = Transform> {
    PossibleValuesParser::new(Transform::ALL.iter().map(|transform| transform.name())).try_map(|name| {
        Transform::ALL.iter().copied().find(|known| known.name() == name).ok_or("unknown transform")
    })
}

pub fn run(args: &Args, inputs: &mut Inputs) -> CommandResult {
    let is_vprec = args.transform == Transform::Vprec;
    args.extras.require(is_vprec, "the transform vprec")?;
    let mut module = inputs.module(&args.file)?;
    let warnings = match args.max_bits {
        Some(max_bits) if args.transform == Transform::Float2Int => {
            irmut::float2int_within(&mut module, max_bits);
            Vec::new()
        }
        Some(_) => return Err(Failure::bad_input("--max-bits is only for float2int".into())),
        None if is_vprec => args.extras.instrument(&mut module),
        None => args.transform.apply(&mut module),
    };
    for warning in warnings {
        note(format!("warning: {warning}"));
    }
    module.verify().map_err(|complaint| {
        failure_in(&args.file, format!("the transform made invalid IR, which is a bug in irmut: {complaint}"))
    })?;
    write_module(&module, "", args.output.as_deref())?;
    Ok(Status::Done)
}
