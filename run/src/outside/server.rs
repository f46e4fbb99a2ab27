//! A process of the helper's that runs modules for this one.
//!
//! It stands in for this process: it has what is left of our time and memory, and its death in a pass
//! becomes ours. So whatever survives a crash of the built-in LLVM survives this one's too.

use std::fs::File;
use std::io::{self, BufReader, Seek, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use irmut_coverage::Mailbox;
use irmut_ir::{Codegen, note_last_words};
use irmut_process::{confine, memory_file, trail};

use super::helper::{Helper, contents};
use super::wire::{Fields, Message};

/// The memory of a server whose client has no limit, so that a blow-up still ends.
const MOST_MEMORY: u64 = 16 << 30;

/// One module, and what to do with it.
#[derive(Clone, Copy, Default)]
pub(super) struct Request<'a> {
    /// `read`, `passes`, `assembly` or `object`.
    pub action: &'a str,
    /// Text or bitcode.
    pub input: &'a [u8],
    pub passes: &'a str,
    pub codegen: Option<&'a Codegen>,
    /// The input is known to be valid, and is not verified.
    pub is_trusted: bool,
    /// Asks for the module as it was read, as text.
    pub wants_as_read: bool,
    /// Runs that text, whose uses may be in another order, as they will be for whoever gets the reproducer.
    pub runs_as_read: bool,
    /// Lets the next run have the same context, in which it may rename a struct, and has the passes name no value.
    pub keeps_context: bool,
    pub wants_result: bool,
    pub wants_invalid_result: bool,
    /// Logs each pass as it starts.
    pub logs_passes: bool,
    /// Dies after the first pass that leaves invalid IR.
    pub verifies_each: bool,
    pub is_position_independent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Done,
    /// The input is no valid module to this LLVM.
    Unreadable,
    /// It does not have the pipeline or the target.
    Refused,
    /// The result fails the verifier.
    Invalid,
}

pub(super) struct Reply {
    pub status: Status,
    /// What LLVM said of any status but `Done`.
    pub message: String,
    pub as_read: String,
    /// Text, or code.
    pub result: Vec<u8>,
    pub time_in_passes: Duration,
    /// All of the server's processor time since its last reply.
    pub time: Duration,
}

/// What a server was doing. `helper.h` has the same order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    Idle,
    Reading,
    Running,
    Verifying,
    Printing,
}

/// How a server ended.
pub(super) struct End {
    /// `None` if it was stopped from outside, which says nothing about LLVM.
    pub status: Option<ExitStatus>,
    pub phase: Phase,
    /// The stacks, as lines for [`trail::replace_with`].
    pub stacks: String,
}

pub(super) struct Server {
    socket: BufReader<UnixStream>,
    log: File,
    trail: File,
    time_so_far: Duration,
    has_run: bool,
}

/// The time left on one of this process's timers, and its interval.
fn timer(which: libc::c_int) -> (u128, u128) {
    // SAFETY: all zeros is a valid `itimerval`, and the call only writes to it.
    let timer = unsafe {
        let mut timer: libc::itimerval = std::mem::zeroed();
        libc::getitimer(which, &mut timer);
        timer
    };
    let micros = |time: libc::timeval| time.tv_sec as u128 * 1_000_000 + time.tv_usec as u128;
    (micros(timer.it_value), micros(timer.it_interval))
}

impl Server {
    /// Starts one with LLVM's own options. What LLVM has against them is then in the [log](Self::take_log).
    pub fn start(helper: &Helper, is_confined: bool, options: &[String]) -> io::Result<Self> {
        let (log, trail) = (memory_file()?, memory_file()?);
        let socket = BufReader::new(helper.serve(&log, &trail)?);
        let mut server = Self { socket, log, trail, time_so_far: Duration::ZERO, has_run: false };
        let memory = irmut_process::memory_left().unwrap_or(MOST_MEMORY);
        let filter = if is_confined { confine::filter_bytes()? } else { Vec::new() };
        let set_up = Message::new().with("set-up").with_number(memory.into()).with(filter);
        let _ = server.exchange(options.iter().fold(set_up, Message::with));
        Ok(server)
    }

