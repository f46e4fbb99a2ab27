//! The confined process that runs the code. It only makes calls: the parent lists them, with their data, in a
//! mailbox of shared memory, and rings over a socket. `ir/runner.ll` is the other side.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use irmut_process::confine::{self, Attempt};
use irmut_process::memory_file;

use crate::Obstacle;
use crate::architecture::Architecture;
use crate::emulator::Emulator;
use crate::link::Image;

/// The mailbox starts with these words, and the calls follow.
#[derive(Clone, Copy)]
enum Header {
    OwnAddress,
    FindSymbol,
    CallCount,
    CurrentCall,
    Signal,
    FaultAddress,
    ForbiddenCall,
}

/// The length of the header and of each call, which has a callee, six arguments and a result.
const ROW_WORDS: usize = 8;
const ROW_BYTES: usize = 8 * ROW_WORDS;
const DATA_START: usize = 1 << 20;
const MAILBOX_BYTES: usize = 32 << 20;

/// Memory is mapped in pieces of this size.
const PIECE: u64 = 64 << 10;

/// The child's own limit is on processor time. This one, by the clock, is for an emulator that is stuck.
const PATIENCE: Duration = Duration::from_secs(60);

/// Calls to make, and their data.
pub(crate) struct Script {
    rows: Vec<[u64; ROW_WORDS]>,
    data: Vec<u8>,
    data_address: u64,
}

impl Script {
    /// Returns the call's number.
    pub fn call(&mut self, callee: u64, arguments: &[u64]) -> usize {
        let mut row = [callee, 0, 0, 0, 0, 0, 0, 0];
        row[1..=arguments.len()].copy_from_slice(arguments);
        self.rows.push(row);
        self.rows.len() - 1
    }

    /// Returns where the bytes lie in the data.
    pub fn add(&mut self, bytes: &[u8]) -> Range<usize> {
        let place = self.reserve(bytes.len());
        self.data[place.clone()].copy_from_slice(bytes);
        place
    }

    pub fn reserve(&mut self, size: usize) -> Range<usize> {
        let start = self.data.len().next_multiple_of(64);
        self.data.resize(start + size, 0);
        start..start + size
    }

    /// Where the child sees a part of the data.
    pub fn address(&self, place: &Range<usize>) -> u64 {
        self.data_address + place.start as u64
    }

    pub fn string(&mut self, text: &str) -> u64 {
        let place = self.add(&[text.as_bytes(), &[0]].concat());
        self.address(&place)
    }

    /// Whether it is time to send it. What is left of the mailbox has room for any one input.
    pub fn is_long(&self) -> bool {
        self.rows.len() * ROW_BYTES > DATA_START / 2 || self.data.len() > MAILBOX_BYTES / 2
    }
}

/// What a script left.
pub(crate) struct Answer {
    /// The results of the calls that returned.
    pub results: Vec<u64>,
    pub data: Vec<u8>,
    /// How the next call ended the child, if it did.
    pub death: Option<Death>,
}

#[derive(Clone, Copy)]
pub(crate) enum Death {
    Signal {
        number: i32,
        address: u64,
    },
    Forbidden(Attempt),
    /// The emulator died or hung, or someone killed the process.
    Unexplained,
}

pub(crate) struct Child {
    process: std::process::Child,
    architecture: &'static Architecture,
    /// A copy of the parent must not talk to its child, or wait for it.
    parent: u32,
    socket: UnixStream,
    mailbox: File,
    mailbox_address: u64,
    find_symbol: u64,
    /// Its own, and those that have been looked for.
    symbols: HashMap<String, Option<u64>>,
    mapped: HashSet<u64>,
    pub has_libraries: bool,
    /// The caller that is in place.
    pub caller: Vec<u8>,
}

