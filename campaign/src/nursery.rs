//! Sets the breakpoints, and keeps a worker in each seat. Every worker is a fork of this process,
//! which never runs a pass, so a restart neither decodes LLVM again nor inherits a crash.

use std::io;

use irmut_process::memory_file;

use crate::aim::Aim;
use crate::board::{Field, Phase};
use crate::exchange::{Door, Outbox};
use crate::message::Message;
use crate::process;
use crate::worker::{Inheritance, Worker, take_last_words};

/// The campaign ends when this many workers of one seat have died in a row outside any run.
const MAX_IDLE_DEATHS: u64 = 5;

/// Returns when the workers cannot go on, with the cause.
pub fn run(
    mut inheritance: Inheritance<'_>,
    mut aim: Option<&mut Aim>,
    door: &Door,
    outbox: &Outbox,
) -> io::Result<String> {
    let Inheritance { campaign, board, ref mut pipelines, ref entries, .. } = inheritance;
    let subject = campaign.subject();
    let mut coverage = subject.start_coverage(campaign.guidance);
    let back_ends = pipelines.iter().filter(|pipeline| pipeline.is_back_end()).count();
    let list = match pipelines[0].is_toured() {
        true => format!(
            "{} pipelines and {back_ends} back ends, which stats.json lists",
            pipelines.len() - back_ends
        ),
        false => Vec::from_iter(pipelines.iter().map(|pipeline| &*pipeline.name)).join("\n  "),
    };
    let mut greeting = format!("fuzzing {subject}; {coverage}\n  {list}");
    if aim.take_if(|_| !coverage.has_breakpoints()).is_some() {
        greeting += "\n--diff needs block coverage, so no line is aimed at or counted";
    }
    aim.iter_mut().for_each(|aim| aim.fill_in(campaign.sandbox, pipelines, entries, &mut coverage));
    let aim = aim.as_deref();
    outbox.send(&Message::Note(greeting));

    let outputs = board.seats().map(|_| memory_file()).collect::<Result<Vec<_>, _>>()?;
    // Each child takes its own copy.
    let mut inheritance = Some((inheritance, coverage));
    let mut start_worker = |seat: usize| {
        let outbox = door.outbox()?;
        irmut_process::fork(|| {
            let Some((inheritance, coverage)) = inheritance.take() else { return };
            process::send_output_to(&outputs[seat]);
            irmut_process::confine::mark_expendable();
            Worker::new(inheritance, seat, coverage, aim, outbox).run(&outputs[seat]);
        })
    };
    let mut workers = (0..outputs.len()).map(&mut start_worker).collect::<Result<Vec<_>, _>>()?;
    loop {
        let ended = process::wait_for_a_child()?;
        let Some(number) = workers.iter().position(|&worker| Some(worker) == ended) else { continue };
        let seat = board.seat(number);
        seat.add(Field::IdleDeaths, (seat.phase() == Phase::Idle).into());
        if seat.get(Field::IdleDeaths) > MAX_IDLE_DEATHS {
            return Ok(format!("the workers keep dying outside LLVM: {}", take_last_words(&outputs[number])));
        }
        workers[number] = start_worker(number)?;
    }
}
