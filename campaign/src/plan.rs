//! What every process knows from the start: the pipelines, and the first entries of the corpus.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use irmut_ir::Module;
use irmut_run::Harness;
use irmut_run::Passes;
use irmut_run::facts::is_experimental;
use xxhash_rust::xxh3::xxh3_64;

use crate::folder::Folder;
use crate::lessons::Learnt;
use crate::loader::{Loader, Shape};
use crate::message::Input;
use crate::seeds::{Seeds, Skipped};
use crate::shares::Due;
use crate::tour::shape_of;
use crate::tuning::SizePolicy;
use crate::{Campaign, CampaignError, Event};

/// One pipeline of the campaign.
pub struct PipelineState {
    pub harness: Harness,
    /// The pipeline as a user would write it.
    pub name: String,
    /// Marks its inputs on disk and between campaigns.
    pub label: u32,
    /// Kept here because each mutant needs it, and the harness would parse the pipeline again.
    pub takes_scalable_vectors: bool,
    pub size_policy: SizePolicy,
    pub shape: crate::shape::Shape,
    pub due: Due,
    /// What a run typically takes.
    pub run_time: Duration,
    pub learnt: Learnt,
}

impl PipelineState {
    pub fn is_toured(&self) -> bool {
        self.due.adapts
    }

