//! The one protocol in which a child process talks to its parent: typed messages, each written
//! whole and unbuffered, so that what was sent before a crash still arrives.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::marker::PhantomData;
use std::rc::Rc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
/// A message's bulk data, which is then copied and not encoded byte by byte.
pub use serde_bytes::ByteBuf;

use crate::isolate::{self, Ending, Limits};
use crate::{backtrace, interference};

/// Writes one message for [`receive`] to read.
pub fn send(mut out: impl Write, message: &impl Serialize) -> io::Result<()> {
    // With the fields' names, since stored types leave out those that are empty.
    out.write_all(&rmp_serde::to_vec_named(message).map_err(io::Error::other)?)
}

/// The next message; `None` once the sender is gone.
pub fn receive<T: DeserializeOwned>(from: impl Read) -> Option<T> {
    rmp_serde::from_read(from).ok()
}

/// The child's end of [`run`].
pub struct Sender<'a, T> {
    messages: &'a File,
    stacks: &'a File,
    message_type: PhantomData<T>,
}

impl<T: Serialize> Sender<'_, T> {
    /// Sends a message. One that is lost shows in the parent as a child that failed.
    pub fn send(&self, message: &T) {
        let _ = send(self.messages, message);
    }

    /// Sends a message and ends the child, from however deep in a pass.
    pub fn send_and_exit(&self, message: &T) -> ! {
        self.send(message);
        std::process::exit(0)
    }

    /// Has the child take down its stack when it crashes, and whenever it has computed for another `interval`.
    pub fn record_stacks(&self, interval: Option<Duration>) {
        backtrace::record(self.stacks, interval);
    }
}

/// What a child left behind.
#[non_exhaustive]
pub struct Answer<T> {
    /// What it sent, in order.
    pub messages: Vec<T>,
    /// How it ended.
    pub ending: Ending,
    /// The start of its standard error.
    pub stderr: String,
    /// The stacks that it [recorded](Sender::record_stacks), oldest first.
    pub stacks: Vec<Vec<usize>>,
}

type Condition = Rc<dyn Fn() -> bool>;

thread_local! {
    static SHOULD_STOP: RefCell<Option<Condition>> = const { RefCell::new(None) };
}

/// While `work` runs, each child that this thread waits for is killed once `should_stop` says so.
pub fn stoppable<R>(should_stop: impl Fn() -> bool + 'static, work: impl FnOnce() -> R) -> R {
    struct Restore(Option<Condition>);
    impl Drop for Restore {
        fn drop(&mut self) {
            SHOULD_STOP.set(self.0.take());
        }
    }
    let _outer = Restore(SHOULD_STOP.replace(Some(Rc::new(should_stop))));
    work()
}

/// As [`isolate::run`], for work that sends messages of one type. A child that was killed from
/// outside, [stopped](stoppable), or cramped by the user's `ulimit` gives an error, of the kind
/// `Interrupted` or `OutOfMemory`, so that no caller can blame LLVM for it.
pub fn run<T: Serialize + DeserializeOwned>(
    limits: Limits,
    work: impl FnOnce(&Sender<'_, T>),
) -> io::Result<Answer<T>> {
    let (answer, interference) = run_to_any_end(limits, work)?;
    interference.map_or(Ok(answer), Err)
}

/// As [`run`], but what an interrupted child had sent comes with the error.
pub fn run_to_any_end<T: Serialize + DeserializeOwned>(
    limits: Limits,
    work: impl FnOnce(&Sender<'_, T>),
) -> io::Result<(Answer<T>, Option<io::Error>)> {
    let should_stop = SHOULD_STOP.with_borrow(Clone::clone);
    let mut stacks = isolate::memory_file()?;
    let report = isolate::run_until(limits, should_stop.as_deref(), |messages| {
        SHOULD_STOP.take();
        work(&Sender { messages, stacks: &stacks, message_type: PhantomData })
    })?;
    let (mut unread, mut lines) = (&report.output[..], Vec::new());
    stacks.rewind()?;
    stacks.read_to_end(&mut lines)?;
    let interference = interference::cause(report.ending, &report.stderr, limits);
    let answer = Answer {
        messages: std::iter::from_fn(|| receive(&mut unread)).collect(),
        ending: report.ending,
        stderr: report.stderr,
        stacks: lines.split(|&byte| byte == b'\n').filter_map(backtrace::addresses).collect(),
    };
    Ok((answer, interference))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_and_the_stack_survive_a_crash() {
        let limits = Limits { time: Duration::from_secs(10), memory_bytes: 64 << 20 };
        let answer = run(limits, |parent| {
            parent.record_stacks(None);
            parent.send(&(1, Some("a\nb".to_owned())));
            parent.send(&(2, None));
            std::process::abort();
        });
        let answer = answer.unwrap();
        assert_eq!(answer.messages, [(1, Some("a\nb".to_owned())), (2, None)]);
        assert_eq!((answer.ending, answer.stacks.len()), (Ending::Signal(libc::SIGABRT), 1));
    }
}
