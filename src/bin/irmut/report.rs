//! `irmut report`, which writes campaigns up as one HTML page, or for another program.

use std::collections::HashSet;
use std::path::PathBuf;

use irmut_findings::{
    html_report, is_html_report, json_report, junit_report, markdown_comment, write_atomically,
};

use crate::files::{failure_in, note, print};
use crate::severity::MinSeverity;
use crate::status::{CommandResult, Status};

#[derive(clap::Args)]
pub struct Args {
    /// Campaigns' folders; findings with one cause are merged
    #[arg(required = true, value_name = "DIR")]
    dirs: Vec<PathBuf>,

    /// Where the page goes [default: report.html in the first folder]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Write one short comment for a pull request instead [default: to standard output]
    #[arg(long, group = "form")]
    markdown: bool,

    /// Write the findings for a script instead [default: to standard output]
    #[arg(long, group = "form")]
    json: bool,

    /// Write them as JUnit's XML, for a CI system [default: to standard output]
    #[arg(long, group = "form")]
    junit: bool,

    #[command(flatten)]
    severity: MinSeverity,
}

pub fn run(args: &Args) -> CommandResult {
    for dir in &args.dirs {
        std::fs::read_dir(dir).map_err(|error| failure_in(dir, error))?;
        if !["findings", "stats.json"].iter().any(|name| dir.join(name).exists()) {
            return Err(failure_in(dir, "not a campaign's folder: it has neither findings nor stats.json"));
        }
    }
    let (mut dirs, mut seen) = (args.dirs.clone(), HashSet::new());
    dirs.retain(|dir| seen.insert(dir.canonicalize().ok()));
    let is_page = !(args.markdown || args.json || args.junit);
    let path =
        args.output.clone().unwrap_or_else(|| if is_page { dirs[0].join("report.html") } else { "-".into() });
    let is_someone_elses = |page: Vec<u8>| !page.is_empty() && !is_html_report(&page);
    if args.output.is_none() && is_page && std::fs::read(&path).is_ok_and(is_someone_elses) {
        return Err(failure_in(&path, "irmut did not write this; say with -o where the page goes"));
    }
    let write = match args {
        Args { markdown: true, .. } => markdown_comment,
        Args { json: true, .. } => json_report,
        Args { junit: true, .. } => junit_report,
        _ => html_report,
    };
    let page = write(&dirs, args.severity.least, note)?;
    if path.as_os_str() == "-" {
        print(page)?;
    } else {
        write_atomically(&path, irmut::ir::printable(&page).as_bytes())
            .map_err(|error| failure_in(&path, format!("cannot write: {error}")))?;
        note(format!("wrote {}", path.display()));
    }
    Ok(Status::Done)
}
