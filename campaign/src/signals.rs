//! Ctrl-C and Ctrl-Z, which reach only the supervisor.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rustix::process::Signal;
use signal_hook::consts::{SIGHUP, SIGINT, SIGSTOP, SIGTERM, SIGTSTP, SIGXFSZ};
use signal_hook::flag;

use crate::process::{Family, is_ignored};

#[derive(Default)]
pub struct Signals {
    stop: Arc<AtomicBool>,
    suspend: Arc<AtomicBool>,
}

impl Signals {
    pub fn watch() -> io::Result<Self> {
        let signals = Self::default();
        // `nohup` has a reason to ignore SIGHUP.
        for signal in [SIGINT, SIGTERM].into_iter().chain((!is_ignored(SIGHUP)).then_some(SIGHUP)) {
            flag::register(signal, signals.stop.clone())?;
        }
        flag::register(SIGTSTP, signals.suspend.clone())?;
        // With a handler, `ulimit -f` gives an error that names the file.
        flag::register(SIGXFSZ, Arc::default())?;
        Ok(signals)
    }

    pub fn asks_to_stop(&self) -> bool {
        self.stop.load(Relaxed)
    }

    /// Returns when the shell continues this process.
    pub fn suspend_if_asked<'a>(&self, families: impl Iterator<Item = &'a Family> + Clone) {
        if self.suspend.swap(false, Relaxed) {
            families.clone().for_each(|family| family.signal(Signal::STOP));
            let _ = signal_hook::low_level::raise(SIGSTOP);
            families.for_each(|family| family.signal(Signal::CONT));
        }
    }
}
