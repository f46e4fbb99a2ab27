//! Sets the breakpoints, and starts LibAFL's respawner for each job. Every worker is a fork of this
//! process, which never runs a pass, so a restart neither decodes LLVM again nor inherits a crash.

use irmut_mutation::Mutator;
use libafl::events::RestartingMgr;

use crate::board::Board;
use crate::exchange::{Address, Link};
use crate::message::Message;
use crate::plan::{CorpusEntry, PipelineState};
use crate::segments::Segments;
use crate::worker::Worker;
use crate::{Campaign, process};

/// What each worker starts from.
pub struct WorkerSetup<'a> {
    pub campaign: &'a Campaign,
    pub board: &'a Board,
    pub pipelines: Vec<PipelineState>,
    pub entries: Vec<CorpusEntry>,
    pub mutator: Mutator,
    /// Differs between a campaign and its resumption, so that they do not repeat each other.
    pub seed: u64,
}

/// Returns when a job has ended, which none should.
pub fn run(setup: WorkerSetup<'_>, addresses: &[Address]) {
    let subject = setup.campaign.subject();
    let coverage = subject.start_coverage(setup.campaign.guidance);
    let names: Vec<_> = setup.pipelines.iter().map(|state| state.name.as_str()).collect();
    let greeting = format!("fuzzing {subject}; {coverage}\n  {}", names.join("\n  "));
    // Each child takes its own copy.
    let mut inheritance = Some((setup, coverage));
    for (job, &address) in addresses.iter().enumerate() {
        let respawn = || {
            let (Some((setup, coverage)), Ok(output)) = (inheritance.take(), process::capture_output())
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
                    Worker::new(setup, job, coverage, &mut link).and_then(|worker| worker.run(&output));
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
