//! The pipelines and back ends of a campaign, ready to run.

use std::collections::BTreeMap;
use std::time::Duration;

use irmut_run::facts::is_experimental;
use irmut_run::{Harness, Job, Passes};
use xxhash_rust::xxh3::xxh3_64;

use crate::lessons::Learnt;
use crate::shape::Shape;
use crate::shares::Due;
use crate::tuning::SizePolicy;
use crate::{Campaign, CampaignError, Scope, tour};

/// One pipeline or back end, on code of one shape.
pub struct Pipeline {
    pub harness: Harness,
    /// The pipeline as a user would write it, and its shape if the tour has that text more than once.
    pub name: String,
    /// A hash of the name, which marks the pipeline's inputs on disk and between campaigns.
    pub label: u32,
    /// Each mutant needs this answer, and the harness would parse the pipeline again.
    pub takes_scalable_vectors: bool,
    pub size_policy: SizePolicy,
    pub shape: Shape,
    pub due: Due,
    /// What a run typically takes.
    pub run_time: Duration,
    pub learnt: Learnt,
}

impl Pipeline {
    /// Returns at least one pipeline, and all have the same subject.
    pub fn all(campaign: &Campaign, tell: &mut dyn FnMut(String)) -> Result<Vec<Self>, CampaignError> {
        let mut pipelines = Vec::new();
        let named = match &campaign.scope {
            Scope::Named(named) => &named[..],
            Scope::Tour(common) => {
                let mut left_out = BTreeMap::<String, Vec<String>>::new();
                for stop in tour::stops(common, campaign.seed) {
                    let respelt = |error| {
                        stop.other_spellings.iter().find_map(|job| campaign.harness(job).ok()).ok_or(error)
                    };
                    let harness = match campaign.harness(&stop.job).or_else(respelt) {
                        Ok(harness) => harness,
                        Err(error) => {
                            left_out.entry(error.to_string()).or_default().push(stop.job.summary());
                            continue;
                        }
                    };
                    let earns = !Passes::parse(harness.passes()).names().into_iter().any(is_experimental);
                    let due = Due { share: stop.share, adapts: true, earns };
                    Self::add(&mut pipelines, harness, stop.shape, due);
                }
                for (cause, stops) in left_out.into_iter().filter(|_| !pipelines.is_empty()) {
                    let more = if stops.len() > 1 {
                        format!(" and {} more", stops.len() - 1)
                    } else {
                        String::new()
                    };
                    tell(format!("the tour leaves out `{}`{more}: {cause}", stops[0]));
                }
                // If no stop is left, trying the common job says what is wrong with it.
                if pipelines.is_empty() { std::slice::from_ref(&**common) } else { &[] }
            }
        };
        for job in named {
            if job.subject != named[0].subject {
                return Err(CampaignError::SeveralSubjects);
            }
            let harness = campaign.harness(job)?;
            let shape = tour::shape_of(harness.passes());
            Self::add(&mut pipelines, harness, shape, Due::EQUAL);
        }
        if pipelines.is_empty() { Err(CampaignError::NoPipeline) } else { Ok(pipelines) }
    }

    /// Leaves out a pipeline that is there already.
    fn add(pipelines: &mut Vec<Self>, harness: Harness, shape: Shape, due: Due) {
        let job = harness.job();
        let mut name = job.codegen().map_or(harness.passes().to_owned(), |codegen| codegen.to_string());
        if harness.target().is_forced() {
            name += &format!(" -mtriple={}", harness.target().triple());
        }
        name.extend(job.flags().iter().map(|option| format!(" {option}")));
        match pipelines.iter().find(|earlier| earlier.name == name) {
            Some(earlier) if earlier.shape == shape => return,
            Some(_) => name += &format!(" (on {shape:?})").to_lowercase(),
            None => {}
        }
        pipelines.push(Self {
            size_policy: SizePolicy::of(&harness, shape),
            shape,
            due,
            run_time: Duration::from_millis(1),
            takes_scalable_vectors: harness.takes_scalable_vectors(),
            learnt: Learnt::new(&[], job, harness.target().triple()),
            harness,
            label: xxh3_64(name.as_bytes()) as u32,
            name,
        });
    }

    pub fn is_toured(&self) -> bool {
        self.due.adapts
    }

    pub fn is_back_end(&self) -> bool {
        self.harness.job().generates_code()
    }
}

impl Campaign {
    /// Checks the job against the baseline too.
    fn harness(&self, job: &Job) -> Result<Harness, CampaignError> {
        let harness = Harness::new(job)?;
        if let Some(baseline) = &self.baseline {
            Harness::new(&Job { subject: baseline.clone(), ..job.clone() })
                .map_err(CampaignError::Baseline)?;
        }
        Ok(harness)
    }
}
