//! How messages travel. Each sender has a socket of its own to the supervisor, so one that dies in the
//! middle of a message spoils no other's. The inputs for the workers go into a [`Journal`].

use std::fs::File;
use std::io::{self, BufReader, IoSlice, IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use irmut_coverage::Shared;
use irmut_process::child;
use irmut_process::memory_file;
use rustix::io::retry_on_intr;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags, recvmsg, sendmsg,
};

use crate::corpus::Provenance;
use crate::message::{Input, Message};

/// A child's end of the socket over which the supervisor is handed new sockets.
pub struct Door(UnixStream);

/// The supervisor's end of a [`Door`].
pub struct Inbox(UnixStream);

/// One process's socket to the supervisor.
pub struct Outbox(UnixStream);

pub fn door() -> io::Result<(Door, Inbox)> {
    UnixStream::pair().map(|(theirs, ours)| (Door(theirs), Inbox(ours)))
}

impl Door {
    pub fn outbox(&self) -> io::Result<Outbox> {
        let (ours, theirs) = UnixStream::pair()?;
        let (files, mut space) =
            ([theirs.as_fd()], [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))]);
        let mut extras = SendAncillaryBuffer::new(&mut space);
        extras.push(SendAncillaryMessage::ScmRights(&files));
        retry_on_intr(|| sendmsg(&self.0, &[IoSlice::new(&[0])], &mut extras, SendFlags::NOSIGNAL))?;
        Ok(Outbox(ours))
    }
}

impl Outbox {
    /// Ends the process if nobody listens, since all its further work would be lost.
    pub fn send(&self, message: &Message) {
        if let Err(error) = child::send(&self.0, message) {
            eprintln!("cannot reach the supervisor: {error}");
            irmut_process::leave(1);
        }
    }
}

impl Inbox {
    /// Starts threads, so it comes after the last fork. The channel closes once every sender is gone.
    pub fn listen(self) -> io::Result<Receiver<Message>> {
        let (sender, receiver) = channel();
        thread::Builder::new().spawn(move || {
            let failure = |error| Message::Failure(format!("cannot listen to a new process: {error}"));
            self.accept_all(&sender).or_else(|error| sender.send(failure(error)).map_err(drop))
        })?;
        Ok(receiver)
    }

    fn accept_all(&self, sender: &Sender<Message>) -> io::Result<()> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        loop {
            let (mut extras, flags) = (RecvAncillaryBuffer::new(&mut space), RecvFlags::CMSG_CLOEXEC);
            if retry_on_intr(|| recvmsg(&self.0, &mut [IoSliceMut::new(&mut [0])], &mut extras, flags))?.bytes
                == 0
            {
                return Ok(());
            }
            let socket = extras.drain().find_map(|extra| match extra {
                RecvAncillaryMessage::ScmRights(mut files) => files.next(),
                _ => None,
            });
            // The kernel drops a socket for which this process has no descriptor left.
            let socket = socket.ok_or(io::Error::from_raw_os_error(libc::EMFILE))?;
            let (mut socket, sender) = (BufReader::new(UnixStream::from(socket)), sender.clone());
            thread::Builder::new().spawn(move || {
                while child::receive(&mut socket).is_some_and(|message| sender.send(message).is_ok()) {}
            })?;
        }
    }
}

/// The inputs that have joined the corpus since the start, in a file in memory that only the supervisor
/// writes. Each worker reads from the first on, so all number the entries alike and none holds another up.
pub struct Journal {
    file: File,
    whole_inputs: Shared<AtomicU64>,
}

impl Journal {
    pub fn new() -> io::Result<Self> {
        Ok(Self { file: memory_file()?, whole_inputs: Shared::new(1)? })
    }

    pub fn append(&self, provenance: Provenance, input: &Input) -> io::Result<()> {
        child::send(&self.file, &(provenance, input))?;
        self.whole_inputs[0].fetch_add(1, Release);
        Ok(())
    }

    /// The iterator ends at the newest input, and goes on when it is asked again after another has come.
    pub fn reader(&self) -> impl Iterator<Item = (Provenance, Input)> {
        let (mut file, mut inputs_read) = (BufReader::new(ReadAt(&self.file, 0)), 0);
        std::iter::from_fn(move || {
            (inputs_read < self.whole_inputs[0].load(Acquire)).then(|| inputs_read += 1)?;
            child::receive(&mut file)
        })
    }
}

/// Forks share a file's position, so each reader keeps its own.
struct ReadAt<'a>(&'a File, u64);

impl Read for ReadAt<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(buffer, self.1).inspect(|&bytes| self.1 += bytes as u64)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_sender_that_dies_in_a_message_costs_only_that_message() {
        let (door, inbox) = door().unwrap();
        let (messages, note) = (inbox.listen().unwrap(), Message::Note("x".repeat(1 << 20)));
        let mut bytes = Vec::new();
        child::send(&mut bytes, &note).unwrap();
        for _ in 0..3 {
            let mut outbox = door.outbox().unwrap();
            outbox.send(&note);
            outbox.0.write_all(&bytes[..1000]).unwrap();
        }
        drop(door);
        let is_whole = |message| matches!(message, Message::Note(text) if text.len() == 1 << 20);
        assert_eq!(Vec::from_iter(messages.iter().map(is_whole)), [true; 3]);
    }

    #[test]
    fn each_reader_of_the_journal_gets_every_input_once() {
        let journal = Journal::new().unwrap();
        let mut early = journal.reader();
        for label in 0..3 {
            journal.append(Provenance::Found, &Input::new(Some(label), [7; 9000].into())).unwrap();
            assert_eq!(Vec::from_iter(early.by_ref().map(|(_, input)| input.label)), [Some(label)]);
        }
        assert_eq!(journal.reader().count(), 3);
    }
}
