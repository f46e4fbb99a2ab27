//! The state of a fuzzing process, and what libFuzzer's callbacks do with it.

use std::cell::RefCell;
use std::collections::HashSet;
use std::error::Error;
use std::ffi::{c_char, c_int};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use irmut_coverage::{Coverage, Guidance, Unavailable};
use irmut_findings::{Known, Signature, describe, write_atomically};
use irmut_ir::{Module, PassEvent, Reader};
use irmut_mutation::{FuzzMutator, Mutator, Registry, Settings, SettingsError, env_choice, env_setting};
use irmut_run::{CrashProbe, Finding, Harness, Job, Kind, Probe};

use crate::arguments::Arguments;
use crate::tool::{Tool, requested};
use crate::{counters, crash};

const KEEP: i32 = 0;
const SKIP: i32 = -1;
const BAD_USAGE: i32 = 2;

/// More than this many notes on junk files would bury libFuzzer's own output.
const MAX_SKIP_NOTES: u32 = 10;

/// What a signal handler may read.
struct Setup {
    arguments: Arguments,
    job: Job,
}

static SETUP: OnceLock<Setup> = OnceLock::new();

struct Session {
    mutator: FuzzMutator,
    harness: Harness,
    coverage: Coverage,
    has_run: bool,
    guidance: Guidance,
    /// The features that the passes have reached.
    reached: usize,
    stats_file: Option<PathBuf>,
    skipped: u32,
    /// The suspicious findings printed so far; `None` if one is to end the run.
    suspicions: Option<HashSet<Signature>>,
    known: Known,
    crash_probe: Option<CrashProbe>,
}

thread_local! {
    // Leaked, because the counts are written by an exit handler, after thread-locals are dropped.
    static SESSION: &'static RefCell<Option<Session>> = Box::leak(Box::default());
}

/// `None` inside another call, which only a crash leads to.
fn with_session<R>(work: impl FnOnce(&mut Session) -> R) -> Option<R> {
    SESSION.with(|session| session.try_borrow_mut().ok()?.as_mut().map(work))
}

/// Reads the settings, or exits with a message.
///
/// # Safety
/// The pointers must be those that `LLVMFuzzerInitialize` was given.
pub unsafe fn initialize(registry: Registry, tool: Tool, argc: *mut c_int, argv: *mut *mut *mut c_char) {
    extern "C" fn at_exit() {
        with_session(Session::finish);
    }
    // SAFETY: the caller's promise.
    let arguments = unsafe { Arguments::extend(argc, argv) };
    let session = arguments.map_err(Into::into).and_then(|arguments| Session::new(registry, tool, arguments));
    let session = session.unwrap_or_else(|error| {
        eprintln!("irmut: {error}");
        std::process::exit(BAD_USAGE);
    });
    SESSION.with(|slot| slot.replace(Some(session)));
    counters::register();
    // SAFETY: the handler is a plain function.
    unsafe { libc::atexit(at_exit) };
}

/// Runs one input; aborts on a finding, so that libFuzzer stores it.
pub fn test_one(input: &[u8]) -> i32 {
    with_session(|session| session.test_one(input)).unwrap_or(SKIP)
}

/// Replaces `data[..size]` with the next input, and returns its size.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mutant = with_session(|session| session.mutator.next(&data[..size], seed.into(), max_size)).flatten();
    deliver(mutant, data)
}

/// Writes a child of two inputs to `out`, and returns its size.
pub fn cross_over(first: &[u8], second: &[u8], out: &mut [u8], seed: u32) -> usize {
    deliver(
        with_session(|session| session.mutator.cross_over(first, second, seed.into(), out.len())).flatten(),
        out,
    )
}

fn deliver(mutant: Option<Vec<u8>>, data: &mut [u8]) -> usize {
    mutant.map_or(0, |mutant| {
        data[..mutant.len()].copy_from_slice(&mutant);
        mutant.len()
    })
}

