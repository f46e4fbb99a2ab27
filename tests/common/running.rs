//! irmut in the background, and what a campaign leaves in its folder. A test ends a campaign by a count
//! or an event, so that a busy machine does no less work.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::NamedTempFile;

use super::{IRMUT, Ran, run, text};

/// The process is killed if the test fails.
pub struct Running {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

fn contents(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned()
}

impl Running {
    /// Starts irmut after a line of shell, such as a `ulimit`.
    pub fn after(shell: &str, arguments: &[&str]) -> Self {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{shell}\nexec \"$0\" \"$@\""), IRMUT]).args(arguments);
        command.stdin(Stdio::null()).stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        Self { child: command.spawn().unwrap(), stdout, stderr }
    }

    /// A campaign has one worker, unless the arguments say otherwise.
    pub fn campaign_after(shell: &str, out: &Path, arguments: &[&str]) -> Self {
        let jobs: &[_] = if arguments.contains(&"--jobs") { &[] } else { &["--jobs=1"] };
        Self::after(shell, &[&["fuzz", "--out", text(out)], jobs, arguments].concat())
    }

    pub fn campaign(out: &Path, arguments: &[&str]) -> Self {
        Self::campaign_after("", out, arguments)
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// The process's child, if it has just one.
    pub fn child(&self) -> Option<u32> {
        fs::read_to_string(format!("/proc/{0}/task/{0}/children", self.id())).ok()?.trim().parse().ok()
    }

    fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// Fails if the process ends first.
    pub fn wait_until(&mut self, what: &str, mut is_so: impl FnMut(&Self) -> bool) {
        wait_until(what, || self.has_ended() || is_so(self));
        assert!(!self.has_ended() || is_so(self), "it ended before {what}: {}", contents(&self.stderr));
    }

    /// Waits for a whole line on standard error.
    pub fn line_with(&mut self, part: &str) -> String {
        let find = |it: &Self| {
            let said = contents(&it.stderr);
            Some(said.rsplit_once('\n')?.0.lines().find(|line| line.contains(part))?.to_owned())
        };
        self.wait_until(part, |it| find(it).is_some());
        find(self).unwrap()
    }

    /// Presses Ctrl-C once something is so, unless the process ends first.
    pub fn stop_when(mut self, what: &str, mut is_so: impl FnMut() -> bool) -> Ran {
        wait_until(what, || self.has_ended() || is_so());
        self.stop("-INT")
    }

    pub fn stop(mut self, signal_name: &str) -> Ran {
        if !self.has_ended() {
            signal(signal_name, self.id());
        }
        self.finish()
    }

    pub fn finish(mut self) -> Ran {
        let status = self.child.wait().unwrap().code();
        Ran { status, stdout: contents(&self.stdout), stderr: contents(&self.stderr) }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A campaign that ends once it has made enough runs for its status, and no alarm waits. Coverage by passes lets it start at once.
pub fn brief_campaign(shell: &str, out: &Path, arguments: &[&str]) -> Ran {
    let (earlier, is_alarm) = (stat(out, "execs"), |name: &OsString| name.len() == 33);
    let least = || if names(&out.join("findings")).is_empty() { 100 } else { 0 };
    let is_done =
        || stat(out, "execs") > earlier + least() && !names(&out.join("pending")).iter().any(is_alarm);
    Running::campaign_after(&format!("export IRMUT_COVERAGE=passes; {shell}"), out, arguments)
        .stop_when("it has run", is_done)
}

pub fn signal(name: &str, process: u32) {
    run("sh", &["-c", &format!("kill {name} {process}")], b"");
}

/// The limit only keeps a broken build from hanging the tests.
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(1200), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn files(folder: &Path) -> BTreeSet<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().map(|file| file.unwrap().path()).collect()
}

pub fn names(folder: &Path) -> BTreeSet<OsString> {
    files(folder).iter().map(|file| file.file_name().unwrap().to_owned()).collect()
}

/// The folder of a finding that has all these parts in its file of this name.
pub fn finding_with(out: &Path, name: &str, parts: &[&str]) -> Option<PathBuf> {
    let has_all = |text: String| parts.iter().all(|part| text.contains(part));
    files(&out.join("findings")).into_iter().find(|it| fs::read_to_string(it.join(name)).is_ok_and(has_all))
}

/// Null for a file that is missing or empty.
pub fn json(file: &Path) -> Value {
    let bytes = fs::read(file).unwrap_or_default();
    if bytes.is_empty() { Value::Null } else { serde_json::from_slice(&bytes).unwrap() }
}

pub fn stat(out: &Path, name: &str) -> u64 {
    json(&out.join("stats.json"))[name].as_u64().unwrap_or(0)
}

/// Forks share their parent's command line, which names the folder.
pub fn processes(out: &Path) -> Vec<u32> {
    let is_ours = |process: &PathBuf| {
        fs::read_to_string(process.join("cmdline")).is_ok_and(|line| line.contains(text(out)))
    };
    let number = |process: PathBuf| process.file_name()?.to_str()?.parse().ok();
    files(Path::new("/proc")).into_iter().filter(is_ours).filter_map(number).collect()
}
