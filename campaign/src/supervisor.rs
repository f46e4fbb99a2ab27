//! Starts the other processes, stores what they send, and ends them.

use std::collections::{BTreeSet, HashSet};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use irmut_findings::{CampaignStats, Known, LastCampaign, Novelty, Record, Store};
use irmut_mutation::{Exclusions, Mutator, Registry};
use irmut_run::{Job, Subject};

use crate::aim::Aim;
use crate::board::{Board, Field};
use crate::corpus::{Provenance, first_entries};
use crate::exchange::{self, Door, Inbox, Journal, Outbox};
use crate::folder::Folder;
use crate::lessons::Lessons;
use crate::loader::Loader;
use crate::message::{Input, Message};
use crate::peers::{News, Peers};
use crate::pipeline::Pipeline;
use crate::process::Family;
use crate::reached::Reached;
use crate::seeds::{read_drawn, read_seeds, read_stored, repertoire_of};
use crate::signals::Signals;
use crate::tally::Tally;
use crate::triager::Triager;
use crate::undertaking::undertaking;
use crate::worker::Inheritance;
use crate::{Campaign, CampaignError, Event, Guidance, Summary, nursery};

const TICK: Duration = Duration::from_millis(20);
const TICKS_PER_PROGRESS: u64 = 10;

/// The faults in irmut that are stored and shown; the rest are counted.
const MAX_FAULTS_SHOWN: usize = 5;

/// After the time is up, the pending alarms get this much more, and a twentieth of that time.
const GRACE: Duration = Duration::from_secs(5);

/// While the status depends on them, they get this many more of the limit on a hang: to confirm one, to reduce it,
/// to confirm what is left, and to try the baseline.
const TIMEOUTS_TO_FINISH: u32 = 4;

/// A process with its descendants, and what they send.
struct Child {
    name: &'static str,
    family: Family,
    messages: Receiver<Message>,
}

