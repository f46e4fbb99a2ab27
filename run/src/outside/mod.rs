//! An LLVM other than the built-in one, which runs in a helper process and is driven through its C API.

mod archives;
mod bridge;
mod cache;
mod engine;
mod helper;
mod library;
mod log;
mod runner;
mod sanitizer;
mod search;
mod server;
mod wire;

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::{fmt, io};

pub use cache::source_folder_of;
pub(crate) use engine::OutsideEngine;
use helper::Helper;
use irmut_coverage::Unavailable;
use irmut_ir::OptionError;
use library::Library;
pub(crate) use log::name_by_convention;
pub(crate) use search::{installed, of_rustc, with_major};
use server::{Request, Server, Status};

use crate::elf::Image;

/// Servers that wait for more work. Each set of options has its own, and all those of a tour must fit.
const MAX_IDLE_SERVERS: usize = 80;

/// LLVM counts through these once in a process, so a server with one serves one run.
const COUNTING_OPTIONS: [&str; 2] = ["-opt-bisect-limit", "-debug-counter"];

/// Major, minor and patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version(pub [u32; 3]);

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self([major, minor, patch]) = self;
        write!(out, "{major}.{minor}.{patch}")
    }
}

pub(crate) struct Outside {
    /// Tells it from the others in this process. It is never 0.
    pub id: u64,
    /// The file or folder by which it was found.
    pub path: PathBuf,
    pub code: Vec<Image>,
    library: Library,
    helper: Helper,
    /// A second helper, whose servers have breakpoints.
    armed: OnceLock<Helper>,
    option_names: OnceLock<HashSet<String>>,
}

impl fmt::Debug for Outside {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "LLVM {} at {}", self.version(), self.path.display())
    }
}

impl PartialEq for Outside {
    fn eq(&self, other: &Self) -> bool {
        (&self.library.files, &self.library.extensions) == (&other.library.files, &other.library.extensions)
    }
}

impl Eq for Outside {}

/// What a server was started with.
#[derive(Clone, PartialEq, Eq)]
struct ServerKey {
    llvm: u64,
    is_armed: bool,
    is_confined: bool,
    options: Vec<String>,
    /// A fork must not talk to its parent's servers.
    client: u32,
}

thread_local! {
    static IDLE: RefCell<Vec<(ServerKey, Server)>> = RefCell::default();
}

impl Outside {
    /// Loads the LLVM at a path. The error is the cause alone.
    pub fn open(path: PathBuf) -> io::Result<Self> {
        Self::load(Library::at(&path)?, path)
    }

    /// The same LLVM in another helper, with these plugins.
    pub fn with_plugins(&self, plugins: &[PathBuf]) -> io::Result<Self> {
        let mut library = self.library.clone();
        library.extensions = [&[self.runner()?], plugins].concat();
        Self::load(library, self.path.clone())
    }

