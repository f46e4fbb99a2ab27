//! Campaigns that meet one fault after another. `IRMUT_FAULT_ROUNDS` and `IRMUT_FAULT_SEED` make it longer or different.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use irmut::Rng;
use irmut::ir::is_sealed;

use crate::common::running::{Running, files, json, names, processes, signal, wait_until};
use crate::common::{IRMUT, Ran, irmut, planted_plugin, run, say_skipped, text};
use crate::{CRASHES, HARMLESS, plant_alarm};

const FAULTS: [fn(&mut Ordeal); 5] = [
    Ordeal::kill,
    Ordeal::pause,
    Ordeal::fill_the_disk,
    Ordeal::damage_a_file,
    Ordeal::lose_the_shared_folder,
];

/// A folder's corpus grows, and a campaign that only replays it would meet no fault while it finds things.
const ROUNDS_PER_FOLDER: u64 = 10;

#[test]
fn no_fault_loses_or_invents_anything_or_leaves_anything_behind() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (rounds, seed) = (setting("IRMUT_FAULT_ROUNDS", 5), setting("IRMUT_FAULT_SEED", 1));
    for first in (0..rounds).step_by(ROUNDS_PER_FOLDER as usize) {
        let folder = tempfile::tempdir().unwrap();
        let mut ordeal = Ordeal::new(folder.path().join("out"), Rng::new(seed << 32 | first));
        for round in first..rounds.min(first + ROUNDS_PER_FOLDER) {
            eprintln!("round {round}");
            ordeal.plant_alarms(round);
            FAULTS[round as usize % FAULTS.len()](&mut ordeal);
            ordeal.check();
        }
        ordeal.check_that_every_finding_is_real();
    }
}

/// A campaign's folder, and what must be in it.
struct Ordeal {
    out: PathBuf,
    rng: Rng,
    corpus: BTreeSet<PathBuf>,
    /// The hits of each finding, by its folder.
    hits: BTreeMap<PathBuf, u64>,
    /// Planted alarms by number: ones that no process confirms, and ones that crash.
    false_alarms: BTreeMap<u64, PathBuf>,
    true_alarms: Vec<PathBuf>,
    damaged: BTreeSet<PathBuf>,
}

impl Ordeal {
    fn new(out: PathBuf, rng: Rng) -> Self {
        let (corpus, hits, false_alarms, true_alarms, damaged) = Default::default();
        Self { out, rng, corpus, hits, false_alarms, true_alarms, damaged }
    }

