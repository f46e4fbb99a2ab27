//! `irmut strategies`, which lists the strategies and their weights.

use irmut::Entry;

use crate::files::print;
use crate::status::{CommandResult, Status};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> CommandResult {
    let registry = irmut::registry();
    let entries = registry.entries().iter();
    if args.json {
        let describe = |Entry { strategy, weight, back_end_weight }: &Entry| {
            serde_json::json!({
                "name": strategy.name(),
                "weight": weight,
                "back_end_weight": back_end_weight,
                "preserves_semantics": strategy.preserves_semantics(),
                "summary": strategy.summary(),
            })
        };
        print(serde_json::to_string_pretty(&entries.map(describe).collect::<Vec<_>>())? + "\n")?;
    } else {
        let row = |entry: &Entry| {
            format!("{:<20}{:>6}  {}\n", entry.strategy.name(), entry.weight, entry.strategy.summary())
        };
        print(format!("{:<20}WEIGHT  SUMMARY\n{}", "NAME", entries.map(row).collect::<String>()))?;
    }
    Ok(Status::Done)
}
