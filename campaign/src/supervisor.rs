//! Starts the other processes, stores what they send, and ends them.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, PipeReader};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use irmut_findings::{Known, Store};
use irmut_mutation::{Mutator, Registry};

use crate::board::Board;
use crate::exchange::{Delivery, Hub};
use crate::folder::Folder;
use crate::message::Message;
use crate::nursery::Outfit;
use crate::plan::{Lane, Stored, first_entries, read_stored};
use crate::process::Family;
use crate::seeds::Seeds;
use crate::signals::Signals;
use crate::tally::Tally;
use crate::triager::Outcome;
use crate::{Campaign, CampaignError, Event, Pipeline, Summary, nursery, triager};

const TICK: Duration = Duration::from_millis(20);
const TICKS_PER_PROGRESS: u64 = 10;

/// LLMP does not read from a peer while it writes to it, so two bursts at once would block both.
const OFFERS_PER_TICK: usize = 20;

/// Further alarms with a symptom are only counted while this many wait.
const MAX_PENDING_PER_SYMPTOM: usize = 16;

/// The faults in irmut that are stored and shown; the rest are counted.
const MAX_FAULTS_SHOWN: usize = 5;

/// After the time is up, the pending alarms get this much more, and a twentieth of that time.
const GRACE: Duration = Duration::from_secs(5);

struct Supervisor<'a> {
    folder: &'a Folder,
    board: &'a Board,
    pipelines: Vec<Pipeline>,
    hub: Hub,
    outcomes: Receiver<Outcome>,
    tally: Tally,
    complaints: HashSet<String>,
    signals: &'a Signals,
    tell: &'a mut dyn FnMut(Event<'_>),
    ticks: u64,
}