    fn load(library: Library, path: PathBuf) -> io::Result<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        // A library that irmut linked may load after the next attempt, with a mended tree or linker.
        let discard = |_: &_| {
            library.files.iter().filter(|_| library.extensions.is_empty()).for_each(|it| cache::discard(it))
        };
        let helper = Helper::start(&library).inspect_err(discard)?;
        let code =
            helper.files.iter().map(|(file, base)| Image::open(file, *base)).collect::<Result<_, _>>()?;
        let (id, armed, option_names) = (NEXT_ID.fetch_add(1, Relaxed), OnceLock::new(), OnceLock::new());
        Ok(Self { id, path: std::path::absolute(path)?, code, library, helper, armed, option_names })
    }

    pub fn version(&self) -> Version {
        self.helper.version
    }

    pub fn has_assertions(&self) -> bool {
        self.library.has_assertions
    }

    pub fn has_lost_a_helper(&self) -> bool {
        self.helper.is_gone() || self.armed.get().is_some_and(Helper::is_gone)
    }

    /// The folder of the sources, if it was built in a tree of CMake's.
    pub fn source_folder(&self) -> Option<PathBuf> {
        self.library.trees(self.version().0[0]).iter().find_map(|tree| source_folder_of(tree))
    }

    /// The file of one of its tools, if it came with them.
    pub fn tool(&self, name: &str) -> Option<PathBuf> {
        self.library
            .trees(self.version().0[0])
            .iter()
            .map(|tree| tree.join("bin").join(name))
            .find(|tool| tool.is_file())
    }

    /// Sets a breakpoint on each of its blocks in a second helper, once for this process and its later forks.
    /// Returns how many there are.
    pub fn arm(&self) -> Result<usize, Unavailable> {
        let blocks = self.helper.files.iter().map(|(file, _)| irmut_coverage::blocks_in(file));
        let blocks = blocks.collect::<Result<Vec<_>, _>>()?;
        if self.armed.get().is_none() {
            let helper =
                Helper::start(&self.library).map_err(|error| Unavailable::Unreadable(error.to_string()))?;
            helper.arm(&blocks).map_err(Unavailable::Refused)?;
            let _ = self.armed.set(helper);
        }
        Ok(blocks.iter().map(|offsets| offsets.len()).sum())
    }

    fn key(&self, is_armed: bool, is_confined: bool, options: &[String]) -> ServerKey {
        ServerKey {
            llvm: self.id,
            is_armed,
            is_confined,
            options: options.to_vec(),
            client: std::process::id(),
        }
    }

    /// A server of one's own, to be [given back](Self::give_back) if it is still fit.
    fn take_server(&self, key: &ServerKey) -> io::Result<Server> {
        let idle = IDLE.with_borrow_mut(|idle| {
            idle.retain(|(other, _)| other.client == key.client);
            idle.iter().position(|(other, _)| other == key).map(|index| idle.remove(index).1)
        });
        let helper = self.armed.get().filter(|_| key.is_armed).unwrap_or(&self.helper);
        idle.map_or_else(|| Server::start(helper, key.is_confined, &key.options), Ok)
    }

    fn give_back(&self, key: ServerKey, server: Server) {
        if !key.options.iter().any(|option| COUNTING_OPTIONS.iter().any(|name| option.contains(name))) {
            IDLE.with_borrow_mut(|idle| {
                idle.drain(..(idle.len() + 1).saturating_sub(MAX_IDLE_SERVERS));
                idle.push((key, server));
            });
        }
    }

    /// Whether it has the `attribute`, `intrinsic` or `target` of this name.
    pub fn has(&self, kind: &str, name: &str) -> io::Result<bool> {
        let key = self.key(false, false, &[]);
        let mut server = self.take_server(&key)?;
        server.has(kind, name).inspect(|_| self.give_back(key, server))
    }

    /// Text or bitcode as this LLVM prints it, or why it does not read it.
    pub fn read(&self, input: &[u8]) -> io::Result<Result<String, String>> {
        let key = self.key(false, false, &[]);
        let mut server = self.take_server(&key)?;
        let reply = match server
            .run(&Request { action: "read", input, wants_as_read: true, ..Request::default() }, None)
        {
            Ok(reply) => reply,
            Err(end) if end.status.is_some() => return Ok(Err("its reader crashes".to_owned())),
            Err(_) => return Err(io::Error::other("irmut's helper was killed")),
        };
        server.take_log();
        self.give_back(key, server);
        Ok(if reply.status == Status::Done { Ok(reply.as_read) } else { Err(reply.message) })
    }

    /// Whether its help lists the option of this name, with or without dashes.
    pub fn lists_option(&self, name: &str) -> io::Result<bool> {
        if self.option_names.get().is_none() {
            let help = Server::start(&self.helper, false, &["-help-list-hidden".to_owned()])?.take_log();
            let lines =
                help.lines().filter_map(|line| line.strip_prefix("  -").or(line.strip_prefix("      -")));
            let names = lines.filter_map(|line| line.trim_start_matches('-').split([' ', '=', '[']).next());
            let _ = self.option_names.set(names.map(str::to_owned).collect());
        }
        Ok(self.option_names.wait().contains(name.trim_start_matches('-')))
    }

    /// Through the C API, LLVM passes over an option that it does not have, and only prints about a bad value.
    pub fn check_option(&self, option: &str, is_confined: bool) -> io::Result<Result<(), OptionError>> {
        let name = option.split('=').next().unwrap_or_default();
        let is_taken = |option: String| -> io::Result<bool> {
            let mut server = Server::start(&self.helper, is_confined, &[option])?;
            Ok(server.take_log().is_empty() && server.has("target", "").is_ok())
        };
        // No help lists the options that are only for LLVM's tests, but those too object to a bad value.
        if !self.lists_option(name)? && is_taken(format!("{name}=?"))? {
            return Ok(Err(OptionError::Unknown(name.to_owned())));
        }
        Ok(if is_taken(option.to_owned())? { Ok(()) } else { Err(OptionError::BadValue(option.to_owned())) })
    }
}
