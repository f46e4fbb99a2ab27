//! Sets the breakpoints, and keeps a worker running for each job. Every worker is a fork of this
//! process, which never runs a pass, so a restart neither decodes LLVM again nor inherits a crash.

use irmut_mutation::Mutator;
use irmut_process::memory_file;

use crate::aim::Aim;
use crate::board::{Board, Field, Phase};
use crate::exchange::Link;
use crate::message::Message;
use crate::plan::{CorpusEntry, PipelineState};
use crate::post_mortem::take_last_words;
use crate::segments::Page;
use crate::worker::Worker;
use crate::{Campaign, process};

/// A job ends when this many of its workers in a row have died outside any run.
const MAX_IDLE_DEATHS: u64 = 5;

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

/// Returns when a job cannot go on, which it has told the supervisor if it could.
pub fn run(
    mut setup: WorkerSetup<'_>,
    mut aim: Option<&mut Aim>,
    broadcasts: Page,
) -> Result<(), libafl::Error> {
    let (subject, board) = (setup.campaign.subject(), setup.board);
    let mut coverage = subject.start_coverage(setup.campaign.guidance);
    let names: Vec<_> = setup.pipelines.iter().map(|state| state.name.as_str()).collect();
    let back_ends = setup.pipelines.iter().filter(|state| state.harness.settings().codegen.is_some()).count();
    let list = match setup.pipelines.iter().any(PipelineState::is_toured) {
        true => {
            format!("{} pipelines and {back_ends} back ends, which stats.json lists", names.len() - back_ends)
        }
        false => names.join("\n  "),
    };
    let mut greeting = format!("fuzzing {subject}; {coverage}\n  {list}");
    if aim.take_if(|_| !coverage.has_breakpoints()).is_some() {
        greeting += "\n--diff needs block coverage, so no line is aimed at or counted";
    }
    aim.iter_mut()
        .for_each(|aim| aim.fill_in(setup.campaign, &mut setup.pipelines, &setup.entries, &mut coverage));
    let aim = aim.as_deref();
    Link::open(broadcasts, board.job(0))?.send(&Message::Note(&greeting))?;

    let outputs = board.jobs().map(|_| memory_file()).collect::<Result<Vec<_>, _>>()?;
    // Each child takes its own copy.
    let mut inheritance = Some((setup, coverage));
    let mut start_worker = |job: usize| {
        process::fork(|| {
            let Some((setup, coverage)) = inheritance.take() else { return };
            process::send_output_to(&outputs[job]);
            let work = Link::open(broadcasts, board.job(job))
                .and_then(|link| Worker::new(setup, job, coverage, aim, link)?.run(&outputs[job]));
            work.unwrap_or_else(|error| eprintln!("{error}"));
        })
    };
    let mut workers = (0..outputs.len()).map(&mut start_worker).collect::<Result<Vec<_>, _>>()?;
    loop {
        let ended = process::wait_for_a_child()?;
        let Some(number) = workers.iter().position(|&worker| worker == ended) else { continue };
        let job = board.job(number);
        job.add(Field::IdleDeaths, (job.phase() == Phase::Idle).into());
        if job.get(Field::IdleDeaths) > MAX_IDLE_DEATHS {
            let cause = format!("the workers keep dying outside LLVM: {}", take_last_words(&outputs[number]));
            return Link::open(broadcasts, job)?.send(&Message::Failure(&cause));
        }
        workers[number] = start_worker(number)?;
    }
}
