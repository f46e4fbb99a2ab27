//! A campaign from the library. This is the file's only test, since a campaign forks.

use irmut_campaign::{Campaign, Event, Guidance, Scope};
use irmut_mutation::{Mutation, Outcome, Registry, Strategy};

struct Reckless;

impl Strategy for Reckless {
    fn name(&self) -> &'static str {
        "reckless"
    }

    fn summary(&self) -> &'static str {
        "Adds a function, or else aborts"
    }

    fn mutate(&self, mutation: &Mutation<'_>) -> Outcome {
        if mutation.rng().chance(1) {
            std::process::abort();
        }
        mutation.new_function();
        Ok(())
    }
}

#[test]
fn a_crash_in_a_strategy_is_ours_and_the_campaign_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let mut registry = Registry::default();
    registry.register(Reckless, 1).unwrap();
    let mut campaign = Campaign::new(folder.path());
    campaign.scope = Scope::Named(vec![irmut_run::Job::default().with_passes("no-op-module")]);
    campaign.guidance = Guidance::Passes;
    let mut notes = String::new();
    let summary = campaign.run(registry, |event| match event {
        Event::Note(note) => notes += &note,
        Event::Progress(summary) if summary.faults >= 3 => {
            signal_hook::low_level::raise(signal_hook::consts::SIGINT).unwrap();
        }
        _ => {}
    });
    let summary = summary.unwrap();
    assert!(summary.faults >= 3 && summary.findings.is_empty(), "{summary:?}");
    assert!(summary.stats.strategies["reckless"].applied > 0);
    assert!(notes.contains("a fault in irmut, not in LLVM"), "{notes}");
    assert!(std::fs::read_dir(folder.path().join("faults")).unwrap().count() > 0);
}
