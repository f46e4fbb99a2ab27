//! The flag that hides the lesser findings.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use irmut_findings::Severity;

#[derive(clap::Args)]
#[command(next_help_heading = "What counts as a finding")]
pub struct MinSeverity {
    /// Findings below this are not shown, and do not set the exit status
    #[arg(
        long = "min-severity",
        value_name = "S",
        default_value_t,
        value_parser = PossibleValuesParser::new(Severity::ALL.iter().map(|severity| severity.name()))
            .try_map(|name| name.parse::<Severity>())
    )]
    pub least: Severity,
}
