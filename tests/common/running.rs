//! Campaigns in the background, and what they leave in their folder.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::run;

/// A campaign in the background, killed if the test fails.
pub struct Running(pub Child);

impl Running {
    pub fn start(out: &Path, arguments: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_irmut"));
        command.args(["fuzz", "--out"]).arg(out).args(arguments);
        if !arguments.contains(&"--jobs") {
            command.arg("--jobs=1");
        }
        Self(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    /// The exit status, and what it printed.
    pub fn interrupt(&mut self) -> (i32, String) {
        signal("-INT", self.0.id());
        let printed = std::io::read_to_string(self.0.stdout.take().unwrap()).unwrap();
        (self.0.wait().unwrap().code().unwrap(), printed)
    }

    pub fn line_with(&mut self, part: &str) -> String {
        let mut lines = BufReader::with_capacity(1, self.0.stderr.as_mut().unwrap()).lines();
        lines.find_map(|line| line.ok().filter(|line| line.contains(part))).expect(part)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn signal(name: &str, process: u32) {
    run("sh", &["-c", &format!("kill {name} {process}")], b"");
}

/// The limit only keeps a broken build from hanging the tests.
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(120), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub fn files(folder: &Path) -> BTreeSet<PathBuf> {
    std::fs::read_dir(folder).into_iter().flatten().map(|file| file.unwrap().path()).collect()
}

pub fn json(file: &Path) -> Value {
    std::fs::read(file).map_or(Value::Null, |bytes| serde_json::from_slice(&bytes).unwrap())
}

pub fn stat(out: &Path, name: &str) -> u64 {
    json(&out.join("stats.json"))[name].as_u64().unwrap_or(0)
}

/// Forks share their parent's command line, which names the folder.
pub fn processes(out: &Path) -> Vec<u32> {
    let is_ours = |process: &PathBuf| {
        std::fs::read_to_string(process.join("cmdline"))
            .is_ok_and(|line| line.contains(out.to_str().unwrap()))
    };
    let number = |process: PathBuf| process.file_name()?.to_str()?.parse().ok();
    files(Path::new("/proc")).into_iter().filter(is_ours).filter_map(number).collect()
}
