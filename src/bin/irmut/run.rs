//! `irmut run`

use std::path::PathBuf;

use irmut::ir::Module;
use irmut::oracle::{Ending, Interpreter, RunError, Settings};

use crate::files::{Inputs, failure_in, print};
use crate::status::{CommandResult, Failure, Status};
use crate::vprec;

#[derive(clap::Args)]
pub struct Args {
    /// Text or bitcode; - is standard input
    file: PathBuf,

    /// The function to run [default: the only one that is visible, else main]
    #[arg(long, value_name = "F")]
    function: Option<String>,

    /// Its arguments, such as '1, -0.0, <1, poison>, null, m0+4'; m0, m1, ... are zeroed memory
    #[arg(long, value_name = "LIST", default_value = "", allow_hyphen_values = true)]
    args: String,

    /// Decides what declared functions do
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// The most steps to take
    #[arg(long, value_name = "N", default_value_t = 100_000_000)]
    fuel: u64,

    /// Run at reduced precision, with VPREC's options, such as '--preset=binary16'
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    vprec: Option<String>,

    #[command(flatten)]
    extras: vprec::Extras,
}

fn default_function(module: &Module) -> Result<String, String> {
    let mut functions = module.functions();
    functions.retain(|function| !function.is_declaration());
    if functions.iter().any(|function| !function.is_internal()) {
        functions.retain(|function| !function.is_internal());
    }
    let names: Vec<_> = functions.iter().map(|function| function.name()).collect();
    match &names[..] {
        [] => Err("no function is defined".to_owned()),
        [only] => Ok(only.clone()),
        _ if names.iter().any(|name| name == "main") => Ok("main".to_owned()),
        _ => Err(format!("--function must name one of: {}", names.join(", "))),
    }
}

pub fn run(args: &Args, inputs: &mut Inputs) -> CommandResult {
    let mut module = inputs.module(&args.file)?;
    let function = match &args.function {
        Some(name) => name.trim_start_matches('@').to_owned(),
        None => default_function(&module).map_err(|cause| failure_in(&args.file, cause))?,
    };
    args.extras.require(args.vprec.is_some(), "--vprec")?;
    let mut session = args
        .vprec
        .as_deref()
        .map(|options| vprec::prepare(&mut module, options, &args.extras))
        .transpose()?;
    let mut settings = Settings::default();
    (settings.seed, settings.fuel) = (args.seed, args.fuel);
    let execution = Interpreter::new(&module, settings)
        .run_with_vprec(&function, &args.args, session.as_mut())
        .map_err(|error| match error {
            RunError::CannotRun(reason) => Failure {
                status: Status::Undecided,
                ..failure_in(&args.file, format!("inconclusive: {reason}"))
            },
            other => failure_in(&args.file, other),
        })?;
    print(format!("{execution}\n"))?;
    session.iter().try_for_each(|session| session.save()).map_err(vprec::failure)?;
    Ok(if matches!(execution.ending, Ending::Inconclusive(_)) { Status::Undecided } else { Status::Done })
}
