//! The bugs of `corpus/regressions`, which are built in so that a finding can be labelled as known.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt;
use std::time::Duration;

use irmut_corpus::{REGRESSIONS, Seed};
use irmut_ir::Module;
use irmut_run::facts::{FOLD_COUNTED_PASS, engine, infers_attributes, rewrites_regions};
use irmut_run::{Job, Kind, Passes, RunError, opening_comment};
use serde::{Deserialize, Serialize};

use crate::change::{Families, computing, families};
use crate::known::BRIEF;
use crate::pattern::words;
use crate::{Cause, Reduced, Reducer};

/// Learning a known bug's cause takes a few runs, so only the closest are tried.
const MAX_CANDIDATES: usize = 4;
/// The percentage of traits from which two modules look like one bug.
const ALIKE: usize = 75;

/// A bug that irmut has found before.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KnownBug {
    /// Its file in irmut's `corpus/regressions`.
    pub file: String,
    /// The versions of LLVM on which that was seen to fire.
    pub live: Vec<String>,
    /// The address of its thread in LLVM's tracker, if one was found.
    pub thread: Option<String>,
    /// The major version of LLVM whose LangRef made it legal, if one did.
    pub legal_from: Option<String>,
    /// The newest major version on which the file was run, if the bug is not live there.
    #[serde(default)]
    pub gone_in: Option<u32>,
}

/// What is left to do about a known bug.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// Somebody should file it.
    Unreported,
    /// LLVM's tracker has a thread on it.
    Reported,
    /// It is gone in a later LLVM than the one that showed it.
    Fixed,
}

impl Standing {
    /// A few words for a label.
    pub fn words(self) -> &'static str {
        match self {
            Self::Unreported => "seen by irmut, but no thread",
            Self::Reported => "reported upstream",
            Self::Fixed => "fixed in a later release",
        }
    }
}

/// The newest LLVM that the list was run on. Those bugs that need assertions were only run on an older one.
const NEWEST_TRIED: u32 = 23;

fn major(version: &str) -> Option<u32> {
    version.split('.').next()?.parse().ok()
}

impl KnownBug {
    fn of(regression: &Seed) -> Self {
        let value = |key| opening_comment(regression.text.as_bytes(), key);
        Self {
            file: regression.name.to_owned(),
            live: value("live:").unwrap_or_default().split_whitespace().map(str::to_owned).collect(),
            thread: value("thread:"),
            legal_from: value("legal:"),
            gone_in: Some(NEWEST_TRIED).filter(|&newest| {
                value("needs:").is_none()
                    && value("live:")
                        .unwrap_or_default()
                        .split_whitespace()
                        .all(|it| major(it) < Some(newest))
            }),
        }
    }

    /// For a finding on this version of LLVM.
    pub fn standing(&self, llvm: &str) -> Standing {
        match self.thread {
            _ if self.gone_in.is_some() && self.gone_in > major(llvm) => Standing::Fixed,
            Some(_) => Standing::Reported,
            None => Standing::Unreported,
        }
    }
}

impl fmt::Display for KnownBug {
    /// A few sentences, which end in the thread's address if there is one.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "It is known to irmut as `{}`, live in LLVM {}.", self.file, self.live.join(" and "))?;
        self.legal_from.iter().try_for_each(|version| write!(out, " From LLVM {version} on it is legal."))?;
        if let (Some(version), None) = (self.gone_in, &self.legal_from) {
            write!(out, " It is gone in LLVM {version}.")?;
        }
        match &self.thread {
            Some(thread) => write!(out, " Its thread: {thread}"),
            None => write!(out, " irmut knows of no thread for it."),
        }
    }
}

/// What the catalogue says of a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Match {
    Is(KnownBug),
    /// It has the cause of this one, but such a cause can stand for several bugs. Or it only looks like it.
    MayBe(KnownBug),
}

impl Reduced {
    pub(crate) fn label(&mut self, found: Option<Match>) {
        (self.known, self.resembles) = match found {
            Some(Match::Is(bug)) => (Some(bug), None),
            Some(Match::MayBe(bug)) => (None, Some(bug)),
            None => (None, None),
        };
    }
}

