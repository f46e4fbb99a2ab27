//! Meets a crash first, on behalf of a process that could not soundly go on after one.

use std::io;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use irmut_process::child::{ByteBuf, receive, send};

use crate::{Harness, Job, Sandbox};

/// As much as a main thread has, so that the same inputs overflow it.
const STACK_BYTES: usize = 8 << 20;

/// A child that runs the passes on input after input, and is replaced when one kills it. A fork for
/// each input would cost far more than the passes do.
pub struct CrashProbe {
    sandbox: Sandbox,
    job: Job,
    child: Option<UnixStream>,
}

impl CrashProbe {
    /// Starts the first child.
    pub fn new(sandbox: Sandbox, job: &Job) -> Self {
        // A child from before any coverage breakpoints are set need not trip them all.
        let mut crash_probe = Self { sandbox, job: Job { oracle: None, ..job.clone() }, child: None };
        crash_probe.child = crash_probe.start().ok();
        crash_probe
    }

    /// Whether the passes crash or hang on a [vetted](irmut_ir::Reader::vet) input.
    pub fn dies_of(&mut self, input: &[u8]) -> bool {
        let Some(child) = self.child.take().or_else(|| self.start().ok()) else { return false };
        let has_answered = send(&child, &ByteBuf::from(input)).is_ok() && receive::<()>(&child).is_some();
        self.child = has_answered.then_some(child);
        !has_answered
    }

    fn start(&self) -> io::Result<UnixStream> {
        let ((ours, theirs), sandbox, job) = (UnixStream::pair()?, self.sandbox, self.job.clone());
        // The thread waits for the child, and then closes the last copy of its end.
        let wait = move || sandbox.ask::<()>(&job, &[], |_| _ = serve(sandbox, &job, &theirs));
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(wait)?;
        // Waiting here keeps this thread out of LLVM while the other forks.
        receive(&ours).map(|()| ours).ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
    }
}

impl Drop for CrashProbe {
    fn drop(&mut self) {
        // Closing would not reach the child, which has a copy of this end too.
        self.child.iter().for_each(|child| _ = child.shutdown(Shutdown::Both));
    }
}

fn serve(sandbox: Sandbox, job: &Job, parent: &UnixStream) -> io::Result<()> {
    let mut harness = Harness::new(job).map_err(io::Error::other)?;
    loop {
        irmut_process::restart_clock(Duration::ZERO);
        send(parent, &())?;
        let Some(input) = receive::<ByteBuf>(parent) else { return Ok(()) };
        irmut_process::restart_clock(sandbox.limits(&input).time);
        let _ = harness.run(&input, &mut ());
    }
}
