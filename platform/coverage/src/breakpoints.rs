//! One-shot breakpoints: an `int3` on each block, which the trap handler takes away again. A block
//! costs one trap, and from then on runs at full speed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use crate::ledger::Mark;
use crate::library::unreadable;
use crate::{Ledger, Library, Mailbox, Unavailable};

const INT3: u8 = 0xCC;
const PAGE_BYTES: usize = 4096;

/// The runs that a block waits for its breakpoint after each trip outside the passes.
const WAITS: [u64; 5] = [0, 64, 2_048, 32_768, 262_144];

/// What the handler needs. It is never freed: LLVM's static destructors still trap at exit.
struct Traps {
    /// Each library's base, and the numbers of its blocks.
    libraries: Vec<(usize, Range<usize>)>,
    /// From the base, and ascending within each library.
    offsets: Vec<u32>,
    original_bytes: Vec<u8>,
    /// The blocks that trapped since the last drain.
    log: Vec<AtomicU32>,
    logged: AtomicUsize,
    previous_handler: libc::sigaction,
}

static TRAPS: OnceLock<Traps> = OnceLock::new();

/// Hears of each trip at once.
static ECHO: OnceLock<fn(u32)> = OnceLock::new();

impl Traps {
    fn block_at(&self, address: usize) -> Option<usize> {
        self.libraries.iter().find_map(|(base, blocks)| {
            let offset = u32::try_from(address.checked_sub(*base)?).ok()?;
            Some(blocks.start + self.offsets[blocks.clone()].binary_search(&offset).ok()?)
        })
    }

    fn write(&self, block: usize, byte: u8) {
        let Some((base, _)) = self.libraries.iter().find(|(_, blocks)| blocks.contains(&block)) else {
            return;
        };
        // SAFETY: `arm` made the code writable, and the byte is an instruction's first or an `int3`.
        unsafe { ((base + self.offsets[block] as usize) as *mut u8).write_volatile(byte) }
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
    traps.write(block, traps.original_bytes[block]);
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
            Self::This(traps) => traps.write(block as usize, INT3),
            Self::Another(mailbox) => mailbox.to_set.push(block),
        }
    }

    fn clear(&mut self, block: u32) {
        match self {
            Self::This(traps) => traps.write(block as usize, traps.original_bytes[block as usize]),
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
        let (mut libraries, mut offsets, mut original_bytes) = (Vec::new(), Vec::new(), Vec::new());
        for library in watched {
            let own = crate::blocks::of(library)?;
            let (Some(&first), Some(&last)) = (own.first(), own.last()) else {
                return Err(unreadable("its unwind tables list no function"));
            };
            let (first, end) =
                ((library.base + first as usize) & !(PAGE_BYTES - 1), library.base + last as usize + 1);
            let access = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
            // SAFETY: the range is the library's code, which stays readable and executable.
            if unsafe { libc::mprotect(first as _, end - first, access) } != 0 {
                return Err(Unavailable::Refused(std::io::Error::last_os_error()));
            }
            // SAFETY: each offset is inside that range.
            original_bytes
                .extend(own.iter().map(|&at| unsafe { *((library.base + at as usize) as *const u8) }));
            libraries.push((library.base, offsets.len()..offsets.len() + own.len()));
            offsets.extend_from_slice(&own);
        }
        let count = offsets.len();
        let log = (0..count).map(|_| AtomicU32::new(0)).collect();
        let traps = Traps {
            libraries,
            offsets,
            original_bytes,
            log,
            logged: AtomicUsize::new(0),
            previous_handler: set_handler(None),
        };
        TRAPS.set(traps).map_err(|_| Unavailable::AlreadyArmed)?;
        let traps = TRAPS.wait();
        set_handler(Some(on_trap as *const () as usize));
        (0..count).for_each(|block| traps.write(block, INT3));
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
