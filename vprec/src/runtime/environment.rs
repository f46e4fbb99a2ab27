//! Finding VPREC's options in Verificarlo's environment variables.

use std::env::var_os;
use std::path::Path;

const LIBRARIES: [&str; 2] = ["libinterflop_vprec.so", "libirmut_vprec.so"];

/// The options that the environment gives to VPREC.
pub fn options() -> Result<String, String> {
    if let Some(backends) = var_os("VFC_BACKENDS") {
        return vprec_entry(&backends.to_string_lossy()).map_err(|problem| format!("VFC_BACKENDS {problem}"));
    }
    let path = var_os("VFC_BACKENDS_FROM_FILE")
        .ok_or(r#"VFC_BACKENDS is not set; try VFC_BACKENDS="libinterflop_vprec.so --preset=binary16""#)?;
    let name = format!("{} (VFC_BACKENDS_FROM_FILE)", Path::new(&path).display());
    let text = std::fs::read_to_string(&path).map_err(|error| format!("cannot read {name}: {error}"))?;
    let first_line = text.trim_start_matches('\u{feff}').lines().next().unwrap_or_default();
    vprec_entry(first_line).map_err(|problem| format!("line 1 of {name} {problem}"))
}

/// Whether the banner is switched off.
pub fn is_silent() -> bool {
    var_os("VFC_BACKENDS_SILENT_LOAD").is_some_and(|value| value.eq_ignore_ascii_case("true"))
}

/// The options of the last entry, whose results are the ones that Verificarlo keeps.
fn vprec_entry(backends: &str) -> Result<String, String> {
    let mut last = Err(format!("names no backend; start it with {}", LIBRARIES[0]));
    for entry in backends.split(';').map(str::trim).filter(|entry| !entry.is_empty()) {
        let (library, options) = entry.split_once(char::is_whitespace).unwrap_or((entry, ""));
        if !LIBRARIES.iter().any(|name| Path::new(library).ends_with(name)) {
            return Err(format!("names the backend {library:?}, but this runtime has only {}", LIBRARIES[0]));
        }
        last = Ok(options.to_owned());
    }
    last
}

#[test]
fn the_last_entry_gives_the_options() {
    assert_eq!(vprec_entry("libinterflop_vprec.so").unwrap(), "");
    assert_eq!(vprec_entry("libirmut_vprec.so -f; /lib/libinterflop_vprec.so -m ib;").unwrap(), "-m ib");
    assert!(vprec_entry(" ; ").unwrap_err().contains("no backend"));
    assert!(vprec_entry("libinterflop_mca.so; libinterflop_vprec.so").unwrap_err().contains("_mca.so"));
    assert!(vprec_entry("--preset=fp24").unwrap_err().contains("--preset"));
}