/// Starts afresh, since it may run in the wreck of a crashed pass.
fn report(finding: &Finding, input: &[u8]) {
    let Some(setup) = SETUP.get() else { return };
    let Ok(harness) = Harness::new(&setup.job) else { return };
    let file = setup.arguments.file_of(input, if finding.kind() == Kind::Hang { "timeout" } else { "crash" });
    eprintln!("\nirmut: {}", irmut_ir::printable(&describe(finding, &harness, input, &file)));
    if !setup.job.flags().is_empty() {
        eprintln!("irmut: LLVM's options were: {}", setup.job.flags().join(" "));
    }
}

/// libFuzzer stores only what ends the run, so this stores the input that the report names.
fn keep_suspicion(finding: &Finding, input: &[u8]) {
    let setup = SETUP.wait();
    let Ok(harness) = Harness::new(&setup.job) else { return };
    let file = setup.arguments.file_of(input, "suspicious");
    if !file.exists()
        && let Err(error) = write_atomically(&file, input)
    {
        eprintln!("irmut: cannot write {}: {error}", file.display());
    }
    eprintln!(
        "\nirmut: {}irmut: going on; IRMUT_SUSPICIOUS=abort would stop here",
        describe(finding, &harness, input, &file)
    );
}

fn names_a_bug(bug: Option<&str>) -> bool {
    bug.inspect(|name| eprintln!("irmut: going on past the known bug {name}")).is_some()
}

/// Takes most of a second, so it comes before libFuzzer's clock starts: the first jobs of `-fork` get only that long.
fn start_coverage(guidance: Guidance, arguments: &Arguments, harness: &Harness) -> Coverage {
    if arguments.is_supervisor() || arguments.files().next().is_some() {
        return Coverage::of_passes(Unavailable::SwitchedOff);
    }
    let subject = &harness.job().subject;
    let coverage = subject.start_coverage(guidance);
    let codegen = harness.job().codegen();
    let stage = codegen.map_or_else(|| harness.passes().to_owned(), |codegen| codegen.to_string());
    eprintln!("irmut: fuzzing {stage} of {subject} for {}; {coverage}", harness.target().triple());
    coverage
}

impl Session {
    fn new(registry: Registry, tool: Tool, arguments: Arguments) -> Result<Self, Box<dyn Error>> {
        let settings = Settings::from_env()?;
        let mut registry = registry.configured(&settings)?;
        let guidance = env_choice("IRMUT_COVERAGE")?;
        let suspicions = match env_setting("IRMUT_SUSPICIOUS")?.as_deref() {
            None | Some("print") => Some(HashSet::new()),
            Some("abort") => None,
            Some(other) => {
                let cause = format!("{other:?} is neither print nor abort");
                return Err(SettingsError::Environment { variable: "IRMUT_SUSPICIOUS", cause }.into());
            }
        };
        let job = requested(tool, Job::from_env()?, &arguments.program_name(), &arguments.tool_options())?;
        registry.exclude(&job.subject.lacks());
        let mut mutator = Mutator::new(registry)?;
        irmut_ir::abort_on_fatal_error();
        let setup = SETUP.get_or_init(|| Setup { arguments, job });
        let harness = Harness::new(&setup.job)?;
        let known = std::env::var_os("IRMUT_KNOWN").unwrap_or_default();
        let known = std::env::split_paths(&known).filter(|path| !path.as_os_str().is_empty());
        let known = Known::load(&setup.job.subject, &known.collect::<Vec<_>>())?;
        known.notes().iter().for_each(|note| eprintln!("irmut: {note}"));
        let crash_probe = known.crash_probe(&setup.job);
        let coverage = start_coverage(guidance, &setup.arguments, &harness);
        let scalable = harness.takes_scalable_vectors();
        mutator.set_scalable_vectors(scalable);
        mutator.set_any_processor(!setup.job.names_a_processor());
        mutator.set_for_back_end(setup.job.generates_code());
        let seeds: Result<Vec<_>, _> =
            irmut_corpus::seeds(scalable).map(|seed| Module::parse(seed.text)).collect();
        Ok(Self {
            mutator: FuzzMutator::new(mutator, seeds?),
            harness,
            coverage,
            has_run: false,
            guidance,
            reached: 0,
            stats_file: settings.stats_file,
            skipped: 0,
            suspicions,
            crash_probe,
            known,
        })
    }

