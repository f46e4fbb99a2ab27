//! The flags that choose code generation, and the processor.

use irmut::ir::Codegen;
use irmut_run::ToolFlags;

#[derive(clap::Args)]
pub struct CodegenArguments {
    /// Generate code, as llc does with the machine verifier on, and run it
    #[arg(long)]
    codegen: bool,

    /// The optimisation level of --codegen [default: 2; `fuzz` goes round several settings if none is given]
    #[arg(short = 'O', value_name = "0-3", requires = "codegen", value_parser = clap::value_parser!(u8).range(..=3))]
    level: Option<u8>,

    /// The processor that the passes or --codegen are to work for
    #[arg(long, value_name = "CPU")]
    mcpu: Option<String>,

    /// Its features
    #[arg(long, value_name = "+A,-B", allow_hyphen_values = true)]
    mattr: Vec<String>,

    /// Select instructions with GlobalISel, falling back to SelectionDAG
    #[arg(long, requires = "codegen")]
    global_isel: bool,
}

impl CodegenArguments {
    /// Gives what a file asks for the command line's triple, options and processor.
    pub fn override_in(&self, header: &mut irmut_findings::Header, triple: Option<&str>, options: &[String]) {
        header.triple = triple.map(str::to_owned).or(header.triple.take());
        header.options.extend_from_slice(options);
        if header.codegen.is_none() {
            header.options.extend(self.processor_options());
        }
    }

    /// Whether `--codegen` stands alone.
    pub fn is_bare(&self) -> bool {
        self.codegen
            && self.level.is_none()
            && self.mcpu.is_none()
            && self.mattr.is_empty()
            && !self.global_isel
    }

    /// `--mcpu` and `--mattr`, as options of passes. With `--codegen` they are the back end's alone.
    pub fn processor_options(&self) -> Vec<String> {
        let mut flags = ToolFlags::default();
        (flags.mcpu, flags.mattr) = (self.mcpu.clone(), self.mattr.clone());
        if self.codegen { Vec::new() } else { flags.processor_options() }
    }

    /// `None` without `--codegen`.
    pub fn settings(&self) -> Option<Codegen> {
        let mut codegen = self.codegen.then(Codegen::default)?;
        codegen.level = self.level.unwrap_or(codegen.level);
        codegen.cpu = self.mcpu.clone().unwrap_or_default();
        codegen.features = self.mattr.join(",");
        codegen.global_isel = self.global_isel;
        Some(codegen)
    }
}