    fn arguments() -> Vec<&'static str> {
        vec!["--plugin", planted_plugin(), "--passes=planted", "--passes=early-cse", "--timeout=1"]
    }

    fn start(&self, more: &[&str]) -> Running {
        Running::campaign(&self.out, &[&Self::arguments(), more].concat())
    }

    /// Varies the moment of a fault. What the test checks must hold for any moment.
    fn wait(&self, most_millis: u32) {
        sleep(Duration::from_millis(self.rng.between(0, most_millis).into()));
    }

    /// Work is counted in inputs, so that a busy machine does no less of it. Now and then a fault
    /// comes while the campaign is still starting.
    fn wait_for_some_work(&self) {
        let goal = self.corpus.len() + if self.rng.chance(85) { self.rng.below(80) } else { 0 };
        wait_until("it keeps inputs", || files(&self.out.join("corpus")).len() >= goal);
        self.wait(300);
    }

    /// The campaign may have ended by itself.
    fn end(&self, campaign: Running) {
        let Ran { status, stderr: log, .. } = campaign.stop("-TERM");
        assert!(status <= Some(3) && !log.contains("panicked"), "{log}");
        for report in log.lines().filter(|line| line.starts_with("    ") && line.ends_with("report.md")) {
            assert!(Path::new(report.trim()).exists(), "{report} was announced");
        }
    }

    fn plant_alarms(&mut self, round: u64) {
        self.false_alarms.insert(2 * round, plant_alarm(&self.out, HARMLESS, 2 * round));
        self.true_alarms.push(plant_alarm(&self.out, CRASHES, 2 * round + 1));
    }

    fn kill(&mut self) {
        let campaign = self.start(&[]);
        self.wait_for_some_work();
        for _ in 0..self.rng.between(1, 4) {
            self.rng.pick(processes(&self.out)).into_iter().for_each(|process| signal("-KILL", process));
            self.wait(200);
        }
        self.end(campaign);
    }

    fn pause(&mut self) {
        let campaign = self.start(&[]);
        self.wait_for_some_work();
        let (is_all, mut paused) = (self.rng.chance(50), processes(&self.out));
        paused.retain(|_| is_all || self.rng.chance(50));
        paused.iter().for_each(|&process| signal("-STOP", process));
        self.wait(2000);
        paused.iter().for_each(|&process| signal("-CONT", process));
        self.wait(500);
        self.end(campaign);
    }

    /// The folder moves to a small file system that only this campaign sees, and back.
    fn fill_the_disk(&mut self) {
        const SCRIPT: &str = r#"out=$1 room=$2; shift 2
            mv "$out" "$out.old" && mkdir "$out" && mount -t tmpfs -o size=1g none "$out" || exit 9
            cp -a "$out.old/." "$out" && mount -o remount,size=$(($(df --output=used -k "$out" | tail -1) + room))k "$out" || exit 9
            "$@"; status=$?
            rm -r "$out.old" && cp -a "$out" "$out.old" && umount -l "$out" && rmdir "$out" && mv "$out.old" "$out" && exit $status"#;
        if run("sh", &["-c", "unshare -Urm mount -t tmpfs none /tmp"], b"").status != Some(0) {
            return say_skipped("the full disk, since this user may not mount a file system in a namespace");
        }
        let (out, room) = (text(&self.out), (4 * self.rng.between(0, 40)).to_string());
        let command = ["-Urm", "sh", "-c", SCRIPT, "sh", out, &room, IRMUT, "fuzz", "--jobs=1", "--out", out];
        let ran = run("unshare", &[&command[..], &Self::arguments()].concat(), b"");
        let is_named = ran.stderr.contains("No space left") || ran.stderr.contains("the disk is full");
        assert!(ran.status == Some(2) && is_named, "{:?} {}", ran.status, ran.stderr);
    }

    fn damage_a_file(&mut self) {
        let of_findings =
            |name| files(&self.out.join("findings")).iter().map(|folder| folder.join(name)).collect();
        let kinds: [BTreeSet<_>; 4] = [
            files(&self.out).into_iter().filter(|file| file.ends_with("stats.json")).collect(),
            of_findings("finding.json"),
            files(&self.out.join("pending")),
            files(&self.out.join("corpus")),
        ];
        for file in kinds.into_iter().filter_map(|files| self.rng.pick(files).ok()).collect::<Vec<_>>() {
            let mut bytes = fs::read(&file).unwrap();
            match self.rng.below(3) {
                0 => bytes.clear(),
                1 => bytes.truncate(self.rng.below(bytes.len() / 2 + 1)),
                _ => bytes.fill(0),
            }
            fs::write(&file, bytes).unwrap();
            // Only its count of hits goes with a finding's record.
            self.hits.entry(file.parent().unwrap().to_owned()).and_modify(|hits| *hits = 1);
            let keeps_hits = !file.ends_with("finding.json");
            self.true_alarms.retain(|alarm| *alarm != file && (keeps_hits || alarm.exists()));
            self.false_alarms.retain(|_, alarm| *alarm != file);
            self.damaged.insert(file);
        }
        let mut campaign = self.start(&[]);
        campaign.line_with("fuzzing");
        self.wait_for_some_work();
        self.end(campaign);
    }

    /// The shared folder is away for a while, as a network's may be, and the peer must still get every input.
    fn lose_the_shared_folder(&mut self) {
        let [share, away, peer_out] = ["share", "away", "peer"].map(|name| self.out.with_extension(name));
        let mut campaign = self.start(&["--share", text(&share)]);
        campaign.line_with("fuzzing");
        let peer = Running::campaign(&peer_out, &["--passes", HARMLESS, "--share", text(&share)]);
        wait_until("both have joined", || files(&share).len() == 2);
        fs::rename(&share, &away).unwrap();
        campaign.line_with("cannot share inputs");
        self.wait_for_some_work();
        fs::rename(&away, &share).unwrap();
        let whole = files(&self.out.join("corpus")).into_iter().filter(|file| !self.damaged.contains(file));
        let sent: BTreeSet<_> = whole.map(|file| file.file_name().unwrap().to_owned()).collect();
        wait_until("the peer has every input", || sent.is_subset(&names(&peer_out.join("corpus"))));
        self.end(peer);
        self.end(campaign);
        [peer_out, share].iter().for_each(|folder| fs::remove_dir_all(folder).unwrap());
    }

    fn check(&mut self) {
        wait_until("its processes end", || processes(&self.out).is_empty());

        let corpus = files(&self.out.join("corpus"));
        assert!(self.corpus.is_subset(&corpus), "an input was lost");
        for new in corpus.difference(&self.corpus) {
            assert!(is_sealed(&fs::read(new).unwrap()), "{new:?} is not whole");
        }
        self.corpus = corpus;

        let (mut hits, mut causes) = (BTreeMap::new(), BTreeSet::new());
        for folder in files(&self.out.join("findings")) {
            let record = json(&folder.join("finding.json"));
            assert!(causes.insert(record["cause"].to_string()), "{folder:?} has the cause of another");
            assert!(["reduced.ll", "original.ll", "report.md"].iter().all(|name| folder.join(name).exists()));
            hits.insert(folder, record["hits"].as_u64().unwrap());
        }
        for (folder, earlier) in &self.hits {
            assert!(hits.get(folder) >= Some(earlier), "{folder:?} was lost, or its hits were");
        }
        let of_planted =
            hits.iter().find(|(folder, _)| text(folder).contains(CRASHES)).map_or(0, |(_, hits)| *hits);
        let triaged = self.true_alarms.iter().filter(|alarm| !alarm.exists()).count();
        assert!(of_planted >= triaged as u64, "an alarm was lost");
        self.hits = hits;

        let unconfirmed = files(&self.out.join("unconfirmed"));
        let unconfirmed: String = unconfirmed.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
        for (number, alarm) in &self.false_alarms {
            assert!(
                alarm.exists() || unconfirmed.contains(&format!("@planted{number}(")),
                "{alarm:?} was lost"
            );
        }
    }

    fn check_that_every_finding_is_real(&self) {
        let ran = irmut(&["replay", text(&self.out), "--plugin", planted_plugin()], "");
        assert_eq!(
            ran.stdout.matches(": still fires: ").count(),
            self.hits.len(),
            "{}{}",
            ran.stdout,
            ran.stderr
        );
        eprintln!("findings={} inputs={}", self.hits.len(), self.corpus.len());
    }
}
