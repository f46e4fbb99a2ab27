//! The flags with which a user says where a program goes wrong.

use irmut::ir::{Function, Module, demangled};
use irmut::oracle::{Interpreter, RunError, Settings};

#[derive(clap::Args)]
#[command(next_help_heading = "Where to look")]
pub struct Focus {
    /// Judge only this function, visible or not, by its symbol or its name in the source; repeat it for several
    #[arg(long = "function", value_name = "F")]
    functions: Vec<String>,

    /// The input to try first, written as for `irmut run`; for main, the words of its command line
    #[arg(long = "args", value_name = "A", allow_hyphen_values = true)]
    arguments: Option<String>,
}

fn is_named(function: Function<'_>, name: &str) -> bool {
    let plain = demangled(&function.name());
    [&function.name(), &plain, plain.split('(').next().unwrap_or_default()]
        .contains(&name.trim_start_matches('@'))
}

impl Focus {
    pub fn is_given(&self) -> bool {
        !self.functions.is_empty() || self.arguments.is_some()
    }

    /// Has the oracle look where the flags say. A named function is made visible, or the passes could remove it.
    pub fn apply(&self, module: &Module, oracle: &mut Settings) -> Result<(), String> {
        let defined =
            Vec::from_iter(module.functions().into_iter().filter(|function| !function.is_declaration()));
        for name in &self.functions {
            let named = Vec::from_iter(defined.iter().filter(|&&function| is_named(function, name)));
            if named.is_empty() {
                return Err(format!("--function names {name}, which it does not define"));
            }
            named.iter().for_each(|function| function.expose());
            oracle.functions.extend(named.iter().map(|function| function.name()));
        }
        let Some(arguments) = &self.arguments else { return Ok(()) };
        if oracle.functions.is_empty() {
            let mut visible =
                Vec::from_iter(defined.iter().filter(|function| !function.is_internal()).map(|it| it.name()));
            visible.retain(|name| name == "main" || !defined.iter().any(|it| it.name() == "main"));
            if visible.len() != 1 {
                return Err("it has no main, and not just one visible function, so --args needs --function"
                    .to_owned());
            }
            oracle.functions = visible;
        }
        let interpreter = Interpreter::new(module, oracle.clone());
        for name in &oracle.functions {
            if let Err(error @ RunError::Arguments(_)) = interpreter.check_arguments(name, arguments) {
                return Err(format!("--args does not fit @{name}: {error}"));
            }
        }
        oracle.arguments = Some(arguments.clone());
        Ok(())
    }

    /// The same for a vetted input. Gives the input to run in its place.
    pub fn applied(&self, input: &[u8], oracle: &mut Settings) -> Result<Vec<u8>, String> {
        if !self.is_given() {
            return Ok(input.to_vec());
        }
        let module = Module::parse(input).map_err(|error| error.to_string())?;
        self.apply(&module, oracle)?;
        Ok(if self.functions.is_empty() { input.to_vec() } else { module.to_text().into_bytes() })
    }
}