/// What the known bugs that have been tried so far show on one subject, by name and by the back end that was tried.
#[derive(Default)]
pub(crate) struct Catalogue(HashMap<(&'static str, Option<String>), Option<Reduced>>);

/// The operations of a module with their numbers, but for those that only count, branch and compute addresses.
fn work(text: &str) -> Option<Vec<String>> {
    use irmut_ir::Opcode::{Add, Br, GetElementPtr, ICmp, Phi, SExt, Trunc, ZExt};
    let module = Module::parse(text).ok()?;
    let work = computing(&module)
        .filter(|it| !matches!(it.opcode(), Add | Br | GetElementPtr | ICmp | Phi | SExt | Trunc | ZExt));
    let mut work = Vec::from_iter(work.flat_map(|it| families(&[it])));
    work.sort();
    Some(work)
}

/// Whether a cause that two findings share shows them to be one bug. That of a wrong loop, tree or
/// deduced attribute says little.
fn is_telling(known: &Reduced, found: &Reduced) -> bool {
    let Cause { kind, place, what } = &found.cause;
    let is_vague = *kind == Kind::Miscompile
        && (rewrites_regions(place) && what.ends_with(']') || infers_attributes(place));
    !is_vague || work(&known.built_in_text) == work(&found.built_in_text)
}

/// A module's operations, and for a back end its types and globals, which matter as much there.
fn traits(module: &Module, is_for_back_end: bool) -> Families {
    let mut traits = families(&computing(module).collect::<Vec<_>>());
    if is_for_back_end {
        traits.extend(words(module));
        traits.extend((!module.globals().is_empty()).then(|| "a global".to_owned()));
    }
    traits
}

/// The percentage of their traits that they share, if the regression runs where the finding lies.
fn likeness(regression: &Seed, reduced: &Reduced, own: &Families) -> Option<usize> {
    // A hang takes seconds to show, and two kinds are one bug only where an assertion fails first.
    let kind = opening_comment(regression.text.as_bytes(), "kind:")?;
    let is_checked_first = reduced.needs_assertions() && kind != Kind::Hang.name();
    if kind != reduced.cause.kind.name() && !is_checked_first {
        return None;
    }
    let job = Job::default().with_comments(regression.text.as_bytes()).ok()?;
    let is_there = match (job.generates_code(), reduced.job.generates_code()) {
        (true, true) => true,
        (false, false) => Passes::parse(job.passes())
            .names()
            .into_iter()
            .any(|it| engine(it) == engine(&reduced.cause.place)),
        _ => false,
    };
    let theirs =
        traits(&is_there.then(|| Module::parse(regression.text).ok())??, reduced.job.generates_code());
    let share = 100 * (own.intersection(&theirs).count() + 1) / (own.union(&theirs).count() + 1);
    if job.generates_code() && !is_for_its_back_end(&job, reduced) {
        return share.checked_sub(1).filter(|_| share >= ALIKE);
    }
    // instcombine alone has dozens.
    Some(share).filter(|&share| share >= 40 || reduced.cause.place != FOLD_COUNTED_PASS)
}

fn is_for_its_back_end(job: &Job, reduced: &Reduced) -> bool {
    job.triple.as_ref().is_some_and(|triple| triple.split('-').next() == reduced.triple.split('-').next())
}

impl Catalogue {
    /// The known bug that has the cause of `reduced`, or lies in the same place.
    pub fn look_up(&mut self, reduced: &Reduced) -> Result<Option<Match>, RunError> {
        let own = Module::parse(&reduced.built_in_text)
            .map(|module| traits(&module, reduced.job.generates_code()))
            .unwrap_or_default();
        let mut candidates: Vec<_> =
            REGRESSIONS.iter().filter_map(|it| Some((likeness(it, reduced, &own)?, it))).collect();
        candidates.sort_by_key(|(share, _)| std::cmp::Reverse(*share));
        candidates.truncate(MAX_CANDIDATES);
        let reducer = Reducer { sandbox: BRIEF, budget: Duration::ZERO };
        let mut likely = None;
        for (position, &(share, regression)) in candidates.iter().enumerate() {
            let Some(known) = self.shown_here(regression, reduced, reducer)? else { continue };
            let (has_cause, has_kind) =
                (known.cause.is_one_with(&reduced.cause), known.cause.kind == reduced.cause.kind);
            let mut is_it = has_cause && is_telling(known, reduced);
            // One fold can be wrong in two ways.
            let is_as_bad = has_kind && known.finding.severity() == reduced.finding.severity();
            if let Some(location) = reduced.location().filter(|_| position == 0 && !is_it && is_as_bad)
                && !rewrites_regions(&known.cause.place)
            {
                reducer.study(known, &[])?;
                is_it = known.location().is_some_and(|theirs| theirs.is_same(location));
            }
            if is_it {
                return Ok(Some(Match::Is(KnownBug::of(regression))));
            }
            likely = likely.or((has_cause || has_kind && share >= ALIKE).then_some(regression));
        }
        Ok(likely.map(|regression| Match::MayBe(KnownBug::of(regression))))
    }

    /// What a known bug shows on the target of `reduced`. A file may crash there for a reason that has nothing to
    /// do with its bug, so a crash only counts if it is the one that the file shows on its own target.
    fn shown_here(
        &mut self,
        regression: &Seed,
        reduced: &Reduced,
        reducer: Reducer,
    ) -> Result<Option<&mut Reduced>, RunError> {
        let here = self.shown_by(regression, reduced, true, reducer)?.map(|known| known.cause.clone());
        if let Some(here) = here.filter(|cause| cause.kind != Kind::Miscompile)
            && self.shown_by(regression, reduced, false, reducer)?.is_none_or(|it| it.cause.what != here.what)
        {
            return Ok(None);
        }
        self.shown_by(regression, reduced, true, reducer)
    }

    /// What a known bug shows on the LLVM of `reduced`. One of another back end may lie in code that all share, so it `may_move` to this one.
    fn shown_by(
        &mut self,
        regression: &Seed,
        reduced: &Reduced,
        may_move: bool,
        reducer: Reducer,
    ) -> Result<Option<&mut Reduced>, RunError> {
        let input = regression.text.as_bytes();
        let job = Job::on(&reduced.job.subject).with_comments(input).map_err(RunError::Ours)?;
        let is_moved = may_move && job.generates_code() && !is_for_its_back_end(&job, reduced);
        Ok(
            match self.0.entry((regression.name, is_moved.then(|| reduced.job.comments() + &reduced.triple)))
            {
                Entry::Occupied(shown) => shown.into_mut(),
                Entry::Vacant(place) => {
                    let job = match is_moved {
                        true => Job { triple: Some(reduced.triple.clone()), ..reduced.job.clone() },
                        false => Job { is_foreign: false, ..job }.fitted_to(input),
                    };
                    place.insert(match reducer.reduce(&job, input) {
                        Err(RunError::Unusable(_) | RunError::Ours(_)) => None,
                        shown => shown?,
                    })
                }
            }
            .as_mut(),
        )
    }
}
