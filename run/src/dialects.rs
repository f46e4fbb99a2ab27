//! Asking an LLVM what IR it knows. Each question is put once.

use std::cell::RefCell;

use irmut_ir::Module;
use irmut_ir::{has_attribute, has_intrinsic};
use rustc_hash::FxHashMap;

use crate::outside::Outside;
use crate::respell::{Dialect, Question};

/// One table for each kind of question.
type Answers = [FxHashMap<String, bool>; 3];

thread_local! {
    /// By [`Outside::id`], with 0 for the built-in LLVM. A fork inherits them, and no lock.
    static ANSWERS: RefCell<FxHashMap<u64, Answers>> = RefCell::default();
}

/// `ask` gives `None` when no answer can be had just now.
fn remembered(llvm: u64, question: Question, about: &str, ask: impl FnOnce() -> Option<bool>) -> bool {
    let known = ANSWERS.with_borrow(|all| all.get(&llvm)?[question as usize].get(about).copied());
    let remember = |answer: &bool| {
        ANSWERS.with_borrow_mut(|all| {
            all.entry(llvm).or_default()[question as usize].insert(about.to_owned(), *answer)
        });
    };
    known.or_else(|| ask().inspect(remember)).unwrap_or(false)
}

/// The LLVM that irmut is linked with.
pub(crate) struct BuiltInDialect;

impl Dialect for BuiltInDialect {
    fn ask(&self, question: Question, about: &str) -> bool {
        remembered(0, question, about, || {
            Some(match question {
                Question::Reads => Module::parse(about).is_ok(),
                Question::HasAttribute => has_attribute(about),
                Question::HasIntrinsic => has_intrinsic(about),
            })
        })
    }
}

impl Dialect for Outside {
    fn ask(&self, question: Question, about: &str) -> bool {
        remembered(self.id, question, about, || match question {
            Question::Reads => self.read(about.as_bytes()).ok().map(|read| read.is_ok()),
            Question::HasAttribute => self.has("attribute", about).ok(),
            Question::HasIntrinsic => self.has("intrinsic", about).ok(),
        })
    }
}
