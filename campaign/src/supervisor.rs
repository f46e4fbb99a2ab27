//! Starts the other processes, stores what they send, and ends them.

use std::collections::HashSet;
use std::io::{BufReader, PipeReader};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use irmut_findings::{Known, Store, Triaged};
use irmut_ir::child;
use irmut_mutation::{Mutator, Registry};

use crate::board::Board;
use crate::exchange::{Delivery, Hub};
use crate::folder::Folder;
use crate::message::Message;
use crate::nursery::WorkerSetup;
use crate::plan::{PipelineState, Stored, first_entries, read_stored};
use crate::process::Family;
use crate::seeds::Seeds;
use crate::signals::Signals;
use crate::tally::Tally;
use crate::triager::Triage;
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
    outcomes: Receiver<Triage>,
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
    let subject = campaign.subject();
    let strategies: Vec<_> = registry.entries().iter().map(|entry| entry.strategy.name()).collect();
    let (pipelines, mutator, known) =
        (PipelineState::all(campaign)?, Mutator::new(registry)?, Known::load_on(&subject, &campaign.known)?);
    let seeds = Seeds::load(&campaign.seeds, campaign.size_limit, &should_stop)?;
    seeds.notes().for_each(|note| tell(Event::Note(note)));
    if seeds.modules.is_empty() && !campaign.seeds.is_empty() && !should_stop() {
        return Err(CampaignError::NoSeeds);
    }
    let folder = Folder::open(&campaign.folder)?;
    let stored = read_stored(&folder, campaign.size_limit, &should_stop, tell)?;
    let mut store = Store::open(folder.root(), known)?;
    store.set_limits(campaign.timeout, campaign.memory_bytes);
    let tally = Tally::resume(folder.root(), &pipelines, strategies, stored.len())?;
    if should_stop() {
        return Ok(tally.earlier());
    }

    // Both forks come before the first thread.
    let jobs = campaign.jobs.get();
    let board = Board::new(jobs, mutator.counts().len())?;
    let (outcomes, to_supervisor) = std::io::pipe()?;
    let triager = Family::start(|| triager::run(store, &folder, &board, &subject, jobs, to_supervisor))?;
    let (mut hub, addresses) = Hub::new(jobs).map_err(CampaignError::engine)?;
    let settings = pipelines.iter().map(|state| state.harness.settings().clone()).collect();
    let seed = campaign.seed.wrapping_add(tally.summary.stats.execs << 32);
    let workers = Family::start(|| {
        let entries = first_entries(&pipelines, &seeds, &stored);
        nursery::run(WorkerSetup { campaign, board: &board, pipelines, entries, mutator, seed }, &addresses);
    })?;
    drop(seeds);

    stored.iter().filter_map(Stored::input).for_each(|input| hub.note_stored(input));
    let has_peers = join_peers(campaign, &mut hub, &should_stop, tell)?;
    let mut supervisor = Supervisor {
        folder: &folder,
        board: &board,
        pipelines: settings,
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

/// Returns whether there are any peers, or may be.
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

fn read_outcomes(pipe: PipeReader) -> Receiver<Triage> {
    let (sender, receiver) = channel();
    let mut pipe = BufReader::new(pipe);
    std::thread::spawn(move || {
        std::iter::from_fn(|| child::receive(&mut pipe)).try_for_each(|outcome| sender.send(outcome))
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
                .map(|(family, name)| family.leader_exited().then_some(name));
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
        while !self.signals.asks_to_stop() && Instant::now() < deadline && !triager.leader_exited() {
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
                Some(Message::Fault { complaint, parent }) => self.record_fault(complaint, parent)?,
                Some(Message::Note(note)) => (self.tell)(Event::Note(note.to_owned())),
                Some(Message::Failure(cause)) => return Err(CampaignError::Stopped(cause.to_owned())),
                None => {}
            }
        }
        Ok(())
    }

    fn take_outcome(&mut self, outcome: Triage) -> Result<(), CampaignError> {
        let summary = &mut self.tally.summary;
        let (triaged, bitcode) = outcome.map_err(CampaignError::Stopped)?;
        match triaged {
            Triaged::New(record) => {
                summary.findings = Store::records(self.folder.root())?;
                (self.tell)(Event::Finding(&record));
            }
            Triaged::Again(_) => {}
            Triaged::Known(_) => summary.known += 1,
            Triaged::Unconfirmed => summary.unconfirmed += 1,
            Triaged::Ours(complaint) => self.record_fault(&complaint, &bitcode)?,
        }
        Ok(())
    }

    fn record_fault(&mut self, complaint: &str, bitcode: &[u8]) -> Result<(), CampaignError> {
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
