//! Findings: reducing one, grouping it by cause, storing it, and
//! describing it to a compiler engineer.

#![forbid(unsafe_code)]

mod advice;
mod catalogue;
mod cause;
mod change;
mod comment;
mod describe;
mod examine;
mod files;
mod fold;
mod html;
mod known;
mod lesson;
mod lit_test;
mod location;
mod lock;
mod machine_check;
mod markdown;
mod novelty;
mod origin;
mod pattern;
mod ranking;
mod reach;
mod record;
mod reduce;
mod reduced;
mod refusal;
mod reproducer;
mod set_aside;
mod signature;
mod stats;
mod store;
mod stored;
mod survey;
mod title;
mod wrong_code;

pub use advice::{Advice, fold_advice};
pub use catalogue::KnownBug;
pub use cause::Cause;
pub use comment::markdown_comment;
pub use describe::{describe, describe_function};
pub use examine::examine;
pub use files::{Format, StoreError, is_draft, write_atomically, write_through_draft};
pub use html::{html_report, is_html_report};
pub use irmut_oracle::{FinePrint, Severity};
pub use known::Known;
pub use lesson::{Lesson, Reaction};
pub use lock::{LOCK, lock_folder};
pub use novelty::Novelty;
pub use origin::Origin;
pub use ranking::by_severity;
pub use reach::{ChangedLine, Reach};
pub use record::Record;
pub use reduce::Reducer;
pub use reduced::Reduced;
pub use reproducer::Reproducer;
pub use set_aside::{SET_ASIDE, set_aside};
pub use signature::Signature;
pub use stats::{CampaignStats, Sample};
pub use store::{Store, Triaged};
pub use stored::{StoredEvidence, StoredFinding, StoredWitness};
pub use survey::Survey;