    fn test_one(&mut self, input: &[u8]) -> i32 {
        if let Some(path) = libfuzzer_sys::rust_libfuzzer_debug_path() {
            // This is how cargo-fuzz asks for a readable form of an artifact.
            let text = Reader::default()
                .read(input, None)
                .map_or_else(|error| error.to_string(), |module| module.to_text());
            return std::fs::write(path, text).map_or(SKIP, |()| KEEP);
        }
        if !std::mem::replace(&mut self.has_run, true) {
            crash::install(SETUP.wait().arguments.timeout().map(Duration::from_secs), report);
        }
        crash::begin(input);
        let clean = self.harness.job().subject.vet(self.mutator.mutator().reader(), input);
        let clean = clean.map(|vetted| vetted.replacement);
        let vetted = clean.as_ref().ok().and_then(Option::as_deref).unwrap_or(input);
        let is_known = || names_a_bug(self.known.recognise(&SETUP.wait().job, vetted));
        let outcome = match &clean {
            Ok(_)
                if self.crash_probe.as_mut().is_some_and(|crash_probe| crash_probe.dies_of(vetted))
                    && is_known() =>
            {
                return SKIP;
            }
            Ok(_) => self.harness.run(vetted, &mut Watcher(&mut self.coverage)),
            Err(error) => Err(error.clone().into()),
        };
        let features = self.coverage.take_features();
        self.reached += features.len();
        if self.guidance != Guidance::Blind || !self.mutator.has_mutated() {
            counters::show(&features);
            self.mutator.feedback(!features.is_empty());
        }
        match outcome.map(|outcome| outcome.finding()) {
            Ok(None) => KEEP,
            Ok(Some(_)) if is_known() => SKIP,
            Ok(Some(finding)) if finding.kind() == Kind::Suspicious && self.suspicions.is_some() => {
                if self.suspicions.as_mut().is_some_and(|printed| printed.insert(Signature::of(&finding))) {
                    keep_suspicion(&finding, input);
                }
                // In the corpus it would only breed more of its kind.
                SKIP
            }
            Ok(Some(finding)) => {
                report(&finding, input);
                self.finish();
                std::process::abort();
            }
            Err(error) => {
                self.skipped = self.skipped.saturating_add(1);
                if self.skipped <= MAX_SKIP_NOTES {
                    eprintln!(
                        "irmut: skipped an input of {} bytes: {}",
                        input.len(),
                        irmut_ir::printable(&error.to_string())
                    );
                }
                SKIP
            }
        }
    }

    fn finish(&mut self) {
        // The parent of `-fork` ends last, and must not wipe out what a job wrote.
        if !self.has_run {
            return;
        }
        if self.mutator.has_mutated() {
            eprintln!("irmut: the passes reached {} features", self.reached);
        }
        let stats = self.mutator.mutator().stats();
        if let Some(path) = &self.stats_file
            && let Err(error) = write_atomically(path, stats.to_json().as_bytes())
        {
            eprintln!("irmut: cannot write {}: {error}", path.display());
        }
    }
}

/// Feeds the coverage, and leaves a trail for the signal handler.
struct Watcher<'a>(&'a mut Coverage);

impl Probe for Watcher<'_> {
    fn begin(&mut self) {
        let mut run = crash::run();
        run.pass.clear();
        run.since = Some(Instant::now());
        self.0.begin();
    }

    fn pass(&mut self, event: PassEvent, name: &str) {
        match event {
            PassEvent::Starting => name.clone_into(&mut crash::run().pass),
            PassEvent::Changed => self.0.pass_changed(name),
            PassEvent::Unchanged => {}
        }
    }

    fn end(&mut self) {
        self.0.end();
        crash::run().since = None;
    }

    fn wants_passes(&mut self) -> bool {
        true
    }

    fn coverage(&mut self) -> Option<&mut Coverage> {
        Some(self.0)
    }
}
