//! One run for a user to read, with what only more runs or a look at the module can tell of a back end.

use irmut_oracle::Reason;
use irmut_run::{Harness, Outcome, RunError, Sandbox};

use crate::refusal::{Refusal, refusal};
use crate::wrong_code;

/// As [`Sandbox::run_with_progress`]. A back end's refusal is no finding, and the first function
/// with wrong code is blamed on a part of the back end.
pub fn examine(
    sandbox: Sandbox,
    harness: &mut Harness,
    input: &[u8],
    progress: impl FnMut(usize, usize) + 'static,
) -> Result<Outcome, RunError> {
    let mut outcome = unless_refused(sandbox.run_with_progress(harness, input, progress)?, harness, input);
    if outcome.finding().is_some_and(|finding| wrong_code::is_wrong_code(harness.job(), &finding))
        && let (Ok(module), Some(blame)) = (harness.load(input), outcome.blames().into_iter().next())
    {
        *blame =
            Some(wrong_code::faulty_part(harness.job(), input, &module.triple(), sandbox)?.name().into());
    }
    Ok(outcome)
}

/// Makes an outcome inconclusive if it only says that the target lacks something in `input`.
pub(crate) fn unless_refused(outcome: Outcome, harness: &Harness, input: &[u8]) -> Outcome {
    let refused = match &outcome {
        Outcome::Failed(finding) if harness.job().generates_code() => {
            harness.load(input).ok().and_then(|module| refusal(finding, &module))
        }
        _ => None,
    };
    refused.map_or(outcome, |Refusal { message, .. }| {
        Outcome::Undecided(Reason::Unsupported(format!("the target refuses it: {message}").into()))
    })
}
