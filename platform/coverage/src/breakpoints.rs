//! One-shot breakpoints: an `int3` on each block, which the trap handler takes away again. A block
//! costs one trap, and from then on runs at full speed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ffi::{c_int, c_void};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Arc, OnceLock};

use crate::ledger::Mark;
use crate::library::unreadable;
use crate::{Ledger, Library, Mailbox, Unavailable};

const INT3: u8 = 0xCC;
const PAGE_BYTES: usize = 4096;

/// The runs that a block waits for its breakpoint after each trip outside the passes.
const WAITS: [u64; 3] = [256, 32_768, 262_144];

/// No run reaches this many blocks.
const MAX_TRIPS: usize = 1 << 19;

/// The blocks of one library.
struct Code {
    base: usize,
    /// The number of its first block.
    first: usize,
    /// From the base, ascending.
    offsets: Arc<[u32]>,
    /// For each page, how many blocks lie before it. A search through all offsets would miss the cache at each step.
    page_starts: Vec<u32>,
    original_bytes: Vec<u8>,
}

/// What the handler needs. It is never freed: LLVM's static destructors still trap at exit.
struct Traps {
    libraries: Vec<Code>,
    /// The blocks that trapped since the last drain.
    log: Vec<AtomicU32>,
    logged: AtomicUsize,
    previous_handler: libc::sigaction,
}

static TRAPS: OnceLock<Traps> = OnceLock::new();

/// Hears of each trip at once.
static ECHO: OnceLock<fn(u32)> = OnceLock::new();

impl Code {
    /// Makes a library's code writable, and notes the bytes that breakpoints will replace.
    fn open(library: &Library, first: usize) -> Result<Self, Unavailable> {
        let (base, offsets) = (library.base, crate::blocks::of(library)?);
        let last = offsets.last().ok_or_else(|| unreadable("its unwind tables list no function"))?;
        let mut page_starts = Vec::with_capacity(*last as usize / PAGE_BYTES + 2);
        for (block, offset) in (0..).zip(offsets.iter().chain([&(last + PAGE_BYTES as u32)])) {
            page_starts.resize(page_starts.len().max(*offset as usize / PAGE_BYTES + 1), block);
        }
        let mut code = Self { base, first, offsets, page_starts, original_bytes: Vec::new() };
        let (start, size) = code.pages();
        // SAFETY: the range is the library's code, which stays readable and executable.
        if unsafe { libc::mprotect(start, size, libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC) } != 0 {
            return Err(Unavailable::Refused(std::io::Error::last_os_error()));
        }
        // SAFETY: this only copies each page now, which is far quicker than in a fault of its own.
        unsafe { libc::madvise(start, size, libc::MADV_POPULATE_WRITE) };
        // SAFETY: each offset is inside that range.
        code.original_bytes =
            code.offsets.iter().map(|&at| unsafe { *((base + at as usize) as *const u8) }).collect();
        Ok(code)
    }

    fn pages(&self) -> (*mut c_void, usize) {
        let start = self.offsets[0] as usize & !(PAGE_BYTES - 1);
        ((self.base + start) as _, self.offsets[self.offsets.len() - 1] as usize + 1 - start)
    }

    fn block_at(&self, address: usize) -> Option<usize> {
        let offset = u32::try_from(address.checked_sub(self.base)?).ok()?;
        let &[start, end] = self.page_starts.get(offset as usize / PAGE_BYTES..)?.first_chunk()?;
        Some(
            self.first
                + start as usize
                + self.offsets[start as usize..end as usize].binary_search(&offset).ok()?,
        )
    }

    /// `index` counts from its first block.
    fn write(&self, index: usize, is_armed: bool) {
        let byte = if is_armed { INT3 } else { self.original_bytes[index] };
        // SAFETY: `open` made the code writable, and the byte is an instruction's first or an `int3`.
        unsafe { ((self.base + self.offsets[index] as usize) as *mut u8).write_volatile(byte) }
    }
}

