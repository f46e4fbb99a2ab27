//! Variable-precision arithmetic, with the options, profiles and logs of Verificarlo's VPREC backend.
//!
//! An [`Arithmetic`] rounds operations. A [`Session`] adds a record for each call site. The static and
//! shared libraries built from this crate put both behind the C functions of `include/irmut_vprec.h`.
//!
//! ```
//! use irmut_vprec::Options;
//!
//! let half = "--preset=binary16".parse::<Options>()?.arithmetic;
//! assert_eq!(half.div(1.0, 3.0), 0.333251953125);
//! assert_eq!(half.mul(300.0, 300.0), f64::INFINITY);
//! # Ok::<(), irmut_vprec::OptionError>(())
//! ```

#![deny(unsafe_code)]

mod arithmetic;
mod files;
mod format;
mod log;
mod options;
mod profile;
mod rounder;
#[allow(unsafe_code, reason = "the C entry points")]
mod runtime;
mod session;

pub use arithmetic::{Arithmetic, Direction, ErrorMode, Mode};
pub use format::{Float, Format, Formats, LimitError, Width};
pub use options::{Instrument, OptionError, Options};
pub use profile::{Argument, Kind, Profile, ProfileError, Record};
pub use session::{CallStack, Session, SessionError, SiteId};