struct Supervisor<'a> {
    folder: &'a Folder,
    board: &'a Board,
    journal: &'a Journal,
    aim: Option<&'a Aim>,
    /// The LLVM under test, and the baseline.
    subjects: Vec<Subject>,
    /// The job and the label of each pipeline.
    pipelines: Vec<(Job, u32)>,
    peers: Option<Peers>,
    inputs_seen: HashSet<u64>,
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
    let (signals, started) = (Signals::watch()?, irmut_findings::now());
    let (should_stop, note) = (&|| signals.asks_to_stop(), &mut |note| tell(Event::Note(note)));
    let subject = campaign.subject();
    registry.exclude(&subject.lacks());
    let strategies: Vec<_> = registry.entries().iter().map(|entry| entry.strategy.name()).collect();
    let (mut pipelines, known) = (Pipeline::all(campaign, note)?, Known::load(&subject, &campaign.known)?);
    let limits = BTreeSet::from_iter(pipelines.iter_mut().flat_map(|it| it.harness.limits_on_running()));
    limits.into_iter().chain(known.notes().iter().cloned()).for_each(&mut *note);
    let start = Instant::now();
    let deadline = campaign.time.and_then(|time| start.checked_add(time / 2));
    let mut loader =
        Loader { subject: &subject, size_limit: campaign.size_limit, should_stop, deadline, tell: note };
    let (paths, patch) = (campaign.seed_paths(), campaign.patch.as_ref());
    let seeds = read_seeds(&paths, patch, &pipelines, &mut loader)?;
    let drawn = read_drawn(&pipelines, &loader)?;
    if seeds.is_empty() && !paths.is_empty() && !patch.is_some_and(|it| it.borrows_tests) && !should_stop() {
        return Err(CampaignError::NoSeeds);
    }
    let within = campaign.stays_within_seeds.then(|| repertoire_of(&seeds)).transpose()?;
    within.iter().for_each(|within| registry.exclude(&Exclusions::outside(within.clone())));
    let mutator = Mutator::new(registry)?;
    // Only the patch's own tests can stand in for its lines.
    let aimed_at = patch.filter(|patch| patch.code.is_some() || !patch.borrows_tests);
    let mut aim = aimed_at.map(|patch| Aim::new(patch, seeds.len() * pipelines.len())).transpose()?;
    let folder = Folder::open(&campaign.folder)?;
    let mut store = Store::open(folder.root(), known)?;
    (store.reducer.sandbox, store.seed) = (campaign.sandbox, Some(campaign.seed));
    store.patch = patch.and_then(|patch| Some(patch.code.as_ref()?.lines.clone())).unwrap_or_default();
    // A corpus that is read in part would be found, stored and counted a second time.
    loader.deadline = None;
    let stored = read_stored(&folder, &mut loader)?;
    let (earlier, damage) = CampaignStats::load_or_set_aside(folder.root())?;
    damage.into_iter().chain(store.repair(&subject)?).for_each(&mut *note);
    campaign.baseline.iter().try_for_each(|baseline| store.set_baseline(&subject, baseline))?;
    store.replay(&subject)?;
    let last = LastCampaign {
        set_aside: store.known_findings(&subject)?,
        ..undertaking(campaign, &mut pipelines, &seeds, started)
    };
    let mut tally = Tally::resume(folder.root(), earlier, start, &pipelines, strategies, stored.len(), last)?;
    if should_stop() {
        return Ok(tally.earlier());
    }

    // The workers and the triager both need the blocks.
    if campaign.guidance != Guidance::Passes {
        subject.find_blocks();
    }
    // Both forks come before the first thread.
    let dues = pipelines.iter().map(|pipeline| pipeline.due).collect();
    let (board, journal) =
        (&Board::new(campaign.jobs.get(), mutator.counts().len(), dues)?, &Journal::new()?);
    let reached = Reached::of(campaign, &pipelines);
    let keys = stored.iter().filter(|input| input.label.is_some()).map(Input::key);
    let is_known = reached.as_ref().is_some_and(|it| it.restore(folder.root(), keys, &board.ledger));
    is_known.then(|| tally.keep_blocks_by_pass());
    let (triager, from_triager) = start_child(|_, outbox| {
        let lessons = Lessons::new(folder.root());
        Triager { store, lessons, folder: &folder, board, pipelines: &pipelines, within, outbox }.run()
    })?;
    let labelled = pipelines.iter().map(|it| (it.harness.job().clone(), it.label)).collect();
    let seed = campaign.seed.wrapping_add(tally.summary.stats.execs << 32);
    let (workers, from_workers) = start_child(|door, outbox| {
        // With no time left no worker starts, and the triager only takes the alarms that were waiting.
        while campaign.time.is_some_and(|time| start.elapsed() >= time) {
            std::thread::park();
        }
        let entries = first_entries(
            &pipelines,
            &seeds,
            &drawn,
            &stored,
            if is_known { Provenance::Found } else { Provenance::Imported },
        );
        let inheritance = Inheritance { campaign, board, journal, pipelines, entries, mutator, seed };
        Err(CampaignError::Stopped(nursery::run(inheritance, aim.as_mut(), door, outbox)?))
    })?;
    drop((seeds, drawn));
    let triager = Child { name: "the triager", family: triager, messages: from_triager.listen()? };
    let name = "the process that starts the workers";
    let workers = Child { name, family: workers, messages: from_workers.listen()? };

    let mut supervisor = Supervisor {
        folder: &folder,
        board,
        journal,
        aim: aim.as_ref(),
        subjects: [subject.clone()].into_iter().chain(campaign.baseline.clone()).collect(),
        pipelines: labelled,
        peers: campaign.share.as_deref().map(Peers::join).transpose()?,
        inputs_seen: HashSet::new(),
        tally,
        complaints: HashSet::new(),
        notes_told: HashSet::new(),
        signals: &signals,
        tell,
        ticks: 0,
    };
    stored.into_iter().filter(|input| input.label.is_some()).for_each(|input| _ = supervisor.share(&input));
    let ended = supervisor.supervise(
        campaign.time,
        campaign.sandbox.timeout.saturating_mul(TIMEOUTS_TO_FINISH),
        workers,
        triager,
    );
    if let Some(reached) = reached.filter(|_| board.seats().all(|seat| seat.get(Field::IsExploring) == 1)) {
        reached.save(folder.root(), supervisor.inputs_seen.iter().copied(), &board.ledger);
    }
    if let Some(note) = Lessons::new(folder.root()).note_on_refusals() {
        (supervisor.tell)(Event::Note(note));
    }
    supervisor.tally.last().failure = ended.as_ref().err().map(ToString::to_string);
    supervisor.count_changed_lines();
    let saved = supervisor.tally.finish(&folder, board);
    let last = supervisor.tally.last().clone();
    supervisor.tally.summary.findings.iter_mut().for_each(|record| last.place(record));
    ended.and(saved).map(|()| supervisor.tally.summary)
}

/// The child tells the supervisor of an error that ends its work.
fn start_child(
    work: impl FnOnce(&Door, &Outbox) -> Result<(), CampaignError>,
) -> std::io::Result<(Family, Inbox)> {
    let (door, inbox) = exchange::door()?;
    let outbox = door.outbox()?;
    let work =
        || work(&door, &outbox).unwrap_or_else(|error| outbox.send(&Message::Failure(error.to_string())));
    Ok((Family::start(work)?, inbox))
}