impl Traps {
    fn block_at(&self, address: usize) -> Option<usize> {
        self.libraries.iter().find_map(|code| code.block_at(address))
    }

    fn write(&self, block: usize, is_armed: bool) {
        let holds_it = |code: &&Code| (code.first..code.first + code.offsets.len()).contains(&block);
        self.libraries.iter().find(holds_it).inspect(|code| code.write(block - code.first, is_armed));
    }

    fn write_all(&self, is_armed: bool) {
        for code in &self.libraries {
            (0..code.offsets.len()).for_each(|index| code.write(index, is_armed));
        }
    }

    fn drain(&self) -> impl Iterator<Item = u32> {
        self.log.iter().take(self.logged.swap(0, Relaxed)).map(|block| block.load(Relaxed))
    }
}

extern "C" fn on_trap(signal: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    let Some(traps) = TRAPS.get() else { return };
    #[cfg(target_arch = "x86_64")]
    // SAFETY: with SA_SIGINFO the kernel passes the interrupted context.
    let ip = unsafe { &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs[libc::REG_RIP as usize] };
    // Another processor has no blocks, so no trap is ours.
    #[cfg(not(target_arch = "x86_64"))]
    let (ip, _) = (&mut 0i64, context);
    let Some(block) = traps.block_at((*ip as usize).wrapping_sub(1)) else {
        // Not ours: it goes to whoever had the signal before, once this handler returns.
        // SAFETY: both calls are async-signal-safe, and the action came from `sigaction`.
        unsafe {
            libc::sigaction(signal, &traps.previous_handler, std::ptr::null_mut());
            libc::raise(signal);
        }
        return;
    };
    traps.write(block, false);
    *ip -= 1;
    ECHO.get().inspect(|echo| echo(block as u32));
    if let Some(slot) = traps.log.get(traps.logged.fetch_add(1, Relaxed)) {
        slot.store(block as u32, Relaxed);
    }
}

/// Where the breakpoints are.
enum Process {
    This(&'static Traps),
    Another(Mailbox),
}

impl Process {
    fn set(&mut self, block: u32) {
        match self {
            Self::This(traps) => traps.write(block as usize, true),
            Self::Another(mailbox) => mailbox.to_set.push(block),
        }
    }

    fn clear(&mut self, block: u32) {
        match self {
            Self::This(traps) => traps.write(block as usize, false),
            Self::Another(mailbox) => mailbox.spent.push(block),
        }
    }
}

/// Sorts traps into those of the passes and the rest.
///
/// The mutator, reader and verifier run LLVM's code too. A block that they trip gets its
/// breakpoint back just before a later run, so that the passes can still be credited with it. The
/// wait grows each time, because the reader trips thousands of blocks on every input.
pub struct Breakpoints {
    process: Process,
    runs: u64,
    stray_trips: Vec<u8>,
    /// The blocks that were tripped outside the passes just before this run.
    strays: Vec<u32>,
    /// The run before which to set each breakpoint again.
    waiting: BinaryHeap<Reverse<(u64, u32)>>,
}

fn is_traced() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().filter_map(|line| line.strip_prefix("TracerPid:")).any(|tracer| tracer.trim() != "0")
}

impl Breakpoints {
    pub fn arm(watched: &[Library]) -> Result<Self, Unavailable> {
        if watched.iter().any(|library| library.is_ourselves) {
            return Err(Unavailable::StaticallyLinked);
        }
        if is_traced() {
            return Err(Unavailable::Traced);
        }
        let (mut libraries, mut count) = (Vec::new(), 0);
        for library in watched {
            let code = Code::open(library, count)?;
            count += code.offsets.len();
            libraries.push(code);
        }
        let log = (0..count.min(MAX_TRIPS)).map(|_| AtomicU32::new(0)).collect();
        let traps =
            Traps { libraries, log, logged: AtomicUsize::new(0), previous_handler: set_handler(None) };
        TRAPS.set(traps).map_err(|_| Unavailable::AlreadyArmed)?;
        let traps = TRAPS.wait();
        set_handler(Some(on_trap as *const () as usize));
        traps.write_all(true);
        Ok(Self::new(Process::This(traps), count))
    }

