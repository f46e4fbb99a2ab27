//! `irmut report`, which writes a campaign's HTML page.

use std::path::PathBuf;

use irmut_findings::{html_report, write_atomically};

use crate::files::{failure_in, note, print};
use crate::status::{CommandResult, Status};

#[derive(clap::Args)]
pub struct Args {
    /// A campaign's folder
    dir: PathBuf,

    /// Where the page goes [default: DIR/report.html]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args) -> CommandResult {
    std::fs::read_dir(&args.dir).map_err(|error| failure_in(&args.dir, error))?;
    if !["findings", "stats.json"].iter().any(|name| args.dir.join(name).exists()) {
        return Err(failure_in(&args.dir, "not a campaign's folder: it has neither findings nor stats.json"));
    }
    let page = html_report(&args.dir)?;
    let path = args.output.clone().unwrap_or_else(|| args.dir.join("report.html"));
    if path.as_os_str() == "-" {
        print(page)?;
    } else {
        write_atomically(&path, page.as_bytes())
            .map_err(|error| failure_in(&path, format!("cannot write: {error}")))?;
        note(format!("wrote {}", path.display()));
    }
    Ok(Status::Done)
}