    pub fn all(campaign: &Campaign) -> Result<Vec<Self>, CampaignError> {
        let mut pipelines: Vec<Self> = Vec::new();
        for pipeline in &campaign.pipelines {
            if pipeline.subject != campaign.subject() {
                return Err(CampaignError::SeveralSubjects);
            }
            let harness = Harness::new(pipeline)?;
            if let Some(baseline) = &campaign.baseline {
                let mut compared = pipeline.clone();
                compared.subject = baseline.clone();
                Harness::new(&compared).map_err(CampaignError::Baseline)?;
            }
            let mut name = pipeline.codegen.as_ref().map_or(harness.passes().to_owned(), ToString::to_string);
            if harness.target().is_forced() {
                name += &format!(" -mtriple={}", harness.target().triple());
            }
            name.extend(pipeline.options.iter().map(|option| format!(" {option}")));
            if pipelines.iter().all(|state| state.name != name) {
                let stop = campaign.stops.iter().find(|stop| stop.pipeline == *pipeline);
                let shape = stop.map_or_else(|| shape_of(harness.passes()), |stop| stop.shape);
                let earns = !Passes::parse(harness.passes()).names().into_iter().any(is_experimental);
                pipelines.push(Self {
                    size_policy: SizePolicy::of(&harness, shape),
                    shape,
                    due: stop.map_or(Due::EQUAL, |stop| Due { share: stop.share, adapts: true, earns }),
                    run_time: Duration::from_millis(1),
                    takes_scalable_vectors: harness.takes_scalable_vectors(),
                    learnt: Learnt::new(&[], harness.settings(), harness.target().triple()),
                    harness,
                    label: xxh3_64(name.as_bytes()) as u32,
                    name,
                });
            }
        }
        if pipelines.is_empty() { Err(CampaignError::NoPipeline) } else { Ok(pipelines) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A function of the user's.
    UserSeed,
    BuiltInSeed,
    /// It reached new code in this pipeline, earlier or elsewhere.
    Imported,
    /// It is from another pipeline, and only becomes a parent if it reaches new code in this one.
    Foreign,
    /// A worker of this campaign has run it and kept it.
    Found,
}

impl Origin {
    /// Whether some campaign has run the entry in this pipeline.
    pub fn has_run(self) -> bool {
        matches!(self, Self::Imported | Self::Found)
    }
}

/// An input for one pipeline. Every worker numbers them alike.
#[derive(Clone)]
pub struct CorpusEntry {
    pub pipeline: usize,
    pub origin: Origin,
    pub promise: f32,
    /// The way to it from one of the user's tests, if it came from one.
    pub descent: Option<Arc<irmut_findings::Origin>>,
    /// Some of the blocks that it was the first to reach.
    pub goals: Vec<u32>,
    pub bitcode: Arc<[u8]>,
}

/// How many of a tour's pipelines try the inputs of others. All of them would take hours.
const TRYING_FOREIGN: usize = 2;

impl CorpusEntry {
    /// An entry for the pipeline with this label, or else one for each pipeline.
    pub fn labelled(
        pipelines: &[PipelineState],
        label: Option<u32>,
        origin: Origin,
        promise: f32,
        bitcode: Arc<[u8]>,
    ) -> impl Iterator<Item = Self> + use<> {
        let own = pipelines.iter().position(|state| Some(state.label) == label);
        let trying = if pipelines.iter().any(PipelineState::is_toured) { TRYING_FOREIGN } else { usize::MAX };
        let (pipelines, origin) =
            own.map_or((0..pipelines.len().min(trying), Origin::Foreign), |own| (own..own + 1, origin));
        pipelines.map(move |pipeline| Self {
            pipeline,
            origin,
            promise,
            descent: None,
            goals: Vec::new(),
            bitcode: bitcode.clone(),
        })
    }
}

/// A corpus entry that was on disk at the start. One that a user put there has no label.
pub struct Stored {
    pub label: Option<u32>,
    pub bitcode: Arc<[u8]>,
}

impl Stored {
    pub fn input(&self) -> Option<Input<'_>> {
        Some(Input {
            label: self.label?,
            promise: 1.0,
            bitcode: &self.bitcode,
            on_aim: None,
            goals: &[],
            origin: &[],
        })
    }
}

pub fn read_stored(folder: &Folder, loader: &mut Loader<'_>) -> Result<Vec<Stored>, CampaignError> {
    let (files, labels): (Vec<_>, Vec<_>) = folder.corpus()?.into_iter().unzip();
    let (mut stored, mut skipped) = (Vec::new(), Skipped::default());
    for ((path, label), loaded) in
        files.iter().zip(labels).zip(loader.load(&files, Shape::Whole, "corpus files")?)
    {
        match loaded {
            Ok(modules) => stored.extend(modules.into_iter().map(|(_, bitcode)| Stored { label, bitcode })),
            Err(cause) => skipped.add(path, &cause),
        }
    }
    let resuming = (!stored.is_empty()).then(|| format!("resuming from {} inputs", stored.len()));
    resuming.into_iter().chain(skipped.note("corpus file")).for_each(|note| (loader.tell)(Event::Note(note)));
    Ok(stored)
}

/// The user's seeds first, since entries get their first run in this order.
pub fn first_entries(pipelines: &[PipelineState], seeds: &Seeds, stored: &[Stored]) -> Vec<CorpusEntry> {
    // An older LLVM does not know all of them.
    let built_in = irmut_corpus::SEEDS.iter().filter_map(|seed| {
        Some((Origin::BuiltInSeed, seed.name, Module::parse(seed.text).ok()?.to_bitcode().into()))
    });
    let own =
        seeds.modules.iter().zip(&seeds.names).map(|(code, name)| (Origin::UserSeed, &**name, code.clone()));
    let seeds = own.chain(built_in).flat_map(|(origin, name, bitcode): (_, &str, Arc<[u8]>)| {
        let is_own = origin == Origin::UserSeed;
        let descent = is_own.then(|| Arc::new(irmut_findings::Origin::new(name.to_owned())));
        let fits = move |&pipeline: &usize| {
            is_own || !pipelines[pipeline].is_toured() || pipelines[pipeline].shape.fits(name)
        };
        (0..pipelines.len()).filter(fits).map(move |pipeline| CorpusEntry {
            pipeline,
            origin,
            promise: 1.0,
            descent: descent.clone(),
            goals: Vec::new(),
            bitcode: bitcode.clone(),
        })
    });
    let stored = stored.iter().flat_map(|input| {
        CorpusEntry::labelled(pipelines, input.label, Origin::Imported, 1.0, input.bitcode.clone())
    });
    let mut seen = HashSet::new();
    seeds.chain(stored).filter(|entry| seen.insert((entry.pipeline, xxh3_64(&entry.bitcode)))).collect()
}
