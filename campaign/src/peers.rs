//! Other campaigns, through a folder that all of them can reach, perhaps on a network file system.
//!
//! Each campaign writes numbered batches of inputs into a subfolder of its own. A batch appears whole and never changes,
//! so nobody needs a lock, and one who starts late or comes back reads them all from the first.

use std::collections::{HashMap, HashSet};
use std::fs::{self, DirBuilder};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, SyncSender, channel, sync_channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use irmut_findings::write_through_draft;

use crate::CampaignError;
use crate::message::Input;

/// What a batch starts with. The built-in LLVM's version follows, since an older one cannot read a newer one's bitcode.
const MAGIC: &str = "irmut inputs 1, LLVM ";
const SUBFOLDER_START: &str = "campaign-";

/// Exchanges are this far apart at first, and less frequent as a campaign grows old, which spares the file system.
const PAUSES: (Duration, Duration) = (Duration::from_millis(500), Duration::from_secs(30));

/// With this many inputs unread, the reading waits.
const BACKLOG: usize = 1024;

pub enum News {
    Input(Input),
    Note(String),
}

/// Dropping it writes the last batch. A thread does the work, so a slow file system holds up nothing else.
pub struct Peers {
    ends: Option<(Sender<Input>, Receiver<News>)>,
    thread: Option<JoinHandle<()>>,
}

impl Peers {
    /// A folder that this creates is the user's alone, since a corpus may hold private code.
    pub fn join(folder: &Path) -> Result<Self, CampaignError> {
        let own =
            folder.join(format!("{SUBFOLDER_START}{:016x}", RandomState::new().hash_one(std::process::id())));
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder)
            .map_err(CampaignError::file("create", folder))?;
        fs::create_dir(&own).map_err(CampaignError::file("create", &own))?;
        let ((offers, offered), (tell, news)) = (channel(), sync_channel(BACKLOG));
        let (batches_read, shared, unwritten) = Default::default();
        let exchange =
            Exchange { folder: folder.to_owned(), own, written: 0, batches_read, shared, unwritten, tell };
        let thread = thread::Builder::new().spawn(move || exchange.run(&offered))?;
        Ok(Self { ends: Some((offers, news)), thread: Some(thread) })
    }

    pub fn offer(&self, input: &Input) {
        self.ends.iter().for_each(|(offers, _)| _ = offers.send(input.clone()));
    }

    pub fn news(&self) -> Vec<News> {
        self.ends.iter().flat_map(|(_, news)| news.try_iter().take(BACKLOG)).collect()
    }
}

impl Drop for Peers {
    fn drop(&mut self) {
        self.ends = None;
        self.thread.take().into_iter().for_each(|thread| _ = thread.join());
    }
}

fn head() -> String {
    format!("{MAGIC}{}\n", irmut_ir::LLVM_MAJOR)
}

/// Each input is its label, its appeal and its length, as little-endian words, and then its bitcode.
fn encode(inputs: &[Input]) -> Vec<u8> {
    let mut bytes = head().into_bytes();
    for Input { label, appeal, bitcode, .. } in inputs {
        bytes.extend(
            [label.unwrap_or(0), appeal.to_bits(), bitcode.len() as u32]
                .into_iter()
                .flat_map(u32::to_le_bytes),
        );
        bytes.extend_from_slice(bitcode);
    }
    bytes
}

/// Takes the next input off a batch. `None` at the end, or where it is damaged.
fn decode(rest: &mut &[u8]) -> Option<Input> {
    let mut after = *rest;
    let mut word = || Some(u32::from_le_bytes(after.split_off(..4)?.try_into().ok()?));
    let (label, appeal, length) = (word()?, f32::from_bits(word()?), word()?);
    let bitcode = after.split_off(..length as usize).filter(|bitcode| irmut_ir::is_sealed(bitcode))?;
    *rest = after;
    Some(Input {
        appeal: if appeal.is_normal() { appeal.abs() } else { 1.0 },
        ..Input::new(Some(label), bitcode.into())
    })
}

