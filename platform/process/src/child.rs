//! The one protocol in which a child process talks to its parent: typed messages, each written
//! whole and unbuffered, so that what was sent before a crash still arrives.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Write};
use std::marker::PhantomData;
use std::rc::Rc;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
/// A message's bulk data, which is then copied and not encoded byte by byte.
pub use serde_bytes::ByteBuf;

use crate::{Ending, Limits, backtrace, contents, interference, memory_file, trail, watch};

/// The machine verifier prints a whole function before it says what is wrong.
const MAX_STDERR_BYTES: u64 = 4 << 20;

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
        watch::leave(watch::EXITED)
    }

    /// Has the child take down its stack when it crashes, and whenever it has computed for another `interval`.
    pub fn record_stacks(&self, interval: Option<Duration>) {
        backtrace::record(interval);
    }
}

/// What a child left behind.
pub struct Answer<T> {
    /// What it sent, in order.
    pub messages: Vec<T>,
    /// How it ended.
    pub ending: Ending,
    /// The start of what it printed, to either stream.
    pub stderr: String,
    /// The stacks that it [recorded](Sender::record_stacks), oldest first.
    pub stacks: Vec<Vec<usize>>,
    /// The blocks that it [noted](trail::note_block).
    pub blocks: Vec<u32>,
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

/// Runs `work` in a copy of this process. The work starts again in a new copy if it meets a lock
/// that another thread held at the fork.
///
/// A child that was killed from outside, [stopped](stoppable), caught at a [forbidden](crate::confine) call or
/// cramped by the user's `ulimit` gives an error, of the kind `Interrupted` or `OutOfMemory`,
/// so that no caller can blame LLVM for it.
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
    let condition = SHOULD_STOP.with_borrow(Clone::clone);
    let should_stop = || condition.as_ref().is_some_and(|should_stop| should_stop());
    let (mut work, start) = (Some(work), Instant::now());
    while start.elapsed() < limits.time.max(Duration::from_secs(1)).saturating_mul(watch::PATIENCE) {
        // Files, not pipes: no child can block on them, or keep another's open.
        let (messages, lines, stderr) = (memory_file()?, memory_file()?, memory_file()?);
        let in_child = || {
            SHOULD_STOP.take();
            trail::keep_in(&lines);
            let parent = Sender { messages: &messages, message_type: PhantomData };
            work.take().into_iter().for_each(|work| work(&parent));
        };
        let Some(ending) = watch::fork(limits, &stderr, &should_stop, in_child)? else { continue };
        let (messages, lines) = (contents(&messages, u64::MAX)?, contents(&lines, u64::MAX)?);
        let (mut unread, lines) = (&messages[..], String::from_utf8_lossy(&lines));
        let answer = Answer {
            messages: std::iter::from_fn(|| receive(&mut unread)).collect(),
            ending,
            stderr: String::from_utf8_lossy(&contents(&stderr, MAX_STDERR_BYTES)?).into_owned(),
            stacks: lines.lines().filter_map(backtrace::addresses).collect(),
            blocks: trail::blocks(&lines),
        };
        let interference = interference::cause(ending, &answer.stderr, &lines, limits);
        return Ok((answer, interference));
    }
    Err(io::Error::other("its process needs a lock that this program never releases"))
}

#[cfg(test)]
mod tests {
    use std::sync::{Mutex, mpsc};

    use super::*;

    const LIMITS: Limits = Limits { time: Duration::from_secs(10), memory_bytes: 64 << 20 };

    #[test]
    fn messages_and_the_stack_survive_a_crash() {
        let answer = run(LIMITS, |parent| {
            parent.record_stacks(None);
            parent.send(&(1, Some("a\nb".to_owned())));
            parent.send(&(2, None));
            std::process::abort();
        });
        let answer = answer.unwrap();
        assert_eq!(answer.messages, [(1, Some("a\nb".to_owned())), (2, None)]);
        assert_eq!((answer.ending, answer.stacks.len()), (Ending::Signal(libc::SIGABRT), 1));
    }

    #[test]
    fn time_and_memory_are_limited() {
        fn spin() {
            loop {
                std::hint::spin_loop();
            }
        }
        let cases: [(u64, fn(), Ending); 6] = [
            (30, spin, Ending::TimedOut),
            (30, || (crate::limit_processor_time(Duration::ZERO), spin()).1, Ending::TimedOut),
            (30, || std::thread::sleep(Duration::MAX), Ending::TimedOut),
            (9000, || drop(std::hint::black_box(vec![0u8; 1 << 30])), Ending::Signal(libc::SIGABRT)),
            (9000, || std::process::exit(0), Ending::Exited),
            (9000, || (), Ending::Finished),
        ];
        for (millis, work, ending) in cases {
            let limits = Limits { time: Duration::from_millis(millis), ..LIMITS };
            assert_eq!(run::<()>(limits, |_| work()).unwrap().ending, ending);
        }
    }

    #[test]
    fn a_child_that_inherits_a_held_lock_starts_again() {
        static LOCK: Mutex<u8> = Mutex::new(0);
        let ((is_held, held), (mut forked, mut has_forked)) = (mpsc::channel(), io::pipe().unwrap());
        std::thread::spawn(move || {
            let mut value = LOCK.lock().unwrap();
            is_held.send(()).unwrap();
            forked.read_exact(&mut [0]).unwrap();
            *value = 7;
        });
        held.recv().unwrap();
        let answer = run(LIMITS, |parent| {
            let _ = has_forked.write_all(&[0]);
            parent.send(&*LOCK.lock().unwrap());
        });
        assert_eq!(answer.unwrap().messages, [7]);
    }
}
