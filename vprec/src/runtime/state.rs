//! The process's one session, and each thread's call stack.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ffi::c_int;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{environment, settings};
use crate::{
    Arithmetic, CallStack, Direction, Format, Instrument, OptionError, Options, Session, SessionError,
    SiteId, Width,
};

struct Runtime {
    session: Session,
    /// The session's, with the changes of `interflop_call`.
    arithmetic: Arithmetic,
    /// By the address of their description.
    sites: HashMap<usize, SiteId>,
}

static RUNTIME: Mutex<Option<Runtime>> = Mutex::new(None);

/// Set when nothing depends on call sites, which then cost no lock.
static IGNORES_SITES: AtomicBool = AtomicBool::new(false);

thread_local! {
    static STACK: RefCell<CallStack> = RefCell::default();
    /// Set while this thread is in the runtime, so that a signal handler does not wait for its own lock.
    static BUSY: Cell<bool> = const { Cell::new(false) };
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Options(#[from] OptionError),
    #[error(transparent)]
    Session(#[from] SessionError),
    #[error("{0}")]
    Other(String),
}

pub fn say(message: impl Display) {
    // With no standard error there is nobody to tell.
    let _ = io::stderr().write_all(format!("irmut vprec: {message}\n").as_bytes());
}

impl Failure {
    /// Prints it, and gives the exit status that Verificarlo has for it.
    pub fn report(&self) -> c_int {
        if matches!(self, Self::Options(OptionError::Help)) {
            let _ = writeln!(io::stdout(), "{self}");
            return 0;
        }
        say(self);
        if matches!(self, Self::Options(OptionError::Usage(_))) { 64 } else { 1 }
    }
}

fn lock() -> MutexGuard<'static, Option<Runtime>> {
    RUNTIME.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Runtime {
    fn start(options: Options) -> Result<Self, Failure> {
        static AT_EXIT: std::sync::Once = std::sync::Once::new();
        let ignores_sites = options.instrument == Instrument::None
            && options.output_file.is_none()
            && options.log_file.is_none();
        let runtime =
            Self { arithmetic: options.arithmetic, session: Session::start(options)?, sites: HashMap::new() };
        AT_EXIT.call_once(|| super::at_exit(save_at_exit));
        IGNORES_SITES.store(ignores_sites, Relaxed);
        runtime.publish();
        Ok(runtime)
    }

    fn from_environment() -> Result<Self, Failure> {
        let runtime = Self::start(environment::options().map_err(Failure::Other)?.parse()?)?;
        if !environment::is_silent() {
            say(format_args!("running with {}", runtime.session.options()));
        }
        Ok(runtime)
    }

    fn publish(&self) {
        let instrument = self.session.options().instrument;
        settings::set_for_process(
            &self.arithmetic,
            matches!(instrument, Instrument::Operations | Instrument::All),
        );
    }
}

/// Runs `work` on the runtime, which it starts if need be. A failure ends the process.
fn with_runtime(work: impl FnOnce(&mut Runtime) -> Result<(), Failure>) {
    if BUSY.replace(true) {
        return;
    }
    // The program may be about to read the errno of the call that it has just made.
    let errno = errno::errno();
    let attempt = || {
        let mut slot = lock();
        let runtime = match &mut *slot {
            Some(runtime) => runtime,
            empty => empty.insert(Runtime::from_environment()?),
        };
        work(runtime)?;
        let formats = with_stack(|stack| stack.formats()).flatten();
        settings::set_for_thread(formats.map(|formats| Arithmetic { formats, ..runtime.arithmetic }));
        Ok(())
    };
    attempt().unwrap_or_else(|failure: Failure| super::quit(failure.report()));
    errno::set_errno(errno);
    BUSY.set(false);
}

extern "C" fn save_at_exit() {
    // A signal handler that calls `exit` from within the runtime would find the records half changed.
    if BUSY.get() {
        return say("the program exited while a call was being recorded; no profile was written");
    }
    with_runtime(|runtime| Ok(runtime.session.save()?));
}

/// Reads the environment, unless the runtime is running already.
#[cold]
pub fn start() {
    with_runtime(|_| Ok(()));
}

/// Saves the session and starts another. After a failure the old one goes on.
pub fn configure(options: &str) -> Result<(), Failure> {
    let options = options.parse()?;
    let mut runtime = lock();
    if let Some(Err(error)) = runtime.as_ref().map(|old| old.session.save()) {
        say(error);
    }
    *runtime = Some(Runtime::start(options)?);
    with_stack(|stack| stack.unwind(0));
    settings::set_for_thread(None);
    Ok(())
}

/// `None` once the thread's stack is destroyed, or in a signal handler that interrupts its use.
pub fn with_stack<R>(work: impl FnOnce(&mut CallStack) -> R) -> Option<R> {
    STACK.try_with(|stack| stack.try_borrow_mut().ok().map(|mut stack| work(&mut stack))).ok()?
}

pub fn unwind(depth: usize) {
    with_runtime(|_| {
        with_stack(|stack| stack.unwind(depth));
        Ok(())
    });
}

/// Changes a format: the innermost site's if one has set the formats, and else the process's.
pub fn change_format(width: Width, change: impl Fn(Format) -> Result<Format, String>) {
    let apply = |format: &mut Format| -> Result<(), Failure> {
        *format = change(*format).map_err(|problem| Failure::Other(format!("interflop_call: {problem}")))?;
        Ok(())
    };
    with_runtime(|runtime| {
        let in_site = with_stack(|stack| stack.formats_mut().map(|formats| apply(formats.of_mut(width))));
        in_site.flatten().unwrap_or_else(|| apply(runtime.arithmetic.formats.of_mut(width)))?;
        runtime.publish();
        Ok(())
    });
}

pub fn cross<'v>(
    address: usize,
    description: impl FnOnce() -> &'v [u8],
    direction: Direction,
    value: impl Fn(usize) -> &'v [Cell<u8>],
) {
    if IGNORES_SITES.load(Relaxed) {
        return;
    }
    with_runtime(|Runtime { session, sites, .. }| {
        let site = match sites.get(&address) {
            Some(site) => *site,
            None => *sites.entry(address).or_insert(session.site(description())?),
        };
        let values = (0..session.arguments(site, direction).len()).map(value);
        Ok(with_stack(|stack| session.cross(stack, site, direction, values)).unwrap_or(Ok(()))?)
    });
}
