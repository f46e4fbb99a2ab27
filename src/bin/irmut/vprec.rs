//! What `irmut apply vprec` and `irmut run --vprec` share.

use irmut::ir::Module;
use irmut_strategies::{VprecExtras, instrument_for_vprec};
use irmut_vprec::{OptionError, Session};

use crate::files::note;
use crate::status::{Failure, Status};

#[derive(clap::Args)]
pub struct Extras {
    /// VPREC: also round llvm.fma and llvm.fmuladd
    #[arg(long)]
    inst_fma: bool,

    /// VPREC: also round conversions from double to float
    #[arg(long)]
    inst_cast: bool,
}

impl Extras {
    /// Refuses them where they would do nothing.
    pub fn require(&self, is_vprec: bool, what: &str) -> Result<(), Failure> {
        match is_vprec || !(self.inst_fma || self.inst_cast) {
            true => Ok(()),
            false => Err(Failure::bad_input(format!("--inst-fma and --inst-cast need {what}"))),
        }
    }

    /// Instruments `module`, and gives the warnings.
    pub fn instrument(&self, module: &mut Module) -> Vec<String> {
        instrument_for_vprec(module, VprecExtras { fma: self.inst_fma, cast: self.inst_cast })
    }
}

pub fn failure(cause: impl std::fmt::Display) -> Failure {
    Failure::bad_input(format!("--vprec: {cause}"))
}

/// Instruments `module`, and starts the session that the interpreter runs it in.
pub fn prepare(module: &mut Module, options: &str, extras: &Extras) -> Result<Session, Failure> {
    let options = options.parse().map_err(|error| match error {
        OptionError::Help => Failure { status: Status::Done, message: error.to_string() },
        _ => failure(error),
    })?;
    extras.instrument(module).into_iter().for_each(|warning| note(format_args!("warning: {warning}")));
    Session::start(options).map_err(failure)
}
