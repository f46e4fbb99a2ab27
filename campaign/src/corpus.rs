//! The entries of the corpus: the seeds, the stored inputs, and what joins them later.

use std::collections::HashSet;
use std::rc::Rc;

use irmut_ir::Module;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::message::Input;
use crate::own_pipelines::COMMON_PIPELINES;
use crate::pipeline::Pipeline;
use crate::tuning::costly::LARGE_BYTES;

/// How many of a tour's pipelines try the inputs of others. All of them would take hours.
const TRYING_FOREIGN: usize = 2;

/// How an entry came into the corpus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Provenance {
    UserSeed,
    /// One of irmut's seeds, or of the tests that a tour draws from the subject's sources.
    BuiltInSeed,
    /// The entry reached new code in this pipeline, in an earlier campaign or a peer.
    Imported,
    /// The entry is from another pipeline, and only becomes a parent if it reaches new code in this one.
    Foreign,
    /// A worker has run the entry and kept it, and the ledger has its blocks.
    Found,
}

/// An input for one pipeline. Every worker numbers the entries alike.
#[derive(Clone)]
pub struct Entry {
    pub pipeline: usize,
    pub provenance: Provenance,
    pub input: Rc<Input>,
}

impl Entry {
    /// An entry for the pipeline with the input's label, or else one for each pipeline.
    pub fn all_for(
        input: Input,
        provenance: Provenance,
        pipelines: &[Pipeline],
    ) -> impl Iterator<Item = Self> + use<> {
        let trying = if pipelines[0].is_toured() { TRYING_FOREIGN } else { usize::MAX };
        let (numbers, provenance) = match pipelines.iter().position(|it| Some(it.label) == input.label) {
            Some(own) => (own..own + 1, provenance),
            None => (0..pipelines.len().min(trying), Provenance::Foreign),
        };
        let input = Rc::new(input);
        numbers.map(move |pipeline| Self { pipeline, provenance, input: input.clone() })
    }

    /// Whether some campaign has run the entry in this pipeline.
    pub fn has_run(&self) -> bool {
        matches!(self.provenance, Provenance::Imported | Provenance::Found)
    }

    pub fn is_large(&self) -> bool {
        self.input.bitcode.len() > LARGE_BYTES
    }
}

/// The user's seeds come first, since entries get their first run in this order.
pub fn first_entries(
    pipelines: &[Pipeline],
    user_seeds: &[Input],
    drawn: &[Input],
    stored: &[Input],
    of_stored: Provenance,
) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut add_seed = |provenance, input: Input, fits: &dyn Fn(&Pipeline) -> bool| {
        // A rare pipeline of a large folder gets only the tests that name it.
        let is_due = |&(number, pipeline): &(usize, &Pipeline)| match input.label {
            Some(label) => label == pipeline.label,
            None => {
                (number < COMMON_PIPELINES || pipeline.is_toured() || pipeline.tests.is_empty())
                    && fits(pipeline)
            }
        };
        let numbers = Vec::from_iter(pipelines.iter().enumerate().filter(is_due).map(|(number, _)| number));
        let input = Rc::new(input);
        entries.extend(numbers.into_iter().map(|pipeline| Entry {
            pipeline,
            provenance,
            input: input.clone(),
        }));
    };
    user_seeds.iter().for_each(|seed| add_seed(Provenance::UserSeed, seed.clone(), &|_| true));
    drawn.iter().for_each(|seed| add_seed(Provenance::BuiltInSeed, seed.clone(), &|_| true));
    for seed in irmut_corpus::SEEDS {
        // An older LLVM cannot read every seed.
        let Ok(module) = Module::parse(seed.text) else { continue };
        let fits = |pipeline: &Pipeline| !pipeline.is_toured() || pipeline.shape.fits(seed.name);
        add_seed(Provenance::BuiltInSeed, Input::new(None, module.to_bitcode().into()), &fits);
    }
    entries.extend(stored.iter().flat_map(|it| Entry::all_for(it.clone(), of_stored, pipelines)));
    let mut seen = HashSet::new();
    entries.retain(|entry| seen.insert((entry.pipeline, xxh3_64(&entry.input.bitcode))));
    entries
}
