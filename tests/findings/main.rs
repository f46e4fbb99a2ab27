//! Reducing, grouping, storing, replaying and reporting, on bugs that LLVM has or can be made to have.

#[path = "../common/mod.rs"]
mod common;
mod explaining;
mod ranking;
mod reduce;
mod released;
mod report;
mod store;

use irmut::ir::Module;
use irmut_findings::{Record, Store, Triaged};
use irmut_run::Job;

fn job(passes: &str) -> Job {
    Job::default().with_passes(passes)
}

fn triage(store: &mut Store, passes: &str, text: &str) -> Triaged {
    store.triage(&job(passes), &Module::parse(text).unwrap().to_bitcode(), None).unwrap().0
}

fn new_record(store: &mut Store, passes: &str, text: &str) -> Record {
    match triage(store, passes, text) {
        Triaged::New(record) => record,
        other => panic!("{other:?}"),
    }
}