pub fn run(
    campaign: &Campaign,
    registry: Registry,
    tell: &mut dyn FnMut(Event<'_>),
) -> Result<Summary, CampaignError> {
    let signals = Signals::watch()?;
    let should_stop = || signals.asks_to_stop();
    let strategies: Vec<_> = registry.entries().iter().map(|entry| entry.strategy.name()).collect();
    let (lanes, mutator, known) =
        (Lane::all(campaign)?, Mutator::new(registry)?, Known::load(&campaign.known)?);
    let seeds = Seeds::load(&campaign.seeds, campaign.size_limit, &should_stop)?;
    seeds.notes().for_each(|note| tell(Event::Note(note)));
    if seeds.modules.is_empty() && !campaign.seeds.is_empty() && !should_stop() {
        return Err(CampaignError::NoSeeds);
    }
    let folder = Folder::open(&campaign.folder)?;
    let stored = read_stored(&folder, campaign.size_limit, &should_stop, tell)?;
    let mut store = Store::open(folder.root(), known)?;
    store.set_limits(campaign.timeout, campaign.memory_bytes);
    let tally = Tally::resume(folder.root(), &lanes, strategies, stored.len())?;
    if should_stop() {
        return Ok(tally.earlier());
    }

    // Both forks come before the first thread.
    let jobs = campaign.jobs.get();
    let board = Board::new(jobs, mutator.counts().len())?;
    let (outcomes, to_supervisor) = std::io::pipe()?;
    let triager = Family::start(|| triager::run(store, &folder, &board, jobs, to_supervisor))?;
    let (mut hub, addresses) = Hub::new(jobs).map_err(CampaignError::engine)?;
    let pipelines = lanes.iter().map(|lane| lane.harness.settings().clone()).collect();
    let seed = campaign.seed.wrapping_add(tally.summary.stats.execs << 32);
    let workers = Family::start(|| {
        let entries = first_entries(&lanes, &seeds, &stored);
        nursery::run(Outfit { campaign, board: &board, lanes, entries, mutator, seed }, &addresses);
    })?;
    drop(seeds);

    stored.iter().filter_map(Stored::input).for_each(|input| hub.note_stored(input));
    let has_peers = join_peers(campaign, &mut hub, &should_stop, tell)?;
    let mut supervisor = Supervisor {
        folder: &folder,
        board: &board,
        pipelines,
        hub,
        outcomes: read_outcomes(outcomes),
        tally,
        complaints: HashSet::new(),
        signals: &signals,
        tell,
        ticks: 0,
    };
    let offers = if has_peers { stored } else { Vec::new() };
    let ended = supervisor.supervise(campaign.time, workers, triager, &offers);
    let saved = supervisor.tally.finish(&folder, &board);
    ended.and(saved).map(|()| supervisor.tally.summary)
}

/// Whether there are any, or may be.
fn join_peers(
    campaign: &Campaign,
    hub: &mut Hub,
    should_stop: &dyn Fn() -> bool,
    tell: &mut dyn FnMut(Event<'_>),
) -> Result<bool, CampaignError> {
    let listener = campaign.listen.map(Hub::bind).transpose()?;
    for address in &campaign.connect {
        hub.connect(address, should_stop)?;
    }
    if let Some(listener) = listener {
        tell(Event::Note(format!("listening on {}", listener.local_addr()?)));
        hub.listen(listener).map_err(CampaignError::engine)?;
    }
    Ok(campaign.listen.is_some() || !campaign.connect.is_empty())
}

fn read_outcomes(pipe: PipeReader) -> Receiver<Outcome> {
    let (sender, receiver) = channel();
    let lines = BufReader::new(pipe).lines().map_while(Result::ok);
    std::thread::spawn(move || {
        lines.filter_map(|line| serde_json::from_str(&line).ok()).try_for_each(|outcome| sender.send(outcome))
    });
    receiver
}

impl Supervisor<'_> {
    fn supervise(
        &mut self,
        time: Option<Duration>,
        workers: Family,
        triager: Family,
        offers: &[Stored],
    ) -> Result<(), CampaignError> {
        let mut offers = offers.iter().filter_map(Stored::input);
        while !self.signals.asks_to_stop() && time.is_none_or(|time| self.tally.elapsed() < time) {
            let lost = [(&workers, "a job"), (&triager, "the triager")]
                .map(|(family, name)| family.has_lost_its_head().then_some(name));
            let offered =
                offers.by_ref().take(OFFERS_PER_TICK).try_for_each(|input| self.hub.offer_to_peers(input));
            offered.map_err(CampaignError::engine)?;
            // This brings the last words of a process that gave up.
            self.tick(&[&workers, &triager])?;
            if let Some(name) = lost.into_iter().flatten().next() {
                return Err(CampaignError::Stopped(format!("{name} was killed, or could not be started")));
            }
        }
        drop(workers);
        self.tally.stop_clock();
        self.take_deliveries()?;
        self.board.finish();
        let deadline = Instant::now() + GRACE + time.unwrap_or_default() / 20;
        while !self.signals.asks_to_stop() && Instant::now() < deadline && !triager.has_lost_its_head() {
            self.tick(&[&triager])?;
        }
        drop(triager);
        while let Ok(outcome) = self.outcomes.recv_timeout(TICK) {
            self.take_outcome(outcome)?;
        }
        Ok(())
    }

    fn tick(&mut self, families: &[&Family]) -> Result<(), CampaignError> {
        std::thread::sleep(TICK);
        self.signals.suspend_if_asked(families);
        self.take_deliveries()?;
        while let Ok(outcome) = self.outcomes.try_recv() {
            self.take_outcome(outcome)?;
        }
        self.ticks += 1;
        if self.ticks.is_multiple_of(TICKS_PER_PROGRESS) {
            self.tally.update(self.folder, self.board)?;
            (self.tell)(Event::Progress(&self.tally.summary));
        }
        Ok(())
    }

    fn take_deliveries(&mut self) -> Result<(), CampaignError> {
        for Delivery { bytes, is_from_peer } in self.hub.poll().map_err(CampaignError::engine)? {
            let summary = &mut self.tally.summary;
            match Message::decode(crate::message::TAG, &bytes) {
                Some(Message::Kept(input) | Message::Archived(input)) => {
                    self.folder.add_to_corpus(input.label, input.bitcode)?;
                    summary.stats.corpus += 1;
                    summary.imported += u64::from(is_from_peer);
                }
                Some(Message::Alarm { pipeline, symptom, oracle_seed, bitcode }) => {
                    summary.stats.alarms += 1;
                    let waiting =
                        self.folder.pending().iter().filter(|alarm| alarm.symptom == symptom).count();
                    if waiting < MAX_PENDING_PER_SYMPTOM {
                        let pipeline = &mut self.pipelines[pipeline];
                        pipeline.oracle.iter_mut().for_each(|oracle| oracle.seed = oracle_seed);
                        self.folder.add_pending(pipeline, symptom, bitcode)?;
                    }
                }
                Some(Message::Fault { complaint, parent }) => self.own_up(complaint, parent)?,
                Some(Message::Note(note)) => (self.tell)(Event::Note(note.to_owned())),
                Some(Message::Failure(cause)) => return Err(CampaignError::Stopped(cause.to_owned())),
                None => {}
            }
        }
        Ok(())
    }

    fn take_outcome(&mut self, outcome: Outcome) -> Result<(), CampaignError> {
        let summary = &mut self.tally.summary;
        match outcome {
            Outcome::New { id } => {
                summary.findings = Store::records(self.folder.root())?;
                let new = summary.findings.iter().find(|record| record.id == id);
                new.into_iter().for_each(|record| (self.tell)(Event::Finding(record)));
            }
            Outcome::Again => {}
            Outcome::Known => summary.known += 1,
            Outcome::Unconfirmed => summary.unconfirmed += 1,
            Outcome::Ours { complaint, bitcode } => self.own_up(&complaint, &bitcode)?,
            Outcome::Failure(cause) => return Err(CampaignError::Stopped(cause)),
        }
        Ok(())
    }

    fn own_up(&mut self, complaint: &str, bitcode: &[u8]) -> Result<(), CampaignError> {
        self.tally.summary.faults += 1;
        if self.complaints.len() < MAX_FAULTS_SHOWN && self.complaints.insert(complaint.to_owned()) {
            let path = self.folder.add_fault(bitcode)?;
            (self.tell)(Event::Note(format!(
                "a fault in irmut, not in LLVM: {}: {complaint}",
                path.display()
            )));
        }
        Ok(())
    }
}
