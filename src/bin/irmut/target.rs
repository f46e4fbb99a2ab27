//! The flags that choose code generation.

use irmut::ir::Codegen;

#[derive(clap::Args)]
pub struct CodegenArguments {
    /// Generate code, as llc does with the machine verifier on
    #[arg(long)]
    codegen: bool,

    /// The optimisation level of --codegen [default: 2]
    #[arg(short = 'O', value_name = "0-3", requires = "codegen", value_parser = clap::value_parser!(u8).range(..=3))]
    level: Option<u8>,

    /// The CPU of --codegen
    #[arg(long, value_name = "CPU", requires = "codegen")]
    mcpu: Option<String>,

    /// Its features
    #[arg(long, value_name = "+A,-B", requires = "codegen", allow_hyphen_values = true)]
    mattr: Option<String>,

    /// Select instructions with GlobalISel, falling back to SelectionDAG
    #[arg(long, requires = "codegen")]
    global_isel: bool,
}

impl CodegenArguments {
    /// `None` without `--codegen`.
    pub fn settings(&self) -> Option<Codegen> {
        let mut codegen = self.codegen.then(Codegen::default)?;
        codegen.level = self.level.unwrap_or(codegen.level);
        codegen.cpu = self.mcpu.clone().unwrap_or_default();
        codegen.features = self.mattr.clone().unwrap_or_default();
        codegen.global_isel = self.global_isel;
        Some(codegen)
    }
}