    pub fn of_another_process(count: usize) -> Result<Self, Unavailable> {
        match count {
            0 => Err(unreadable("its unwind tables list no function")),
            _ => Ok(Self::new(Process::Another(Mailbox::default()), count)),
        }
    }

    fn new(process: Process, count: usize) -> Self {
        Self { process, runs: 0, stray_trips: vec![0; count], strays: Vec::new(), waiting: BinaryHeap::new() }
    }

    pub fn mailbox(&mut self) -> Option<&mut Mailbox> {
        if let Process::Another(mailbox) = &mut self.process { Some(mailbox) } else { None }
    }

    pub fn echo(&mut self, echo: fn(u32)) {
        match &mut self.process {
            Process::This(_) => _ = ECHO.set(echo),
            Process::Another(mailbox) => mailbox.wants_echo = true,
        }
    }

    pub fn count(&self) -> usize {
        self.stray_trips.len()
    }

    pub fn begin(&mut self) {
        self.runs += 1;
        self.strays.clear();
        match &mut self.process {
            Process::This(traps) => self.strays.extend(traps.drain()),
            Process::Another(mailbox) => self.strays.append(&mut mailbox.strays),
        }
        for index in 0..self.strays.len() {
            let block = self.strays[index];
            self.set_later(block, (self.stray_trips[block as usize] + 1).min(WAITS.len() as u8));
        }
        while let Some(&Reverse((due, block))) = self.waiting.peek()
            && due <= self.runs
        {
            self.process.set(block);
            self.waiting.pop();
        }
    }

    /// How many blocks the passes have tripped so far in this run. Another process does not say.
    pub fn tripped(&self) -> usize {
        if let Process::This(traps) = &self.process { traps.logged.load(Relaxed) } else { 0 }
    }

    pub fn end(&mut self, reached: &mut Vec<u32>) {
        match &mut self.process {
            Process::This(traps) => reached.extend(traps.drain()),
            Process::Another(mailbox) => reached.append(&mut mailbox.reached),
        }
    }

    fn set_later(&mut self, block: u32, stray_trips: u8) {
        self.stray_trips[block as usize] = stray_trips;
        self.waiting.push(Reverse((self.runs + WAITS[usize::from(stray_trips) - 1], block)));
    }

    pub fn set_again(&mut self, block: u32) {
        self.process.set(block);
    }

    pub fn clear_all(&mut self) {
        self.waiting.clear();
        match &mut self.process {
            Process::This(traps) => traps.write_all(false),
            Process::Another(mailbox) => mailbox.is_all_spent = true,
        }
    }

    pub fn record_strays(&mut self, ledger: &Ledger) {
        for block in self.strays.drain(..) {
            ledger.note_stray_trips(block, self.stray_trips[block as usize]);
        }
    }

    pub fn catch_up(&mut self, ledger: &Ledger) {
        for block in 0..self.count() as u32 {
            match ledger.mark(block) {
                Mark::StrayTrips(0) => continue,
                Mark::StrayTrips(trips) => self.set_later(block, trips),
                Mark::Reached => {}
            }
            self.process.clear(block);
        }
    }
}

/// Returns the action that was in force, and with a handler replaces it.
fn set_handler(handler: Option<usize>) -> libc::sigaction {
    // SAFETY: all zeros is a valid `sigaction`; a handler given here has the SA_SIGINFO signature.
    unsafe {
        let (mut new, mut old): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
        new.sa_sigaction = handler.unwrap_or(libc::SIG_DFL);
        // The alternate stack, where there is one, keeps a trap from being the frame that overflows.
        new.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGTRAP, if handler.is_some() { &new } else { std::ptr::null() }, &mut old);
        // A parent may have left the signal blocked.
        libc::sigaddset(&mut new.sa_mask, libc::SIGTRAP);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &new.sa_mask, std::ptr::null_mut());
        old
    }
}
