//! The printf format strings of C and OpenCL: what they say, which arguments they take on a
//! target, and what they print.
//!
//! ```
//! use irmut_printf::{Abi, Format};
//!
//! let format = Format::parse(b"x = %+.2f, n = %#lx\n")?;
//! let [x, n] = format.conversions().collect::<Vec<_>>()[..] else { unreachable!() };
//! assert_eq!(x.print_float(2.125), b"+2.12");
//!
//! let bits = Abi::new("x86_64-pc-linux-gnu", 64).printed_bits(n);
//! assert_eq!(n.print_int(255, bits), b"0xff");
//! # Ok::<(), irmut_printf::ParseError>(())
//! ```
#![forbid(unsafe_code)]

mod abi;
mod format;
mod parse;
mod print;

pub use abi::{Abi, LongDouble};
pub use format::{Conversion, Count, Flags, Format, Kind, Length, Piece};
pub use parse::{Fault, ParseError};
