//! The bugs of `corpus/regressions`, which are built in so that a finding can be labelled as known.

use std::collections::HashMap;
use std::fmt;
use std::time::Duration;

use irmut_corpus::{REGRESSIONS, Seed};
use irmut_ir::Module;
use irmut_run::facts::{FOLD_COUNTED_PASS, engine, rewrites_regions};
use irmut_run::{Job, Passes, RunError, opening_comment};
use serde::{Deserialize, Serialize};

use crate::change::{Families, computing, families};
use crate::known::BRIEF;
use crate::pattern::words;
use crate::{Reduced, Reducer};

/// Learning a known bug's cause takes a few runs, so only the closest are tried.
const MAX_CANDIDATES: usize = 3;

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
}

impl KnownBug {
    fn of(regression: &Seed) -> Self {
        let value = |key| opening_comment(regression.text.as_bytes(), key);
        Self {
            file: regression.name.to_owned(),
            live: value("live:").unwrap_or_default().split_whitespace().map(str::to_owned).collect(),
            thread: value("thread:"),
            legal_from: value("legal:"),
        }
    }
}

impl fmt::Display for KnownBug {
    /// A few sentences, which end in the thread's address if there is one.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "It is known to irmut as `{}`, live in LLVM {}.", self.file, self.live.join(" and "))?;
        self.legal_from.iter().try_for_each(|version| write!(out, " From LLVM {version} on it is legal."))?;
        match &self.thread {
            Some(thread) => write!(out, " Its thread: {thread}"),
            None => write!(out, " irmut knows of no thread for it."),
        }
    }
}

/// What the known bugs that have been tried so far show on one subject.
#[derive(Default)]
pub(crate) struct Catalogue(HashMap<&'static str, Option<Reduced>>);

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
    let job = Job::default().with_comments(regression.text.as_bytes()).ok()?;
    let is_there = match (job.generates_code(), reduced.job.generates_code()) {
        (true, true) => job.triple?.split('-').next() == reduced.triple.split('-').next(),
        (false, false) => Passes::parse(job.passes())
            .names()
            .into_iter()
            .any(|it| engine(it) == engine(&reduced.cause.place)),
        _ => false,
    };
    let theirs =
        traits(&is_there.then(|| Module::parse(regression.text).ok())??, reduced.job.generates_code());
    let share = 100 * (own.intersection(&theirs).count() + 1) / (own.union(&theirs).count() + 1);
    // instcombine alone has dozens.
    Some(share).filter(|&share| share >= 40 || reduced.cause.place != FOLD_COUNTED_PASS)
}

impl Catalogue {
    /// The known bug that has the cause of `reduced`, or lies in the same place.
    pub fn look_up(&mut self, reduced: &Reduced) -> Result<Option<KnownBug>, RunError> {
        let own = Module::parse(&reduced.built_in_text)
            .map(|module| traits(&module, reduced.job.generates_code()))
            .unwrap_or_default();
        let mut candidates: Vec<_> =
            REGRESSIONS.iter().filter_map(|it| Some((likeness(it, reduced, &own)?, it))).collect();
        candidates.sort_by_key(|(share, _)| std::cmp::Reverse(*share));
        candidates.truncate(MAX_CANDIDATES);
        let reducer = Reducer { sandbox: BRIEF, budget: Duration::ZERO };
        for (_, regression) in &candidates {
            if !self.0.contains_key(regression.name) {
                let input = regression.text.as_bytes();
                let job = Job::on(&reduced.job.subject).with_comments(input).map_err(RunError::Ours)?;
                let shown = match reducer.reduce(&Job { is_foreign: false, ..job }.fitted_to(input), input) {
                    Err(RunError::Unusable(_) | RunError::Ours(_)) => None,
                    shown => shown?,
                };
                self.0.insert(regression.name, shown);
            }
            if self.0[regression.name].as_ref().is_some_and(|known| known.cause.is_one_with(&reduced.cause)) {
                return Ok(Some(KnownBug::of(regression)));
            }
        }
        let (Some(location), Some((_, closest))) = (reduced.location(), candidates.first()) else {
            return Ok(None);
        };
        let Some(Some(known)) = self.0.get_mut(closest.name) else { return Ok(None) };
        if known.cause.kind != reduced.cause.kind || rewrites_regions(&known.cause.place) {
            return Ok(None);
        }
        reducer.study(known, &[])?;
        Ok(known.location().filter(|theirs| theirs.is_same(location)).map(|_| KnownBug::of(closest)))
    }
}
