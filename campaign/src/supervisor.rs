//! Starts the other processes, stores what they send, and ends them.

use std::collections::{BTreeSet, HashSet};
use std::io::{BufReader, PipeReader};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use irmut_findings::{CampaignStats, Known, Store};
use irmut_mutation::{Mutator, Registry};
use irmut_process::child;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::aim::Aim;
use crate::board::Board;
use crate::exchange::Hub;
use crate::folder::Folder;
use crate::lessons::Lessons;
use crate::loader::Loader;
use crate::message::{Input, Message};
use crate::nursery::WorkerSetup;
use crate::peers::{LinkId, News, Peers};
use crate::plan::{PipelineState, Stored, first_entries, read_stored};
use crate::process::Family;
use crate::seeds::Seeds;
use crate::signals::Signals;
use crate::tally::Tally;
use crate::triager::Triage;
use crate::{Campaign, CampaignError, Event, Guidance, Pipeline, Summary, nursery, triager};

const TICK: Duration = Duration::from_millis(20);
const TICKS_PER_PROGRESS: u64 = 10;

/// Further alarms with a symptom are only counted while this many wait.
const MAX_PENDING_PER_SYMPTOM: usize = 16;

/// The faults in irmut that are stored and shown; the rest are counted.
const MAX_FAULTS_SHOWN: usize = 5;

/// After the time is up, the pending alarms get this much more, and a twentieth of that time.
const GRACE: Duration = Duration::from_secs(5);

struct Supervisor<'a> {
    folder: &'a Folder,
    board: &'a Board,
    aim: Option<&'a Aim>,
    pipelines: Vec<Pipeline>,
    hub: Hub,
    peers: Option<Peers>,
    /// An input passes once, which also ends its trip round a ring of campaigns.
    inputs_seen: HashSet<u64>,
    outcomes: Receiver<Triage>,
    tally: Tally,
    complaints: HashSet<String>,
    /// The triager may say the same of many alarms.
    notes_told: HashSet<String>,
    signals: &'a Signals,
    tell: &'a mut dyn FnMut(Event<'_>),
    ticks: u64,
}

