//! Lets the command line be written as for `opt` and `llc`.

use std::ffi::OsString;

/// Our flags that LLVM's tools spell with one dash.
const WITH_ONE_DASH: [&str; 6] =
    ["-passes", "-mtriple", "-mcpu", "-mattr", "-global-isel", "-load-pass-plugin"];

/// The commands that run LLVM's passes, and so take its options.
const TAKE_OPTIONS: [&str; 5] = ["fuzz", "check", "reduce", "replay", "survey"];

/// Whether a word is one of LLVM's own options, as `-slp-threshold=5` is, and no short flag of ours, as `-j2` and `-oFILE` are.
fn is_llvms(word: &str) -> bool {
    let name = word.strip_prefix('-').and_then(|rest| rest.split('=').next()).unwrap_or_default();
    let is_spelt_so = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    match name.split_at_checked(1) {
        Some(("o", _)) => is_spelt_so && name.contains('-') && word.contains('='),
        Some(("j" | "O", number)) if number.chars().all(|c| c.is_ascii_digit()) => false,
        _ => is_spelt_so && name.len() > 1,
    }
}

pub fn respelt(arguments: Vec<OsString>) -> Vec<OsString> {
    let takes_options =
        arguments.iter().skip(1).take(3).any(|word| TAKE_OPTIONS.iter().any(|command| word == command));
    let (mut in_options, mut is_value) = (true, false);
    let respell = |argument: OsString| {
        in_options &= argument != "--";
        let takes_a_value = ["-mattr", "--mattr", "--llvm-option"].iter().any(|flag| argument == *flag);
        let is_flag = in_options && !std::mem::replace(&mut is_value, takes_a_value);
        let flag = argument.to_str().filter(|_| is_flag);
        match flag.map(|word| (word, word.split('=').next().unwrap_or_default())) {
            Some((word, name)) if WITH_ONE_DASH.contains(&name) => format!("-{word}").into(),
            Some((word, "-p")) => word.replacen("-p", "--passes", 1).into(),
            Some((word, _)) if takes_options && is_llvms(word) => format!("--llvm-option={word}").into(),
            _ => argument,
        }
    };
    arguments.into_iter().map(respell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn llvms_flags_are_respelt_and_ours_are_left_alone() {
        let respelt = |line: &str| respelt(line.split(' ').map(OsString::from).collect()).join(" ".as_ref());
        assert_eq!(
            respelt(
                "irmut fuzz -p gvn -slp-threshold=-5 -jump-threading-threshold=1 -mattr -sse -opt-bisect-limit=3"
            ),
            "irmut fuzz --passes gvn --llvm-option=-slp-threshold=-5 --llvm-option=-jump-threading-threshold=1 --mattr -sse \
             --llvm-option=-opt-bisect-limit=3"
        );
        let ours = "irmut reduce - -j2 -O0 -h -oout-1.ll -o x --llvm-option -a-b -- -file";
        assert_eq!(respelt(ours), ours);
    }
}
