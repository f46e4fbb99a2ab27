//! Sets the breakpoints, and starts LibAFL's respawner for each job. Every worker is a fork of this
//! process, which never runs a pass, so a restart neither decodes LLVM again nor inherits a crash.

use irmut_ir::{llvm_code_address, llvm_version};
use irmut_mutation::Mutator;
use libafl::events::RestartingMgr;

use crate::board::Board;
use crate::exchange::{Address, Link};
use crate::message::Message;
use crate::plan::{Entry, Lane};
use crate::segments::Segments;
use crate::worker::Worker;
use crate::{Campaign, process};

/// What each worker starts from.
pub struct Outfit<'a> {
    pub campaign: &'a Campaign,
    pub board: &'a Board,
    pub lanes: Vec<Lane>,
    pub entries: Vec<Entry>,
    pub mutator: Mutator,
    /// Differs between a campaign and its resumption, so that they do not repeat each other.
    pub seed: u64,
}

/// Returns when a job has ended, which none should.
pub fn run(outfit: Outfit<'_>, addresses: &[Address]) {
    let coverage = outfit.campaign.guidance.start(llvm_code_address());
    let names: Vec<_> = outfit.lanes.iter().map(|lane| lane.name.as_str()).collect();
    let greeting = format!("fuzzing LLVM {}; {coverage}\n  {}", llvm_version(), names.join("\n  "));
    // Each child takes its own copy.
    let mut inheritance = Some((outfit, coverage));
    for (job, &address) in addresses.iter().enumerate() {
        let respawn = || {
            let (Some((outfit, coverage)), Ok(output)) = (inheritance.take(), process::capture_output())
            else {
                return;
            };
            let respawner = std::process::id();
            let _ = RestartingMgr::new(Segments::default()).launch(|restorer, _, _| {
                process::die_with(respawner);
                let is_first = !restorer.has_content();
                let mut link = Link::open(address, restorer)?;
                if is_first && job == 0 {
                    link.send(&Message::Note(&greeting))?;
                }
                let work =
                    Worker::new(outfit, job, coverage, &mut link).and_then(|worker| worker.run(&output));
                if let Err(error) = work {
                    link.give_up(&format!("job {job} cannot go on: {error}"));
                }
                Ok(())
            });
        };
        if process::fork(respawn).is_err() {
            return;
        }
    }
    process::wait_for_a_child();
}
