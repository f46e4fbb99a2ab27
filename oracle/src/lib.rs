//! Finds miscompiles by running a function and its optimised form in an interpreter of the LangRef.
//!
//! The interpreter tracks poison, undef and undefined behaviour, which native runs cannot see. When
//! in doubt the verdict is [`Verdict::Inconclusive`], never a miscompile.
//!
//! ```
//! use irmut_ir::Module;
//! use irmut_oracle::{Settings, Verdict, check};
//!
//! let source = Module::parse("define i8 @f(i8 %x) { %y = add i8 %x, 1\n ret i8 %y }")?;
//! let target = Module::parse("define i8 @f(i8 %x) { %y = add nsw i8 %x, 1\n ret i8 %y }")?;
//!
//! let Verdict::Miscompile(found) = check(&source, &target, &Settings::quick()).verdict else {
//!     panic!("nsw makes 127 + 1 poison");
//! };
//! assert_eq!((&*found.arguments[0].1, &*found.source, &*found.target), ("127", "-128", "poison"));
//! assert_eq!(check(&target, &source, &Settings::quick()).verdict, Verdict::Ok);
//! # Ok::<(), irmut_ir::ReadError>(())
//! ```

#![forbid(unsafe_code)]

mod bits;
mod blocks;
mod check;
mod choice;
mod compute;
mod edition;
mod effort;
mod explore;
mod footprint;
mod frozen;
mod inputs;
mod interpreter;
mod lead;
mod lower;
mod machine;
mod memory;
pub mod observed;
mod parse;
mod precision;
mod program;
mod random;
mod refine;
mod search;
mod severity;
mod show;
mod sieve;
mod simplify;
mod trial;
mod undefined;
mod value;
mod verdict;

pub use check::{Baseline, check, check_function_pair, check_functions};
pub use interpreter::{Ending, Execution, Interpreter, RunError};
pub use precision::{Evidence, Suspicion};
pub use severity::{FinePrint, Severity};
pub use undefined::Undefined;
pub use verdict::{Fault, FunctionReport, Miscompile, OriginKind, Reason, Report, Settings, Tally, Verdict};