impl Supervisor<'_> {
    fn supervise(
        &mut self,
        time: Option<Duration>,
        patience: Duration,
        workers: Child,
        triager: Child,
    ) -> Result<(), CampaignError> {
        while !self.signals.asks_to_stop() && time.is_none_or(|time| self.tally.elapsed() < time) {
            self.tick(&[&workers, &triager])?;
            if workers.family.leader_exited() || triager.family.leader_exited() {
                let lost = if triager.family.leader_exited() { triager } else { workers };
                let cause = self.subjects.iter().try_for_each(Subject::ensure_intact).err();
                let cause = cause.unwrap_or(format!("{} was killed, or ran out of memory", lost.name));
                // A process that gave up has sent a better cause.
                return self.end(lost).and(Err(CampaignError::Stopped(cause)));
            }
        }
        self.tally.stop_clock();
        self.end(workers)?;
        self.board.finish();
        let set_aside = self.tally.last().set_aside.clone();
        let counts = |record: &Record| {
            !record.is_gone && record.baseline != Some(Novelty::Old) && !set_aside.contains(&record.id)
        };
        let (began, grace) = (Instant::now(), GRACE + time.unwrap_or_default() / 20);
        let deadline = |summary: &Summary| {
            began + grace + if summary.findings.iter().any(counts) { Duration::ZERO } else { patience }
        };
        while !self.signals.asks_to_stop()
            && Instant::now() < deadline(&self.tally.summary)
            && !triager.family.leader_exited()
        {
            self.tick(&[&triager])?;
        }
        self.end(triager)
    }

    /// Kills a child, and takes all that it had sent.
    fn end(&mut self, Child { family, messages, .. }: Child) -> Result<(), CampaignError> {
        drop(family);
        // The sockets have closed, unless a plugin has left a process of its own with one.
        std::iter::from_fn(|| messages.recv_timeout(GRACE).ok()).try_for_each(|message| self.take(message))
    }

    fn tick(&mut self, children: &[&Child]) -> Result<(), CampaignError> {
        std::thread::sleep(TICK);
        self.subjects.iter().try_for_each(Subject::ensure_intact).map_err(CampaignError::Stopped)?;
        self.signals.suspend_if_asked(children.iter().map(|child| &child.family));
        // Messages that arrive meanwhile wait for the next tick, so that a flood cannot hold off Ctrl-C.
        let messages = Vec::from_iter(children.iter().flat_map(|child| child.messages.try_iter()));
        messages.into_iter().try_for_each(|message| self.take(message))?;
        for news in self.peers.as_ref().map(Peers::news).unwrap_or_default() {
            match news {
                News::Note(note) => self.take(Message::Note(note))?,
                News::Input(input) if self.keep(&input)? => {
                    self.tally.summary.imported += 1;
                    self.journal.append(Provenance::Imported, &input)?;
                }
                News::Input(..) => {}
            }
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
        self.tally.summary.stats.reach.changed_lines = self.aim.map(Aim::lines).unwrap_or_default();
    }

    /// Offers an input to the peers. False if it has been here before.
    fn share(&mut self, input: &Input) -> bool {
        let is_new = self.inputs_seen.insert(input.key());
        self.peers.iter().filter(|_| is_new).for_each(|peers| peers.offer(input));
        is_new
    }

    /// Stores and shares an input. False if it has been here before, or is damaged.
    fn keep(&mut self, input: &Input) -> Result<bool, CampaignError> {
        let label = input.label.filter(|_| irmut_ir::is_sealed(&input.bitcode) && self.share(input));
        let Some(label) = label else { return Ok(false) };
        self.folder.add_to_corpus(label, &input.bitcode)?;
        self.tally.summary.stats.corpus += 1;
        Ok(true)
    }

    fn take(&mut self, message: Message) -> Result<(), CampaignError> {
        let summary = &mut self.tally.summary;
        match message {
            Message::Kept(input) => {
                if self.keep(&input)? {
                    self.journal.append(Provenance::Found, &input)?;
                }
            }
            Message::Archived(input) => _ = self.keep(&input)?,
            Message::Alarm(alarm) => {
                summary.stats.alarms += 1;
                if let Some((job, label)) = self.pipelines.get(alarm.pipeline)
                    && self.folder.has_room_in(alarm.bucket)
                {
                    self.folder.add_pending(job, *label, alarm)?;
                }
            }
            Message::Counted(counted) => self.tally.add(counted),
            Message::Found(id) => {
                summary.findings = Store::records(self.folder.root())?;
                let new = summary.findings.iter().find(|record| record.id == id);
                self.aim.zip(new).inspect(|(aim, record)| aim.count_finding(&record.changed_lines));
                new.into_iter().for_each(|record| (self.tell)(Event::Finding(record)));
            }
            Message::Known => summary.known += 1,
            Message::Unconfirmed => summary.unconfirmed += 1,
            Message::Fault { complaint, bitcode } => self.record_fault(&complaint, &bitcode)?,
            Message::Note(note) if self.notes_told.insert(note.clone()) => (self.tell)(Event::Note(note)),
            Message::Note(_) => {}
            Message::Failure(cause) => return Err(CampaignError::Stopped(cause)),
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
