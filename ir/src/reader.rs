//! Reading input that nobody vouches for. Corrupt bitcode can crash or hang LLVM's reader, and deep
//! nesting overflows its parser's stack, so a child process reads each input first.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use irmut_process::child::{self, ByteBuf, Sender};
use irmut_process::{Ending, Limits, signal_name};

use crate::module::is_bitcode;
use crate::{Module, ReadError, Target, excerpt};

/// The size in bytes above which input is refused, unless a [`Reader`] is given another.
pub const DEFAULT_SIZE_LIMIT: usize = 64 << 20;

/// Brackets in brackets. LLVM's parser spends up to 2 KiB of stack on each, and a thread has 2 MiB.
const MAX_NESTING: usize = 512;

/// How many inputs a reader remembers before it starts afresh.
const MAX_REMEMBERED: usize = 1 << 20;
const MAX_REWRITTEN_BYTES: usize = 64 << 20;

/// Reads text or bitcode without ever crashing, and remembers what it has already tried in a child.
pub struct Reader {
    size_limit: usize,
    hasher: RandomState,
    safe: HashSet<u64>,
    /// Bitcode as the child wrote it again. Corrupt bitcode can pass once and crash the next time.
    rewritten: HashMap<u64, Arc<[u8]>>,
    rewritten_bytes: usize,
}

impl Default for Reader {
    fn default() -> Self {
        Self::with_size_limit(DEFAULT_SIZE_LIMIT)
    }
}

impl Reader {
    /// A reader that refuses input of more than `bytes`.
    pub fn with_size_limit(bytes: usize) -> Self {
        let (safe, rewritten) = Default::default();
        Self { size_limit: bytes, hasher: RandomState::new(), safe, rewritten, rewritten_bytes: 0 }
    }

    fn remember_text(&mut self, bytes: &[u8]) {
        if self.safe.len() >= MAX_REMEMBERED {
            self.safe.clear();
        }
        self.safe.insert(self.hasher.hash_one(bytes));
    }

    /// Reads and verifies a module; with a `target`, as [`Module::parse_for`] does.
    pub fn read(&mut self, bytes: &[u8], target: Option<&Target>) -> Result<Module, ReadError> {
        Module::parse_for(self.vet(bytes)?.as_deref().unwrap_or(bytes), target)
    }

    /// Checks that [`Module::parse`] can be given `bytes`, or else the equivalent bitcode that this returns.
    pub fn vet(&mut self, bytes: &[u8]) -> Result<Option<Arc<[u8]>>, ReadError> {
        if bytes.len() > self.size_limit {
            return Err(ReadError::new(format!(
                "the input is larger than the limit of {} bytes",
                self.size_limit
            )));
        }
        if bytes.is_empty() || crate::seal::is_sealed(bytes) {
            return Ok(None);
        }
        let key = self.hasher.hash_one(bytes);
        if self.safe.contains(&key) {
            return Ok(None);
        }
        if let Some(clean) = self.rewritten.get(&key) {
            return Ok(Some(clean.clone()));
        }
        let clean = read_in_child(bytes)?;
        if !is_bitcode(bytes) {
            self.remember_text(bytes);
            return Ok(None);
        }
        if self.rewritten_bytes > MAX_REWRITTEN_BYTES {
            self.rewritten.clear();
            self.rewritten_bytes = 0;
        }
        self.rewritten_bytes += clean.len();
        Ok(Some(self.rewritten.entry(key).or_insert(clean.into()).clone()))
    }
}

/// Refuses what LLVM's parser would misread or choke on.
fn check_text(text: &[u8]) -> Result<(), ReadError> {
    if text.starts_with(b"\xFF\xFE") || text.starts_with(b"\xFE\xFF") {
        return Err(ReadError::new("the text is UTF-16; LLVM reads UTF-8"));
    }
    let mut depth = 0usize;
    for (_, line, byte) in excerpt::code(text) {
        let refuse = |cause: String| Err(ReadError { line: Some(line), ..ReadError::new(cause) });
        match byte {
            // LLVM takes it for a space, so a file of zeros would pass for an empty module.
            0 => return refuse("a NUL byte: this is neither LLVM text nor bitcode".to_owned()),
            b'(' | b'[' | b'{' | b'<' if depth == MAX_NESTING => {
                return refuse(format!("nested too deeply: the limit is {MAX_NESTING} levels"));
            }
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' | b']' | b'}' | b'>' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

/// Does all that the caller may later do with the module: read it, write it, and read that back.
fn round_trip(bytes: &[u8], keep_use_order: bool) -> Result<(Module, Vec<u8>), ReadError> {
    let not_back = |error: ReadError| {
        ReadError::new(format!("LLVM cannot read back what it writes for this module: {}", error.cause))
    };
    crate::abort_on_fatal_error();
    if !is_bitcode(bytes) {
        check_text(bytes)?;
    }
    let module = Module::parse(bytes).map_err(|error| excerpt::explained(error, bytes))?;
    let clean = module.write_bitcode(keep_use_order);
    let again = Module::parse(&clean).map_err(not_back)?;
    if is_bitcode(bytes) {
        Module::parse(again.to_text()).map_err(not_back)?;
    }
    Ok((module, clean))
}

/// What a [`Reader`] does in its child, for a caller that is such a child itself. Also returns the module as bitcode.
pub fn read_in_this_process(bytes: &[u8]) -> Result<(Module, Vec<u8>), ReadError> {
    round_trip(bytes, false)
}

/// What reading an input of this size may take.
pub fn reading_limits(size: usize) -> Limits {
    let size = size as u64;
    Limits { time: Duration::from_secs(2 + (size >> 18)), memory_bytes: (1 << 30) + size * 256 }
}

fn read_in_child(bytes: &[u8]) -> Result<Vec<u8>, ReadError> {
    let work =
        |parent: &Sender<'_, _>| parent.send(&round_trip(bytes, true).map(|read| ByteBuf::from(read.1)));
    let mut report = child::run(reading_limits(bytes.len()), work)
        .map_err(|error| ReadError::new(format!("cannot read it: {error}")))?;
    if let Some(result) = report.messages.pop() {
        return result.map(ByteBuf::into_vec);
    }
    let fate = match report.ending {
        Ending::TimedOut => "hung on it".to_owned(),
        Ending::Signal(signal) => format!("crashed on it with {}", signal_name(signal)),
        Ending::Finished | Ending::Exited | Ending::Panicked => "gave up on it".to_owned(),
    };
    let guess = if is_bitcode(bytes) {
        "the bitcode is corrupt or invalid"
    } else {
        "the text is invalid or nested too deeply"
    };
    let said: String = report.stderr.lines().take(4).map(|line| format!("\n{line}")).collect();
    Err(ReadError::new(format!("{guess}: LLVM's reader {fate}{said}")))
}