impl Child {
    pub fn start(image: &Image, executable: &[u8], emulator: Option<&Emulator>) -> Result<Self, Obstacle> {
        let (mut program, mailbox, complaints) = (memory_file()?, memory_file()?, memory_file()?);
        program.write_all(executable)?;
        mailbox.set_len(MAILBOX_BYTES as u64)?;
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(PATIENCE))?;
        let path = format!("/proc/self/fd/{}", program.as_raw_fd());
        let words = emulator.into_iter().flat_map(Emulator::command).chain([path.into()]);
        let inherited = [program.as_raw_fd(), mailbox.as_raw_fd()];
        let mut command = confine::command(&Vec::from_iter(words), &inherited)?;
        // A confined parent can open `/dev/null` only to read, and the code's output is lost either way.
        command.stdin(OwnedFd::from(theirs)).stdout(File::open("/dev/null")?).stderr(complaints.try_clone()?);
        let process = command.spawn()?;
        // It holds the other end of the socket.
        drop(command);
        let mut child = Self {
            process,
            architecture: image.architecture,
            parent: std::process::id(),
            socket,
            mailbox,
            mailbox_address: 0,
            find_symbol: 0,
            symbols: image.symbols.iter().map(|(name, &address)| (name.clone(), Some(address))).collect(),
            mapped: HashSet::new(),
            has_libraries: false,
            caller: Vec::new(),
        };
        if !child.ring(&image.architecture.bytes(4, &[inherited[1] as u64, MAILBOX_BYTES as u64])) {
            let mut said = [0; 300];
            let length = complaints.read_at(&mut said, 0)?;
            let (_, end) = (child.process.kill(), child.process.wait()?);
            let said = said[..length].trim_ascii().escape_ascii();
            return Err(Obstacle::Child(format!("it did not start, and ended with {end} {said}")));
        }
        let header = child.rows(1)?[0];
        child.mailbox_address = header[Header::OwnAddress as usize];
        child.find_symbol = header[Header::FindSymbol as usize];
        Ok(child)
    }

    pub fn is_ours(&self) -> bool {
        self.parent == std::process::id()
    }

    /// Whether the child answered.
    fn ring(&mut self, message: &[u8]) -> bool {
        let socket = self.socket.as_raw_fd();
        // SAFETY: the pointer and the length are a live slice's. A plain write could raise `SIGPIPE`.
        let sent = unsafe { libc::send(socket, message.as_ptr().cast(), message.len(), libc::MSG_NOSIGNAL) };
        sent == message.len() as isize && self.socket.read_exact(&mut [0]).is_ok()
    }

    fn rows(&self, count: usize) -> io::Result<Vec<[u64; ROW_WORDS]>> {
        let mut bytes = vec![0; count * ROW_BYTES];
        self.mailbox.read_exact_at(&mut bytes, 0)?;
        let words: Vec<_> =
            bytes.as_chunks::<8>().0.iter().map(|word| self.architecture.number(word)).collect();
        Ok(words.as_chunks().0.to_vec())
    }

    pub fn script(&self) -> Script {
        Script { rows: Vec::new(), data: Vec::new(), data_address: self.mailbox_address + DATA_START as u64 }
    }

    /// After a death the child is of no more use.
    pub fn perform(&mut self, Script { rows, mut data, .. }: Script) -> Result<Answer, Obstacle> {
        if (rows.len() + 1) * ROW_BYTES > DATA_START || data.len() > MAILBOX_BYTES - DATA_START {
            return Err(Obstacle::Memory);
        }
        let mut header = [0; ROW_WORDS];
        header[Header::CallCount as usize] = rows.len() as u64;
        self.mailbox
            .write_all_at(&self.architecture.bytes(8, &[&header, rows.as_flattened()].concat()), 0)?;
        self.mailbox.write_all_at(&data, DATA_START as u64)?;
        let has_answered = self.ring(&[0]);
        let rows = self.rows(rows.len() + 1)?;
        self.mailbox.read_exact_at(&mut data, DATA_START as u64)?;
        let field = |field: Header| rows[0][field as usize];
        let returned = rows[1..].iter().take(field(Header::CurrentCall) as usize);
        let results: Vec<_> = returned.map(|row| row[ROW_WORDS - 1]).collect();
        let death = match field(Header::Signal) as i32 {
            0 if has_answered && results.len() + 1 == rows.len() => None,
            0 if self.last_signal() == Some(libc::SIGSYS) => Some(Death::Forbidden(Attempt(None))),
            libc::SIGSYS => Some(Death::Forbidden(Attempt(Some(field(Header::ForbiddenCall) as i64)))),
            0 => Some(Death::Unexplained),
            number => Some(Death::Signal { number, address: field(Header::FaultAddress) }),
        };
        Ok(Answer { results, data, death })
    }

    /// Ends the child, and names the signal that it died of. One that is already dying keeps its own.
    fn last_signal(&mut self) -> Option<i32> {
        self.process.kill().and_then(|()| self.process.wait()).ok()?.signal()
    }

    /// Makes one call that is not expected to fail.
    pub fn ask(&mut self, script: Script) -> Result<u64, Obstacle> {
        let answer = self.perform(script)?;
        let result = answer.results.last().copied().filter(|_| answer.death.is_none());
        result.ok_or_else(|| Obstacle::Child("it died in a call of the C library".to_owned()))
    }

    /// Whether the symbol is the child's own, or has been found before.
    pub fn defines(&self, name: &str) -> bool {
        self.symbols.get(name).is_some_and(Option::is_some)
    }

    /// Looks in the libraries that the child has loaded.
    pub fn find(&mut self, name: &str) -> Result<Option<u64>, Obstacle> {
        if let Some(&known) = self.symbols.get(name) {
            return Ok(known);
        }
        let mut script = self.script();
        let text = script.string(name);
        script.call(self.find_symbol, &[0, text]);
        let address = Some(self.ask(script)?).filter(|&address| address != 0);
        self.symbols.insert(name.to_owned(), address);
        Ok(address)
    }

    pub fn require(&mut self, name: &str) -> Result<u64, Obstacle> {
        self.find(name)?.ok_or_else(|| Obstacle::Library(name.to_owned()))
    }

    /// Makes sure that there is memory at these addresses. False if something else is there.
    pub fn map(&mut self, address: u64, size: usize) -> Result<bool, Obstacle> {
        const ANY_ACCESS: i32 = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
        const FRESH: i32 = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        for piece in address / PIECE..address.saturating_add(size as u64).div_ceil(PIECE) {
            if !self.mapped.contains(&piece) {
                let mut script = self.script();
                // The address is only a hint, so nothing that is in use gets replaced.
                let arguments = [piece * PIECE, PIECE, ANY_ACCESS as u64, FRESH as u64, u64::MAX, 0];
                script.call(self.require("mmap")?, &arguments);
                if self.ask(script)? != piece * PIECE {
                    return Ok(false);
                }
                self.mapped.insert(piece);
            }
        }
        Ok(true)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if self.is_ours() {
            self.last_signal();
        }
    }
}