    fn exchange(&mut self, request: Message) -> io::Result<Fields> {
        // A dead server must not raise SIGPIPE in a host that does not ignore it.
        struct Quiet<'a>(&'a UnixStream);
        impl Write for Quiet<'_> {
            fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
                Ok(rustix::net::send(self.0, bytes, rustix::net::SendFlags::NOSIGNAL)?)
            }
            fn flush(&mut self) -> io::Result<()> {
                Ok(())
            }
        }
        request.send(Quiet(self.socket.get_ref()))?;
        Fields::receive(&mut self.socket)
    }

    /// Whether LLVM has the `attribute`, `intrinsic` or `target` of this name.
    pub fn has(&mut self, kind: &str, name: &str) -> io::Result<bool> {
        Ok(self.exchange(Message::new().with(kind).with(name))?.number() != 0)
    }

    pub fn run(&mut self, request: &Request<'_>, mailbox: Option<&mut Mailbox>) -> Result<Reply, End> {
        let letters = [
            (request.is_trusted, 't'),
            (request.wants_as_read, 'e'),
            (request.runs_as_read, 'a'),
            (request.keeps_context, 'k'),
            (request.wants_result, 'p'),
            (request.wants_invalid_result, 'i'),
            (request.logs_passes, 'l'),
            (request.verifies_each, 'v'),
            (request.is_position_independent, 'P'),
            (mailbox.as_ref().is_some_and(|mailbox| mailbox.wants_echo), 'b'),
            (mailbox.as_ref().is_some_and(|mailbox| mailbox.is_all_spent), 'c'),
        ];
        let (codegen, mut no_mailbox) = (request.codegen.cloned().unwrap_or_default(), Mailbox::default());
        let mailbox = mailbox.unwrap_or(&mut no_mailbox);
        let message = (Message::new().with("run").with(request.action).with(request.input))
            .with(request.passes)
            .with(codegen.cpu)
            .with(codegen.features)
            .with(letters.iter().filter_map(|&(is_set, letter)| is_set.then_some(letter)).collect::<String>())
            .with_number(codegen.level.into())
            .with_number(timer(libc::ITIMER_PROF).0)
            .with_number(timer(libc::ITIMER_VIRTUAL).1)
            .with_words(if std::mem::replace(&mut self.has_run, true) { &[] } else { &mailbox.spent })
            .with_words(&std::mem::take(&mut mailbox.to_set));
        let mut fields = self.exchange(message).map_err(|_| self.end())?;
        mailbox.strays.append(&mut fields.words());
        mailbox.reached.append(&mut fields.words());
        let status = match fields.bytes() {
            b"done" => Status::Done,
            b"refused" => Status::Refused,
            b"invalid" => Status::Invalid,
            _ => Status::Unreadable,
        };
        let (message, as_read, result) = (fields.text(), fields.text(), fields.bytes().to_vec());
        let [time_in_passes, total] = [(); 2].map(|()| Duration::from_nanos(fields.number()));
        let time = total.saturating_sub(std::mem::replace(&mut self.time_so_far, total));
        Ok(Reply { status, message: message.trim_end().to_owned(), as_read, result, time_in_passes, time })
    }

    fn end(&mut self) -> End {
        // The socket ends only after the trail is whole.
        let _ = io::copy(&mut self.socket, &mut io::sink());
        let trail = contents(&self.trail);
        let (stacks, ending) = trail.rsplit_once("\nended ").unwrap_or_default();
        let mut numbers = ending.split(' ').filter_map(|number| number.parse::<i32>().ok());
        let status = numbers.next().map(ExitStatus::from_raw);
        let phases = [Phase::Idle, Phase::Reading, Phase::Running, Phase::Verifying, Phase::Printing];
        End {
            status: status.filter(|status| !matches!(status.signal(), Some(libc::SIGKILL | libc::SIGXFSZ))),
            phase: numbers
                .next()
                .and_then(|phase| phases.get(phase as usize).copied())
                .unwrap_or(Phase::Idle),
            stacks: stacks.to_owned(),
        }
    }

    /// What it has printed since the last call.
    pub fn take_log(&mut self) -> String {
        // It writes through this very descriptor, so the position is the size.
        if self.log.stream_position().is_ok_and(|position| position == 0) {
            return String::new();
        }
        let log = contents(&self.log);
        let _ = self.log.set_len(0).and_then(|()| self.log.rewind());
        log
    }
}

impl End {
    /// Whether the server was stopped at a call that its confinement forbids.
    pub fn is_an_attempt(&self) -> bool {
        self.status.and_then(|status| status.signal()) == Some(libc::SIGSYS)
    }

    /// Ends this process as the server ended, with what LLVM said.
    pub fn share(&self, last_words: &str) -> ! {
        let _ = io::stderr().write_all(irmut_ir::printable(last_words).as_bytes());
        note_last_words(last_words);
        trail::replace_with(&self.stacks);
        let Some(signal) = self.status.and_then(|status| status.signal()) else {
            std::process::exit(self.status.and_then(|status| status.code()).unwrap_or(1));
        };
        // SAFETY: plain system calls on this process. Rust's own handler lets a raised fault pass.
        unsafe {
            libc::raise(signal);
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
        std::process::abort()
    }
}
