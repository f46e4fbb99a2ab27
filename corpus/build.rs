//! Lists the `.ll` files of `seeds/` and of `regressions/`, in sorted order, as Rust arrays that include them.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    ["seeds", "regressions"].into_iter().try_for_each(list)
}

fn list(folder: &str) -> io::Result<()> {
    println!("cargo::rerun-if-changed={folder}");
    let mut names = Vec::new();
    collect(Path::new(folder), "", &mut names)?;
    names.sort();

    let entry = |name: &String| {
        let text = format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/{folder}/", {name:?}))"#);
        format!("Seed {{ name: {name:?}, text: {text} }},\n")
    };
    let entries: String = names.iter().map(entry).collect();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join(format!("{folder}.rs")), format!("&[\n{entries}]\n"))
}

fn collect(folder: &Path, prefix: &str, names: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            collect(&entry.path(), &format!("{name}/"), names)?;
        } else if name.ends_with(".ll") {
            names.push(name);
        }
    }
    Ok(())
}
