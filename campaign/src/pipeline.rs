//! The pipelines and back ends of a campaign, ready to run.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use irmut_run::facts::is_experimental;
use irmut_run::{Harness, Job, Passes};
use xxhash_rust::xxh3::xxh3_64;

use crate::lessons::Learnt;
use crate::own_pipelines::{Named, drawn_from_sources};
use crate::shape::Shape;
use crate::shares::Due;
use crate::tuning::{SizePolicy, shares};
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
    /// The tests that name it, if it is not to run those of other pipelines.
    pub tests: Vec<PathBuf>,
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
                    Self::add_stop(&mut pipelines, harness, stop.shape, stop.share);
                }
                if let Some((named, folder)) =
                    drawn_from_sources(common, campaign.seed).filter(|_| !pipelines.is_empty())
                {
                    let count = named
                        .into_iter()
                        .filter_map(|it| Self::add_drawn(&mut pipelines, campaign, it))
                        .count();
                    tell(format!(
                        "the tour also draws on a sample of the tests in {}, with {count} of their pipelines",
                        folder.display()
                    ));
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
            let tests =
                campaign.named_by_seeds.iter().find(|it| it.job == *job).map_or(&[][..], |it| &it.tests);
            let due = Due { share: (tests.len().max(1) as f32).sqrt(), ..Due::EQUAL };
            Self::add(&mut pipelines, harness, shape, due).tests.extend_from_slice(tests);
        }
        if pipelines.is_empty() { Err(CampaignError::NoPipeline) } else { Ok(pipelines) }
    }

    fn add_stop(pipelines: &mut Vec<Self>, harness: Harness, shape: Shape, share: f32) -> &mut Self {
        let earns = !Passes::parse(harness.passes()).names().into_iter().any(is_experimental);
        Self::add(pipelines, harness, shape, Due { share, adapts: true, earns })
    }

    /// `None` if the subject does not take the pipeline.
    fn add_drawn(pipelines: &mut Vec<Self>, campaign: &Campaign, Named { job, tests }: Named) -> Option<()> {
        let (harness, share) =
            (campaign.harness(&job).ok()?, shares::OF_ONE_TEST * (tests.len() as f32).sqrt());
        let shape = tour::shape_of(harness.passes());
        Self::add_stop(pipelines, harness, shape, share).tests.extend(tests);
        Some(())
    }

    /// Gives the pipeline, which may have been there already.
    fn add(pipelines: &mut Vec<Self>, harness: Harness, shape: Shape, due: Due) -> &mut Self {
        let job = harness.job();
        let mut name = job.codegen().map_or(harness.passes().to_owned(), |codegen| codegen.to_string());
        if harness.target().is_forced() {
            name += &format!(" -mtriple={}", harness.target().triple());
        }
        name.extend(job.flags().iter().map(|option| format!(" {option}")));
        match pipelines.iter().position(|earlier| earlier.name == name) {
            Some(earlier) if pipelines[earlier].shape == shape => return &mut pipelines[earlier],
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
            tests: Vec::new(),
        });
        pipelines.last_mut().expect("it has just been added")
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
