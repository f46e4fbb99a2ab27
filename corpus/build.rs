//! Lists `seeds/**/*.ll`, in sorted order, as a Rust array that includes each file.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=seeds");
    let mut names = Vec::new();
    collect(Path::new("seeds"), "", &mut names)?;
    names.sort();

    let entry = |name: &String| {
        let text = format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/seeds/", {name:?}))"#);
        format!("Seed {{ name: {name:?}, text: {text} }},\n")
    };
    let entries: String = names.iter().map(entry).collect();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("seeds.rs"), format!("&[\n{entries}]\n"))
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