pub fn run(
    campaign: &Campaign,
    mut registry: Registry,
    tell: &mut dyn FnMut(Event<'_>),
) -> Result<Summary, CampaignError> {
    let signals = Signals::watch()?;
    let should_stop = || signals.asks_to_stop();
    let subject = campaign.subject();
    registry.exclude(&subject.lacks());
    let strategies: Vec<_> = registry.entries().iter().map(|entry| entry.strategy.name()).collect();
    let (mut pipelines, mutator, known) =
        (PipelineState::all(campaign)?, Mutator::new(registry)?, Known::load_on(&subject, &campaign.known)?);
    let limits = pipelines.iter_mut().flat_map(|state| state.harness.limits_on_running());
    limits.collect::<BTreeSet<_>>().into_iter().for_each(|limit| tell(Event::Note(limit)));
    known.notes().iter().for_each(|note| tell(Event::Note(note.clone())));
    let start = Instant::now();
    let deadline = campaign.time.and_then(|time| start.checked_add(time / 2));
    let mut loader = Loader {
        subject: &subject,
        size_limit: campaign.size_limit,
        should_stop: &should_stop,
        deadline,
        tell,
    };
    let seeds = Seeds::load(&campaign.seeds, &mut loader)?;
    seeds.notes().for_each(|note| (loader.tell)(Event::Note(note)));
    if seeds.modules.is_empty() && !campaign.seeds.is_empty() && !should_stop() {
        return Err(CampaignError::NoSeeds);
    }
    let aim_at =
        |diff| Aim::new(diff, &subject, !seeds.modules.is_empty(), |note| (loader.tell)(Event::Note(note)));
    let mut aim = campaign.diff.as_ref().map(aim_at).transpose()?;
    let folder = Folder::open(&campaign.folder)?;
    let mut store = Store::open(folder.root(), known)?;
    store.set_limits(campaign.timeout, campaign.memory_bytes);
    store.set_seed(campaign.seed);
    // A corpus that is read in part would be found, stored and counted a second time.
    loader.deadline = None;
    let stored = read_stored(&folder, &mut loader)?;
    let (earlier, damage) = CampaignStats::load_or_set_aside(folder.root())?;
    damage.into_iter().chain(store.repair(&subject)?).for_each(|note| tell(Event::Note(note)));
    campaign.baseline.iter().try_for_each(|baseline| store.set_baseline(&subject, baseline))?;
    let tally = Tally::resume(folder.root(), earlier, start, &pipelines, strategies, stored.len())?;
    if should_stop() {
        return Ok(tally.earlier());
    }

    // The workers and the triager both need them.
    if campaign.guidance != Guidance::Passes {
        subject.find_blocks();
    }
    // Both forks come before the first thread.
    let jobs = campaign.jobs.get();
    let board = Board::new(jobs, mutator.counts().len(), pipelines.iter().map(|state| state.due).collect())?;
    let (outcomes, to_supervisor) = std::io::pipe()?;
    let settings: Vec<_> = pipelines.iter().map(|state| state.harness.settings().clone()).collect();
    let triager = Family::start(|| triager::run(store, &folder, &board, &settings, jobs, to_supervisor))?;
    let hub = Hub::new(&board).map_err(CampaignError::engine)?;
    let seed = campaign.seed.wrapping_add(tally.summary.stats.execs << 32);
    let workers = Family::start(|| {
        let entries = first_entries(&pipelines, &seeds, &stored);
        let setup = WorkerSetup { campaign, board: &board, pipelines, entries, mutator, seed };
        nursery::run(setup, aim.as_mut(), hub.broadcasts).unwrap_or_else(|error| eprintln!("irmut: {error}"));
    })?;
    drop(seeds);

    let peers = join_peers(campaign, &should_stop, tell)?;
    let mut supervisor = Supervisor {
        folder: &folder,
        board: &board,
        aim: aim.as_ref(),
        pipelines: settings,
        hub,
        peers,
        inputs_seen: HashSet::new(),
        outcomes: read_outcomes(outcomes)?,
        tally,
        complaints: HashSet::new(),
        notes_told: HashSet::new(),
        signals: &signals,
        tell,
        ticks: 0,
    };
    stored.iter().filter_map(Stored::input).for_each(|input| _ = supervisor.share(input, None));
    drop(stored);
    let ended = supervisor.supervise(campaign.time, workers, triager);
    Lessons::new(folder.root())
        .note_on_refusals()
        .into_iter()
        .for_each(|note| (supervisor.tell)(Event::Note(note)));
    supervisor.count_changed_lines();
    let saved = supervisor.tally.finish(&folder, &board);
    ended.and(saved).map(|()| supervisor.tally.summary)
}

/// `None` for a campaign that is on its own.
fn join_peers(
    campaign: &Campaign,
    should_stop: &dyn Fn() -> bool,
    tell: &mut dyn FnMut(Event<'_>),
) -> Result<Option<Peers>, CampaignError> {
    let peers = Peers::new();
    if let Some(port) = campaign.listen {
        let port = peers.listen(port).map_err(|cause| CampaignError::Listen { port, cause })?;
        tell(Event::Note(format!("listening on 127.0.0.1:{port}")));
    }
    campaign.connect.iter().try_for_each(|address| peers.connect(address, should_stop))?;
    Ok((campaign.listen.is_some() || !campaign.connect.is_empty()).then_some(peers))
}

fn read_outcomes(pipe: PipeReader) -> std::io::Result<Receiver<Triage>> {
    let (sender, receiver) = channel();
    let mut pipe = BufReader::new(pipe);
    std::thread::Builder::new().spawn(move || {
        std::iter::from_fn(|| child::receive(&mut pipe)).try_for_each(|outcome| sender.send(outcome))
    })?;
    Ok(receiver)
}

impl Supervisor<'_> {
    fn supervise(
        &mut self,
        time: Option<Duration>,
        workers: Family,
        triager: Family,
    ) -> Result<(), CampaignError> {
        while !self.signals.asks_to_stop() && time.is_none_or(|time| self.tally.elapsed() < time) {
            let lost = [(&workers, "the process that starts the workers"), (&triager, "the triager")]
                .map(|(family, name)| family.leader_exited().then_some(name));
            // This brings the last words of a process that gave up.
            self.tick(&[&workers, &triager])?;
            if let Some(name) = lost.into_iter().flatten().next() {
                return Err(CampaignError::Stopped(format!("{name} was killed, or ran out of memory")));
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
        self.hear_peers()?;
        while let Ok(outcome) = self.outcomes.try_recv() {
            self.take_outcome(outcome)?;
        }
        self.ticks += 1;
        if self.ticks.is_multiple_of(TICKS_PER_PROGRESS) {
            self.count_changed_lines();
            self.tally.update(self.folder, self.board)?;
            (self.tell)(Event::Progress(&self.tally.summary));
        }
        Ok(())
    }

    fn count_changed_lines(&mut self) {
        self.tally.summary.reach.changed_lines = self.aim.map(Aim::lines).unwrap_or_default();
    }

    /// Offers an input to the peers. False if it has been here before.
    fn share(&mut self, input: Input<'_>, came_by: Option<LinkId>) -> bool {
        let is_new = self.inputs_seen.insert(xxh3_64_with_seed(input.bitcode, input.label.into()));
        if let Some(peers) = self.peers.as_ref().filter(|_| is_new) {
            // The names of the user's files, and the numbers of blocks, are for this campaign alone.
            let input = Input { on_aim: None, goals: &[], origin: &[], ..input };
            peers.offer(&Message::Imported(input).encode(), came_by);
        }
        is_new
    }

    /// Stores and shares an input. False if it has been here before.
    fn keep(&mut self, input: Input<'_>, came_by: Option<LinkId>) -> Result<bool, CampaignError> {
        let is_new = irmut_ir::is_sealed(input.bitcode) && self.share(input, came_by);
        if is_new {
            self.folder.add_to_corpus(input.label, input.bitcode)?;
            self.tally.summary.stats.corpus += 1;
        }
        Ok(is_new)
    }

    fn hear_peers(&mut self) -> Result<(), CampaignError> {
        for news in self.peers.as_ref().map(Peers::news).unwrap_or_default() {
            match news {
                News::Note(note) => (self.tell)(Event::Note(note)),
                News::Input(bytes, link) => {
                    if let Some(message @ Message::Imported(input)) = Message::decode(&bytes)
                        && self.keep(input, Some(link))?
                    {
                        self.tally.summary.imported += 1;
                        self.hub.broadcast(&message).map_err(CampaignError::engine)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn take_deliveries(&mut self) -> Result<(), CampaignError> {
        for bytes in self.hub.poll().map_err(CampaignError::engine)? {
            let summary = &mut self.tally.summary;
            match Message::decode(&bytes) {
                Some(message @ Message::Kept(input)) => {
                    if self.keep(input, None)? {
                        self.hub.broadcast(&message).map_err(CampaignError::engine)?;
                    }
                }
                Some(Message::Archived(input)) => _ = self.keep(input, None)?,
                Some(Message::Alarm { pipeline, symptom, oracle_seed, origin, bitcode }) => {
                    summary.stats.alarms += 1;
                    let waiting =
                        self.folder.pending().iter().filter(|alarm| alarm.symptom == symptom).count();
                    if waiting < MAX_PENDING_PER_SYMPTOM {
                        let pipeline = &mut self.pipelines[pipeline];
                        pipeline.oracle.iter_mut().for_each(|oracle| oracle.seed = oracle_seed);
                        self.folder.add_pending(pipeline, symptom, origin, bitcode)?;
                    }
                }
                Some(Message::Fault { complaint, parent }) => self.record_fault(complaint, parent)?,
                Some(Message::Inconclusive { reason, cause, runs }) => {
                    *summary.inconclusive.entry(reason.to_owned()).or_default() += runs;
                    if let Some(cause) = cause {
                        *summary.not_carried.entry(cause.to_owned()).or_default() += runs;
                    }
                }
                Some(Message::Reached { pass, blocks }) => {
                    *summary.reach.blocks_by_pass.entry(pass.to_owned()).or_default() += blocks;
                }
                Some(Message::Note(note)) => (self.tell)(Event::Note(note.to_owned())),
                Some(Message::Failure(cause)) => return Err(CampaignError::Stopped(cause.to_owned())),
                Some(Message::Imported(_)) | None => {}
            }
        }
        Ok(())
    }

    fn take_outcome(&mut self, outcome: Triage) -> Result<(), CampaignError> {
        let summary = &mut self.tally.summary;
        match outcome {
            Triage::New { id } => {
                summary.findings = Store::records(self.folder.root())?;
                let new = summary.findings.iter().find(|record| record.id == id);
                new.into_iter().for_each(|record| (self.tell)(Event::Finding(record)));
            }
            Triage::Known => summary.known += 1,
            Triage::Unconfirmed => summary.unconfirmed += 1,
            Triage::Fault { complaint, bitcode } => self.record_fault(&complaint, &bitcode)?,
            Triage::Note(note) if self.notes_told.insert(note.clone()) => (self.tell)(Event::Note(note)),
            Triage::Note(_) => {}
            Triage::Failure(cause) => return Err(CampaignError::Stopped(cause)),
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