struct Exchange {
    folder: PathBuf,
    own: PathBuf,
    written: u64,
    /// By the other campaigns' subfolders.
    batches_read: HashMap<PathBuf, u64>,
    /// The keys of the inputs that the folder has.
    shared: HashSet<u64>,
    unwritten: Vec<Input>,
    tell: SyncSender<News>,
}

impl Exchange {
    fn run(mut self, offered: &Receiver<Input>) {
        let (start, mut is_over) = (Instant::now(), false);
        while !is_over {
            let read = self.read();
            let due = Instant::now() + (start.elapsed() / 30).clamp(PAUSES.0, PAUSES.1);
            is_over = loop {
                match offered.recv_timeout(due.saturating_duration_since(Instant::now())) {
                    Ok(input) => self.unwritten.push(input),
                    Err(end) => break end == RecvTimeoutError::Disconnected,
                }
            };
            // What failed is tried again at the next exchange.
            if let Err(error) = self.write().and(read) {
                _ = self.tell.send(News::Note(format!(
                    "cannot share inputs through {} for now: {error}",
                    self.folder.display()
                )));
            }
        }
    }

    fn write(&mut self) -> io::Result<()> {
        self.unwritten.retain(|input| !self.shared.contains(&input.key()));
        if !self.unwritten.is_empty() {
            write_through_draft(
                &self.own,
                &self.own.join(self.written.to_string()),
                &encode(&self.unwritten),
                true,
            )?;
            self.shared.extend(self.unwritten.drain(..).map(|input| input.key()));
            self.written += 1;
        }
        Ok(())
    }

    fn read(&mut self) -> io::Result<()> {
        let is_peer = |entry: &fs::DirEntry| entry.file_name().to_string_lossy().starts_with(SUBFOLDER_START);
        let peers =
            Vec::from_iter(fs::read_dir(&self.folder)?.flatten().filter(is_peer).map(|entry| entry.path()));
        // One subfolder that cannot be read must not hide the others.
        let own = self.own.clone();
        Vec::from_iter(peers.iter().filter(|&peer| *peer != own).map(|peer| self.read_from(peer)))
            .into_iter()
            .collect()
    }

    fn read_from(&mut self, peer: &Path) -> io::Result<()> {
        loop {
            let count = self.batches_read.entry(peer.to_owned()).or_default();
            let batch = match fs::read(peer.join(count.to_string())) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
                batch => batch?,
            };
            *count += 1;
            let mut rest = batch.strip_prefix(head().as_bytes());
            while let Some(input) = rest.as_mut().and_then(decode) {
                if self.shared.insert(input.key()) && self.tell.send(News::Input(input)).is_err() {
                    return Ok(());
                }
            }
            if rest.is_none_or(|rest| !rest.is_empty()) {
                let note = format!(
                    "passed over inputs in {}, which are damaged or from another build of irmut",
                    peer.display()
                );
                _ = self.tell.send(News::Note(note));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_late_campaign_gets_each_whole_input_once_and_hears_of_damage() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("shared");
        let input = |label| Input::new(Some(label), irmut_ir::Module::parse("").unwrap().to_bitcode().into());
        for labels in [[1, 2], [2, 3]] {
            let peers = Peers::join(&folder).unwrap();
            labels.into_iter().for_each(|label| peers.offer(&input(label)));
        }
        let (damaged, batch) = (folder.join("campaign-0"), encode(&[input(4), input(5)]));
        fs::create_dir(&damaged).unwrap();
        fs::write(damaged.join("0"), &batch[..batch.len() - 9]).unwrap();
        let late = Peers::join(&folder).unwrap();
        let label = |news| if let News::Input(input) = news { input.label } else { None };
        let mut labels = Vec::from_iter(late.ends.as_ref().unwrap().1.iter().take(5).map(label));
        labels.sort();
        assert_eq!(labels, [None, Some(1), Some(2), Some(3), Some(4)]);
        assert_eq!(fs::metadata(&folder).unwrap().permissions().mode() & 0o077, 0);
    }
}
