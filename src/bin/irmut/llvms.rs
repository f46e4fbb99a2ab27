//! `irmut llvms`, which lists the LLVMs that `--llvm` can name.

use irmut_run::Subject;
use serde_json::{Value, json};

use crate::files::print;
use crate::status::{CommandResult, Status};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn describe(name: String, subject: &Subject) -> Value {
    json!({
        "name": name,
        "version": subject.version(),
        "path": subject.path().map(|path| path.display().to_string()),
        "assertions": subject.has_assertions(),
        "built_in": subject.is_built_in(),
        "build_id": subject.build_id(),
    })
}

pub fn run(args: &Args) -> CommandResult {
    let built_in = Subject::default();
    let mut rows = vec![describe(built_in.major().to_string(), &built_in)];
    for (path, is_rustcs) in Subject::installed() {
        let shown = path.display().to_string();
        rows.extend(match Subject::named(&path) {
            Ok(subject) if subject.build_id() == built_in.build_id() => None,
            Ok(subject) if is_rustcs => Some(describe("rustc".to_owned(), &subject)),
            // A version stands for the first that has it.
            Ok(subject) if rows.iter().any(|row| row["name"] == subject.major().to_string().as_str()) => {
                Some(describe(shown, &subject))
            }
            Ok(subject) => Some(describe(subject.major().to_string(), &subject)),
            Err(error) => Some(json!({ "path": shown, "error": error.cause() })),
        });
    }
    let line = |row: &Value| {
        let text = |key: &str| row[key].as_str().unwrap_or_default();
        let notes = [("built_in", "built in"), ("assertions", "assertions")];
        let notes = notes.into_iter().filter(|(key, _)| row[key] == true).map(|(_, note)| note);
        let notes: String = notes.chain(row["error"].as_str()).map(|note| format!("  ({note})")).collect();
        let name = if text("name") == text("path") { "its path" } else { text("name") };
        format!("{name:<9} {:<8} {}{notes}\n", text("version"), text("path"))
    };
    match args.json {
        true => print(Value::from(rows).to_string() + "\n")?,
        false => print(format!("--llvm    version  library\n{}", rows.iter().map(line).collect::<String>()))?,
    }
    Ok(Status::Done)
}
