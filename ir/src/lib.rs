//! irmut's only door to LLVM: safe handles on IR, reading and writing, and pass pipelines.
//!
//! A [`Module`] owns its IR. Handles ([`Value`], [`Instruction`], [`Block`], [`Function`], [`Type`])
//! are `Copy`, borrow the module and edit it through that shared borrow. What an edit removes stays
//! allocated until [`Module::settle`], which needs `&mut`, so a handle never dangles.
//!
//! Misuse panics: adding an integer to a float, using what was erased or what belongs to another
//! module, or editing a module that passes are running on. Input from users never does: it goes
//! through a [`Reader`].

#[cfg(feature = "llvm19")]
extern crate llvm_sys_191 as llvm_sys;
#[cfg(feature = "llvm22")]
extern crate llvm_sys_221 as llvm_sys;

mod attributes;
mod builder;
mod codegen;
mod constant;
mod excerpt;
mod fatal;
mod function;
mod inert;
mod instruction;
mod library;
mod linkage;
mod meaning;
mod memory;
mod module;
mod nodes;
mod opcode;
mod options;
mod ownership;
mod passes;
mod pipeline;
mod plugin;
pub mod processor;
mod reader;
mod seal;
mod shrink;
mod signature;
mod source;
mod strip;
mod sys;
mod target;
mod template;
mod types;
mod unwind;
mod value;
mod version;
mod words;

pub use attributes::{Attribute, Attributes, Slot};
pub use builder::Builder;
pub use codegen::{Code, CodeGenerator, Codegen, CodegenError};
pub use constant::{Extreme, FloatClass};
pub use excerpt::missing_attribute_groups;
pub use fatal::{abort_on_fatal_error, fatal_error, note_last_words};
pub use function::{Block, Dominators, Function};
pub use inert::{inert, printable, without_keywords};
pub use inkwell;
pub use instruction::Instruction;
pub use linkage::Linking;
pub use meaning::{Footprint, Symbol, attribute_keywords, metadata_kinds};
pub use memory::{AtomicOp, Global, Ordering, SyncScope};
pub use module::{Borrowed, Module, ReadError, is_bitcode};
pub use opcode::{Flags, Opcode, Predicate};
pub use options::{OptionError, switch_options};
pub use passes::Passes;
pub use pipeline::{
    PassEvent, Pipeline, PipelineError, expand_pipeline, limit_passes, pass_of_class, without_fixpoint_check,
};
pub use plugin::Plugin;
pub use reader::{DEFAULT_SIZE_LIMIT, Reader, read_in_this_process, reading_limits};
pub use seal::is_sealed;
pub use shrink::{Cut, Retyping, limit_instcombine_visits};
pub use source::{SourcePosition, demangled};
pub use target::{
    BadTarget, NO_TARGET, Target, llvm_code_address, llvm_file, llvm_has_assertions, llvm_tool, llvm_version,
    triple_has_scalable_vectors,
};
pub use template::Template;
pub use types::{FloatKind, Type, TypeKind};
pub use unwind::PERSONALITY;
pub use value::{Value, ValueKind};
pub use version::{LLVM_MAJOR, llvm_lacks};
pub use words::{float_bits, generic_intrinsics, has_attribute, has_intrinsic, intrinsics};
