//! Starting the helper, the process that has loaded the subject and forks its servers.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, IoSlice, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use irmut_process::memory_file;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::{
    AddressFamily, SendAncillaryBuffer, SendAncillaryMessage, SendFlags, SocketFlags, SocketType,
};

use super::library::Library;
use super::wire::{Fields, Message};
use super::{Version, sanitizer};

const PROGRAM: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/helper"));

/// A running helper. Forks of this process can use it too, and it ends with the last of them.
pub(super) struct Helper {
    control: OwnedFd,
    process: Child,
    /// The process that started it, and alone can wait for it.
    parent: u32,
    pub version: Version,
    /// The plugins and then LLVM's files, each with the address at which the helper has it.
    pub files: Vec<(PathBuf, usize)>,
}

/// All that a file holds, as text.
pub(super) fn contents(file: &File) -> String {
    String::from_utf8_lossy(&irmut_process::contents(file, u64::MAX).unwrap_or_default()).into_owned()
}

impl Helper {
    /// The error says why the library does not load.
    pub fn start(library: &Library) -> io::Result<Self> {
        let (mut program, complaints) = (memory_file()?, memory_file()?);
        program.write_all(PROGRAM)?;
        let (control, theirs) =
            rustix::net::socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?;
        let mut command = Command::new(format!("/proc/self/fd/{}", program.as_raw_fd()));
        let code = [&library.files[..], &library.extensions].concat();
        sanitizer::runtime_for(&code, library.tree.as_deref())?
            .inspect(|it| sanitizer::preload(&mut command, it));
        let mut process = command
            .arg0("irmut-helper")
            .arg(library.targets.join(" "))
            .args(&library.files)
            .args(library.extensions.first().map(|_| "--"))
            .args(&library.extensions)
            .stdin(theirs)
            .stdout(Stdio::piped())
            .stderr(complaints.try_clone()?)
            .spawn()
            .map_err(|error| io::Error::other(format!("irmut's helper does not start: {error}")))?;
        let Some(mut greeting) = process.stdout.take().and_then(|pipe| Fields::receive(pipe).ok()) else {
            let (status, said) = (process.wait()?, contents(&complaints));
            let said = if status.code().is_none() {
                format!("it died of {status} while loading\n{said}")
            } else {
                said
            };
            return Err(io::Error::other(said.trim()));
        };
        let (version, mut files) = (Version([(); 3].map(|()| greeting.number() as u32)), Vec::new());
        while !greeting.is_empty() {
            files.push((PathBuf::from(OsStr::from_bytes(greeting.bytes())), greeting.number() as usize));
        }
        let is_llvms =
            |path: &PathBuf| path.file_name().is_some_and(|name| name.as_bytes().starts_with(b"libLLVM"));
        let is_plugin = |path: &PathBuf| library.extensions.iter().skip(1).any(|plugin| plugin == path);
        files.retain(|(path, _)| is_llvms(path) || library.files.contains(path) || is_plugin(path));
        files.sort_by_key(|(path, _)| (!is_plugin(path), path.clone()));
        Ok(Self { control, process, parent: std::process::id(), version, files })
    }

    /// Whether it has ended, which any fork of its parent can tell.
    pub fn is_gone(&self) -> bool {
        let mut control = [PollFd::new(&self.control, PollFlags::empty())];
        poll(&mut control, Some(&Timespec::default())).is_ok_and(|hung_up| hung_up > 0)
    }

    fn open(&self, letter: u8, log: &File, trail: &File) -> io::Result<UnixStream> {
        let (ours, theirs) = UnixStream::pair()?;
        let files = [theirs.as_fd(), log.as_fd(), trail.as_fd()];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
        let mut extras = SendAncillaryBuffer::new(&mut space);
        extras.push(SendAncillaryMessage::ScmRights(&files));
        let letter = [letter];
        rustix::io::retry_on_intr(|| {
            rustix::net::sendmsg(&self.control, &[IoSlice::new(&letter)], &mut extras, SendFlags::NOSIGNAL)
        })?;
        Ok(ours)
    }

    /// Has it fork a server, which prints to `log`, and leaves its stacks and its end in `trail`.
    pub fn serve(&self, log: &File, trail: &File) -> io::Result<UnixStream> {
        self.open(b'S', log, trail)
    }

    /// Has it set a breakpoint at these offsets of each of its [files](Self::files), for all later servers.
    pub fn arm(&self, blocks: &[std::sync::Arc<[u32]>]) -> io::Result<()> {
        let files = self.files.iter().zip(blocks).filter(|(_, offsets)| !offsets.is_empty());
        let request = files
            .fold(Message::new().with_number(blocks.len() as u128), |request, (file, offsets)| {
                request.with_number(file.1 as u128).with_words(offsets)
            });
        let unused = memory_file()?;
        let socket = self.open(b'A', &unused, &unused)?;
        request.send(&socket)?;
        let refusal = Fields::receive(&socket)?.text();
        if refusal.is_empty() { Ok(()) } else { Err(io::Error::other(refusal)) }
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        if self.parent == std::process::id() {
            let _ = self.process.kill().and_then(|()| self.process.wait());
        }
    }
}
