//! What a campaign knows, before its first run, about how much of what is asked it can test.

use std::collections::BTreeSet;

use irmut_findings::LastCampaign;
use irmut_ir::Module;
use irmut_run::facts::may_change;

use crate::Campaign;
use crate::message::Input;
use crate::pipeline::Pipeline;

/// The targets of the named back ends and of their seeds whose code nothing here can run. A tour only asks
/// for what the machine has.
fn not_run(pipelines: &mut [Pipeline], seeds: &[Input]) -> Vec<String> {
    let (mut of_seeds, mut lacked) = (None, BTreeSet::new());
    for Pipeline { harness, .. } in pipelines.iter_mut().filter(|it| it.is_back_end() && !it.is_toured()) {
        let mut triples = BTreeSet::from([harness.target().triple().to_owned()]);
        if !harness.target().is_forced() {
            let read = || {
                BTreeSet::from_iter(
                    seeds.iter().filter_map(|seed| Some(Module::parse(&seed.bitcode).ok()?.triple())),
                )
            };
            triples.extend(of_seeds.get_or_insert_with(read).iter().filter(|own| !own.is_empty()).cloned());
        }
        lacked.extend(triples.into_iter().filter(|triple| harness.lacks_machine_for(triple)));
    }
    lacked.into_iter().collect()
}

pub fn undertaking(
    campaign: &Campaign,
    pipelines: &mut [Pipeline],
    seeds: &[Input],
    started: String,
) -> LastCampaign {
    let is_judged = |it: &Pipeline| it.harness.job().oracle.is_some() && may_change(it.harness.passes());
    let patch = campaign.patch.as_ref();
    LastCampaign {
        started: Some(started),
        subject: campaign.subject().full_name(),
        baseline: campaign.baseline.as_ref().map(|baseline| baseline.full_name()),
        verdicts: pipelines.iter().any(is_judged).then_some(0),
        not_run: not_run(pipelines, seeds),
        newer_than_build: patch.map(|patch| patch.newer_than_build.clone()).unwrap_or_default(),
        lacks_line_tables: patch.is_some_and(|patch| patch.changes_code && patch.code.is_none()),
        ..LastCampaign::default()
    }
}
