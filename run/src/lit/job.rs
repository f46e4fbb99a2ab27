//! What the flags of one `opt` or `llc` in a test ask for.

use irmut_ir::{Codegen, Module, Target, expand_pipeline};

use super::stated;
use crate::{Job, Passes, SetupError, Stage, Subject, ToolFlags, facts};

/// Flags about what a tool prints or checks, which change nothing in the result. One that ends in `*` stands for all that start so.
const OF_OUTPUT: &str = "S o f disable-output disable-verify verify-each verify-analysis-invalidation filetype \
    asm-verbose asm-show-inst show-mc-encoding stop-* debug debug-only debug-pass* print-* view-* stats* time-* \
    pass-remarks* info-output-file help* version preserve-* check-debugify* global-isel-abort fast-isel-abort \
    output-asm-variant no-integrated-as enable-new-pm bugpoint-enable-legacy-pm strip-debug module-summary \
    module-hash thinlto-bc thinlto-split-lto-unit *export-to-dot* *dot-file-path*";

/// Flags with which a tool reads something else than IR, or starts part of the way.
const OF_OTHER_INPUT: &str = "run-pass start-* x passes-ep-*";

pub(super) enum Asked {
    Job(Box<Job>),
    /// The tool hands its module on unchanged, for this reason.
    Nothing(&'static str),
    /// irmut cannot do what the tool does, for this reason.
    Impossible(String),
}

fn is_among(names: &str, flag: &str) -> bool {
    facts::is_among(flag.trim_start_matches('-').split('=').next().unwrap_or_default(), names)
}

/// `triple` with the architecture that `-march` names.
fn with_architecture(name: &str, triple: Option<&str>) -> String {
    let name = match name {
        "x86" => "i386",
        "x86-64" => "x86_64",
        "ppc32" => "powerpc",
        "ppc32le" => "powerpcle",
        other => other,
    };
    let rest = triple.and_then(|triple| triple.split_once('-'));
    rest.map_or(name.to_owned(), |(_, rest)| format!("{name}-{rest}"))
}

/// LLVM's tools warn of a processor or a feature that the target lacks, and go on without it. Returns what is dropped.
fn drop_unknown_processor(job: &mut Job, triple: Option<String>) -> Vec<String> {
    let plain = Job { triple, ..Job::on(&job.subject) };
    // LLVM also refuses a feature that it knows, unless another comes with it.
    let is_known = |cpu: &str, features: &str| {
        let codegen = Codegen { cpu: cpu.to_owned(), features: features.to_owned(), ..Codegen::default() };
        !matches!(Stage::new(&plain.with_codegen(codegen)), Err(SetupError::Codegen(_)))
    };
    if job.cpu.is_empty() && job.features.is_empty() || is_known(&job.cpu, &job.features) || !is_known("", "")
    {
        return Vec::new();
    }
    let mut dropped =
        Vec::from_iter((!is_known(&job.cpu, "")).then(|| format!("-mcpu={}", std::mem::take(&mut job.cpu))));
    let (known, unknown): (Vec<_>, Vec<_>) =
        job.features.split(',').partition(|feature| is_known("", feature));
    dropped.extend(unknown.iter().map(|feature| format!("-mattr={feature}")));
    job.features = known.join(",");
    dropped
}

/// `opt` keeps a module's own layout under another triple, where irmut's `--mtriple` brings the triple's.
fn layout_to_keep(text: &[u8], triple: &str) -> Option<String> {
    let usual = Module::parse_for(b"", Some(&Target::forced(triple).ok()?)).ok()?.data_layout();
    stated(text, "datalayout").filter(|own| *own != usual)
}

/// The pipeline for passes that flags name, as in `opt -loop-reduce`. Those get their nesting and their analyses unasked.
fn pipeline_of_flags(flags: &[String], triple: Option<&str>) -> String {
    let nested = |flag: &String| match &flag[1..] {
        pass if facts::needs_profile_summary(pass) => format!("require<profile-summary>,function({pass})"),
        pass if flags.len() == 1 => pass.to_owned(),
        pass => expand_pipeline(pass, triple.unwrap_or_default(), &[]).unwrap_or_else(|| pass.to_owned()),
    };
    Vec::from_iter(flags.iter().map(nested)).join(",")
}

/// `text` is the module that the tool reads, and `earlier` the `opt` that it has been through.
pub(super) fn asked(
    is_llc: bool,
    words: &[String],
    text: &[u8],
    earlier: Option<&Job>,
    subject: &Subject,
    tell: &mut dyn FnMut(String, bool),
) -> Asked {
    if let Some(flag) = words.iter().find(|flag| is_among(OF_OTHER_INPUT, flag)) {
        return Asked::Impossible(format!("irmut has nothing like {flag}"));
    }
    let mut architecture = None;
    let respelt = |flag: &String| match flag.trim_start_matches('-').split_once('=') {
        _ if is_among(OF_OUTPUT, flag) => None,
        _ if is_among("Os Oz", flag) && !is_llc => {
            Some(format!("-passes=default<{}>", flag.trim_start_matches('-')))
        }
        Some(("p", passes)) => Some(format!("-passes={passes}")),
        Some(("march", name)) => {
            architecture = Some(name.to_owned());
            None
        }
        _ => Some(flag.clone()),
    };
    let words: Vec<_> = words.iter().filter_map(respelt).collect();
    let mut flags = match ToolFlags::parse(words.iter().map(String::as_str)) {
        Ok(flags) => flags,
        Err(cause) => return Asked::Impossible(cause),
    };
    if let Some(opt) = earlier {
        // `opt` writes its processor into each function, where it wins over that of a later tool.
        flags.mtriple = flags.mtriple.or(opt.triple.clone());
        flags.mcpu = Some(opt.cpu.clone()).filter(|cpu| !cpu.is_empty()).or(flags.mcpu);
        flags.mattr.insert(0, opt.features.clone());
    }
    let mut triple = flags.mtriple.clone().or_else(|| stated(text, "triple"));
    if let Some(name) = architecture {
        triple = Some(with_architecture(&name, triple.as_deref()));
        flags.mtriple.clone_from(&triple);
    }
    // The job must know such a triple, to leave the machine verifier out.
    if is_llc && triple.as_deref().is_some_and(facts::fails_machine_verifier) {
        flags.mtriple.clone_from(&triple);
    }
    let job = Job { is_foreign: true, ..Job::on(subject) };
    let mut job = flags.applied_to(if is_llc { job.with_codegen(Codegen::default()) } else { job });
    // lit would have put a path in place of a `%`.
    let mut lacked = Vec::from_iter(job.options.extract_if(.., |it| {
        it.contains('%') || !(is_llc && it == crate::job::POSITION_INDEPENDENT || subject.takes_option(it))
    }));
    // A file must not get code of its choice run; plugins are for the command line to name.
    let plugins = flags.plugins.iter().filter(|_| subject.plugins.is_empty());
    lacked.extend(plugins.map(|plugin| format!("-load-pass-plugin={plugin}")));
    if !is_llc {
        let is_pass = |flag: &mut String| {
            let alone = Job { triple: triple.clone(), is_foreign: true, ..Job::on(subject) };
            !flag.contains('=') && Stage::new(&alone.with_passes(&flag[1..])).is_ok()
        };
        // The passes of a back end can still be named by flags.
        let by_flags =
            || pipeline_of_flags(&Vec::from_iter(lacked.extract_if(.., is_pass)), triple.as_deref());
        let standard = flags.level.map(|level| format!("default<O{level}>"));
        let mut passes = Passes::parse(&flags.passes.or(standard).unwrap_or_else(by_flags));
        let names_none = passes.to_string().is_empty();
        while let Some(position) = passes.names().iter().position(|pass| facts::only_looks(pass)) {
            passes = passes.without(position..position + 1);
        }
        match (names_none, lacked.first()) {
            (true, Some(flag)) => {
                return Asked::Impossible(format!("it names no pipeline, and irmut has nothing like {flag}"));
            }
            (true, None) => return Asked::Nothing("it names no pipeline"),
            _ if passes.names().is_empty() => return Asked::Nothing("its passes only print or verify"),
            _ => job = job.with_passes(&passes.to_string()),
        }
        if let Some(triple) = job.triple.as_ref().filter(|_| job.layout.is_empty()) {
            job.layout = layout_to_keep(text, triple).unwrap_or_default();
        }
    }
    let unknown = drop_unknown_processor(&mut job, triple);
    if !unknown.is_empty() {
        tell(
            format!(
                "passed over these, as LLVM's own tools do, since the target lacks them: {}",
                unknown.join(" ")
            ),
            false,
        );
    }
    if !lacked.is_empty() {
        tell(
            format!(
                "passed over these, which irmut does not take from a test or {subject} lacks: {}",
                lacked.join(" ")
            ),
            true,
        );
    }
    Asked::Job(Box::new(job))
}
