//! Copies of this process that work side by side. They are processes, since each forks children of its own.

use std::collections::BTreeMap;
use std::io::{self, BufReader};
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;

use rustix::process::{self, Pid, Signal, WaitOptions};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::child::{receive, send};
use crate::watch::leave;

/// Runs `work` in a child, which has no limits and dies with this process.
pub fn fork(work: impl FnOnce()) -> io::Result<Pid> {
    let parent = process::getpid();
    // SAFETY: the child runs `work` and leaves by `_exit`, never returning into the caller.
    match unsafe { libc::fork() } {
        ..0 => Err(io::Error::last_os_error()),
        child => Ok(Pid::from_raw(child).unwrap_or_else(|| {
            let _ = process::set_parent_process_death_signal(Some(Signal::KILL));
            // The parent may have died before that call.
            let is_orphan = process::getppid() != Some(parent);
            leave((is_orphan || catch_unwind(AssertUnwindSafe(work)).is_err()).into())
        })),
    }
}

/// Kills its processes when it is dropped.
struct Workers(Vec<Pid>);

impl Drop for Workers {
    fn drop(&mut self) {
        for &worker in &self.0 {
            let _ = process::kill_process(worker, Signal::KILL);
            let _ = process::waitpid(Some(worker), WaitOptions::empty());
        }
    }
}

/// Does `work` on each item in up to `jobs` copies of this process, and gives `take` the results in the order
/// of the items. Call it while no other thread can hold a lock.
pub fn in_parallel<I, T: Serialize + DeserializeOwned + Send, E: From<io::Error>>(
    items: &[I],
    jobs: usize,
    mut work: impl FnMut(&I) -> T,
    mut take: impl FnMut(&I, T) -> Result<(), E>,
) -> Result<(), E> {
    if jobs.min(items.len()) <= 1 {
        return items.iter().try_for_each(|item| take(item, work(item)));
    }
    let (mut workers, mut sockets) = (Workers(Vec::new()), Vec::new());
    for _ in 0..jobs.min(items.len()) {
        let (ours, theirs) = UnixStream::pair()?;
        workers.0.push(fork(|| {
            while receive::<usize>(&theirs).is_some_and(|index| send(&theirs, &work(&items[index])).is_ok()) {
            }
        })?);
        sockets.push(ours);
    }
    let (next, count, (results, arrivals)) = (&AtomicUsize::new(0), items.len(), mpsc::channel());
    std::thread::scope(|scope| {
        // A thread only ends once its worker has, so the workers must go first on any way out.
        let _workers = workers;
        for (socket, results) in sockets.iter().zip(std::iter::repeat(results)) {
            scope.spawn(move || {
                let mut answers = BufReader::new(socket);
                for index in
                    std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&it| it < count)
                {
                    let result = send(socket, &index).ok().and_then(|()| receive::<T>(&mut answers));
                    let is_lost = result.is_none();
                    if results.send((index, result)).is_err() || is_lost {
                        break;
                    }
                }
            });
        }
        let (mut early, lost) = (BTreeMap::new(), || io::Error::other("one of irmut's workers was killed"));
        for (index, item) in items.iter().enumerate() {
            while !early.contains_key(&index) {
                early.extend([arrivals.recv().map_err(|_| lost())?]);
            }
            take(item, early.remove(&index).flatten().ok_or_else(lost)?)?;
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_order_and_a_lost_worker_is_an_error() {
        let (items, mut taken) = (Vec::from_iter(0..100u32), Vec::new());
        let work = |&item: &u32| if item == 90 { leave(0) } else { (item, std::process::id()) };
        let ended: io::Result<()> = in_parallel(&items, 3, work, |_, result| {
            taken.push(result);
            Ok(())
        });
        assert!(ended.unwrap_err().to_string().contains("killed"));
        assert!(taken.iter().map(|it| it.0).eq(0..90) && taken.iter().all(|it| it.1 != std::process::id()));
    }
}
