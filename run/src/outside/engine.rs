//! A stage of an outside LLVM.

use std::cmp::Ordering;
use std::io::{self, Write};
use std::sync::Arc;

use irmut_ir::{Code, NO_TARGET, Passes, without_fixpoint_check};
use irmut_ir::{Codegen, CodegenError, Module, PassEvent, PipelineError, Target};
use irmut_oracle::Baseline;

use super::Outside;
use super::log::Log;
use super::server::{End, Phase, Reply, Request, Server, Status};
use crate::last_words::fatal_error;
use crate::stage::{Engine, PassStep};
use crate::{CODEGEN, Given, Job, Optimized, Output, Probe, SetupError, Unusable};

/// Has the module printed before each pass.
const TRACING: [&str; 2] = ["-print-before-all", "-print-module-scope"];

/// What LLVM dies of when it verifies after each pass.
const BROKEN: &str = "LLVM ERROR: Broken";

pub(crate) struct OutsideEngine {
    llvm: Arc<Outside>,
    passes: String,
    /// The job's options, and those that stand for what the C API cannot ask.
    options: Vec<String>,
    is_confined: bool,
    is_position_independent: bool,
    visit_limit: Option<String>,
    pass_limit: Option<String>,
    counts_visits: Option<bool>,
    /// What the passes are to optimise for.
    processor: Codegen,
}

/// A server's answer or end, and what it printed.
type Attempt = (Result<Reply, End>, String);

impl Outside {
    /// Runs a request with no probe, and survives the server.
    fn attempt(&self, is_confined: bool, options: &[String], request: &Request<'_>) -> io::Result<Attempt> {
        let key = self.key(false, is_confined, options);
        let mut server = self.take_server(&key)?;
        let attempt = (server.run(request, None), server.take_log());
        if attempt.0.as_ref().is_ok_and(|reply| reply.status != Status::Invalid) {
            self.give_back(key, server);
        }
        Ok(attempt)
    }

    /// Its complaint about a pipeline, if it has one. The C API can only find out by running it.
    fn refusal_of(
        &self,
        is_confined: bool,
        passes: &str,
        triple: &str,
        options: &[String],
    ) -> io::Result<Option<String>> {
        let input = empty_module(triple);
        let request = Request { action: "passes", input: input.as_bytes(), passes, ..Request::default() };
        Ok(match self.attempt(is_confined, options, &request)? {
            (Ok(reply), _) => (reply.status == Status::Refused).then_some(reply.message),
            // LLVM 23 refuses `default<Oz>` with a fatal error.
            (Err(_), log) => fatal_error(&log),
        })
    }

    /// A pipeline of the built-in LLVM's, without the passes and options that this one lacks.
    pub fn adapted(&self, pipeline: &str, triple: &str) -> String {
        // The pipeline may be a file's.
        let is_confined = irmut_process::confine::check().is_ok();
        let takes = |passes: &str| {
            self.refusal_of(is_confined, passes, triple, &[]).is_ok_and(|refusal| refusal.is_none())
        };
        let mut keep_known = |pass: &str, options: &mut Vec<&str>| {
            if !options.is_empty() && takes(pass) && !takes(&format!("{pass}<{}>", options.join(";"))) {
                options.retain(|option| takes(&format!("{pass}<{option}>")));
            }
        };
        let mut passes = Passes::parse(pipeline).with_options(&mut keep_known);
        for position in (0..passes.names().len()).rev() {
            if !takes(&passes.only(position..position + 1).to_string()) {
                passes = passes.without(position..position + 1);
            }
        }
        passes.to_string()
    }
}

/// Only a search has breakpoints in the helper.
fn is_a_search(probe: &mut dyn Probe) -> bool {
    probe.coverage().and_then(|coverage| coverage.mailbox()).is_some()
}

fn empty_module(triple: &str) -> String {
    format!("target triple = \"{}\"\n", triple.replace(['"', '\\'], ""))
}

/// Without the comments with which a printer starts a module.
fn body(text: &[u8]) -> &[u8] {
    let comments =
        text.split_inclusive(|&byte| byte == b'\n').take_while(|line| matches!(line[0], b';' | b'\n'));
    &text[comments.map(<[u8]>::len).sum()..]
}

impl OutsideEngine {
    pub fn new(llvm: &Arc<Outside>, job: &Job, target: &Target) -> Result<Self, SetupError> {
        let (triple, mut options) = (target.triple(), job.llvm_options());
        let needs_target = job.generates_code() || target.is_forced() && !triple.starts_with(NO_TARGET);
        if needs_target && !llvm.has("target", triple)? {
            return Err(SetupError::NoTarget { llvm: llvm.version().to_string(), triple: triple.to_owned() });
        }
        for option in job.library_options() {
            llvm.check_option(option, job.is_foreign)??;
        }
        let passes = match &job.codegen() {
            Some(codegen) => {
                // The job's own options come last, and so win.
                let is_option = |flag: &String| flag.starts_with("-global") || flag.starts_with("-verify");
                options.splice(..0, codegen.llc_flags().into_iter().filter(is_option));
                let input = empty_module(triple) + "define void @f() { ret void }";
                let request = Request {
                    action: "assembly",
                    input: input.as_bytes(),
                    codegen: Some(codegen),
                    ..Request::default()
                };
                // A server that has made this machine before would not warn again.
                let mut server = Server::start(&llvm.helper, job.is_foreign, &options)?;
                let (reply, log) = (server.run(&request, None), server.take_log());
                // LLVM only warns of a processor or feature that it does not know, and goes on without it.
                let unknown = log.lines().find_map(|line| Some(line.split_once(" (ignoring")?.0.to_owned()));
                let refusal =
                    reply.ok().filter(|reply| reply.status == Status::Refused).map(|reply| reply.message);
                unknown.or(refusal).map_or(Ok(()), |cause| Err(CodegenError::new(triple, &cause)))?;
                if let Some(cause) = fatal_error(&log) {
                    return Err(SetupError::Machine { job: job.summary(), cause });
                }
                CODEGEN.to_owned()
            }
            None => {
                let passes = match llvm.refusal_of(false, "instcombine<no-verify-fixpoint>", "", &[])? {
                    None => without_fixpoint_check(job.passes().trim()),
                    // This LLVM is from before that check.
                    Some(_) if job.passes().contains("no-verify-fixpoint") => {
                        let mut forget = |_: &str, options: &mut Vec<&str>| {
                            options.retain(|option| *option != "no-verify-fixpoint")
                        };
                        Passes::parse(job.passes().trim()).with_options(&mut forget).to_string()
                    }
                    Some(_) => job.passes().trim().to_owned(),
                };
                let refusal = llvm.refusal_of(job.is_foreign, &passes, triple, &options)?;
                refusal.map_or(Ok(()), |cause| {
                    Err(PipelineError::new(&passes, format!("LLVM {}: {cause}", llvm.version())))
                })?;
                passes
            }
        };
        Ok(Self {
            llvm: llvm.clone(),
            passes,
            options,
            is_confined: job.is_foreign,
            is_position_independent: job.is_position_independent(),
            visit_limit: None,
            pass_limit: None,
            counts_visits: None,
            processor: job.back_end(),
        })
    }

    fn request<'a>(&'a self, input: &'a [u8]) -> Request<'a> {
        let age = self.llvm.age();
        Request {
            action: "passes",
            input,
            passes: &self.passes,
            codegen: Some(&self.processor),
            is_position_independent: self.is_position_independent,
            is_trusted: age == Ordering::Equal,
            runs_as_read: age == Ordering::Greater,
            ..Request::default()
        }
    }

    fn options(&self) -> Vec<String> {
        self.options.iter().chain(&self.visit_limit).chain(&self.pass_limit).cloned().collect()
    }

    /// Runs a request under a probe. If the server dies in LLVM's passes or its verifier, so does this process,
    /// unless the probe objects.
    fn run_watched(&self, mut request: Request<'_>, probe: &mut dyn Probe) -> Result<Reply, Unusable> {
        let is_armed = is_a_search(probe);
        // A search runs far more inputs than it reports.
        request.runs_as_read &= !is_armed;
        request.keeps_context = is_armed;
        let runs_passes = request.action == "passes";
        request.logs_passes = runs_passes && probe.wants_passes();
        let key = self.llvm.key(is_armed, self.is_confined, &self.options());
        let mut server = self.llvm.take_server(&key)?;
        probe.begin();
        let mut reply = server.run(&request, probe.coverage().and_then(|coverage| coverage.mailbox()));
        if reply.as_ref().is_err_and(|end| end.phase == Phase::Idle) {
            // It had died before it got this request.
            server = self.llvm.take_server(&key)?;
            reply = server.run(&request, probe.coverage().and_then(|coverage| coverage.mailbox()));
        }
        let log = server.take_log();
        let Log { passes, rest } = Log::read(&log);
        (!runs_passes).then(|| probe.pass(PassEvent::Starting, CODEGEN));
        for pass in &passes {
            probe.pass(PassEvent::Starting, &pass.name);
            pass.invalidates.then(|| probe.pass(PassEvent::Changed, &pass.name));
        }
        match &reply {
            Ok(reply) => probe.helper_worked(reply.time, reply.time_in_passes),
            Err(end) if end.is_an_attempt() => end.share(&rest),
            Err(end) if end.phase == Phase::Running && end.status.is_some() && !probe.outlives_helper() => {
                end.share(&rest)
            }
            Err(_) => {}
        }
        probe.end();
        let reply = reply.map_err(|end| match end.phase {
            _ if end.status.is_none() => io::Error::other("it was killed").into(),
            Phase::Running => Unusable::Fatal { stacks: end.stacks, last_words: rest.to_string() },
            Phase::Verifying => end.share(&rest),
            Phase::Printing => {
                Unusable::NotCarried(format!("LLVM {} dies as it prints the result", self.llvm.version()))
            }
            _ => self.llvm.not_read("its reader dies"),
        })?;
        let _ = io::stderr()
            .write_all(irmut_ir::printable(if self.pass_limit.is_some() { "" } else { &rest }).as_bytes());
        // A server that has held invalid IR is not used again, nor one that has counted passes.
        if reply.status != Status::Invalid && self.pass_limit.is_none() {
            self.llvm.give_back(key, server);
        }
        match reply.status {
            Status::Unreadable => Err(self.llvm.not_read(&reply.message)),
            Status::Refused if runs_passes => Err(PipelineError::new(&self.passes, reply.message).into()),
            _ => Ok(reply),
        }
    }

    /// Runs the passes on `input`, which stands for `module`.
    fn run_on(
        &self,
        input: &[u8],
        may_differ: bool,
        job: &Job,
        module: &Module,
        probe: &mut dyn Probe,
    ) -> Result<Output, Unusable> {
        let (is_judged, is_search) = (job.oracle.is_some(), is_a_search(probe));
        let wants_as_read = is_judged && may_differ;
        let reply = self
            .run_watched(Request { wants_as_read, wants_result: is_judged, ..self.request(input) }, probe)?;
        if reply.status == Status::Invalid {
            return Ok(Output::Invalid(reply.message));
        }
        let source_text = if wants_as_read { reply.as_read.as_bytes() } else { input };
        if !is_judged || !job.judges_all && body(source_text) == body(&reply.result) {
            return Ok(Output::Clean);
        }
        // A report must have the structs' own names.
        let parse = |text: &str| if is_search { module.parse_beside(text) } else { Module::parse(text) };
        let as_read =
            wants_as_read.then(|| self.llvm.carry_back_by(&reply.as_read, true, parse)).transpose()?;
        let (source, result) = (
            as_read.as_ref().unwrap_or(module),
            self.llvm.carry_back_by(&String::from_utf8_lossy(&reply.result), false, parse)?,
        );
        Ok(match is_search && !job.judges_all && source.fingerprint() == result.fingerprint() {
            true => Output::Clean,
            false => Output::Comparable(Box::new(Baseline::new(source)), result),
        })
    }

    /// Asks by trying, since an LLVM that does not count takes the option all the same.
    fn counts_visits(&self) -> bool {
        let input = b"define i8 @f(i8 %x) { %y = mul i8 %x, 2 ret i8 %y }";
        let request = Request {
            action: "passes",
            input,
            passes: "instcombine<no-verify-fixpoint>",
            wants_result: true,
            ..Request::default()
        };
        let attempt = self.llvm.attempt(false, &[visit_limit(0)], &request);
        attempt.is_ok_and(|(reply, _)| {
            reply.is_ok_and(|reply| String::from_utf8_lossy(&reply.result).contains("mul"))
        })
    }
}

/// A range must have two ends, and cannot be empty: for no visits, it lies out of reach.
fn visit_limit(visits: u32) -> String {
    let allowed = match visits {
        0 => "8000000000".to_owned(),
        1 => "0".to_owned(),
        _ => format!("0-{}", visits - 1),
    };
    format!("-debug-counter=instcombine-visit={allowed}")
}

impl Engine for OutsideEngine {
    fn passes(&self) -> &str {
        &self.passes
    }

    fn run(&mut self, job: &Job, given: Given<'_>, probe: &mut dyn Probe) -> Result<Output, Unusable> {
        let module = given.module();
        // What a search finds is run again the careful way.
        let exact = is_a_search(probe).then(|| self.llvm.exact_text(module)).flatten();
        match exact.map(|text| self.run_on(text.as_bytes(), false, job, module, probe)) {
            Some(Err(Unusable::NotCarried(_))) | None => {
                // Another version may read the input its own way, and what it read is the source.
                let may_differ = self.llvm.age() != Ordering::Equal;
                self.run_on(&self.llvm.carry_in(module)?, may_differ, job, module, probe)
            }
            Some(output) => output,
        }
    }

    fn optimize(&mut self, _: &Job, module: Module) -> Result<Optimized, Unusable> {
        let input = self.llvm.carry_in(&module)?;
        let request = Request { wants_result: true, wants_invalid_result: true, ..self.request(&input) };
        let reply = self.run_watched(request, &mut ())?;
        let text = String::from_utf8_lossy(&reply.result).into_owned();
        Ok(Optimized { module: self.llvm.carry_back(&text, false).ok(), text })
    }

    fn emit(
        &mut self,
        job: &Job,
        module: Module,
        form: Code,
        probe: &mut dyn Probe,
    ) -> Result<Vec<u8>, Unusable> {
        let failure = |cause: &str| Unusable::from(CodegenError::new(&module.triple(), cause));
        let codegen = job.codegen().ok_or_else(|| failure("a pipeline of passes makes none"))?;
        let (input, action) =
            (self.llvm.carry_in(&module)?, if form == Code::Object { "object" } else { "assembly" });
        let reply =
            self.run_watched(Request { action, codegen: Some(&codegen), ..self.request(&input) }, probe)?;
        if reply.status == Status::Refused { Err(failure(&reply.message)) } else { Ok(reply.result) }
    }

    fn trace(
        &mut self,
        _: &Job,
        module: Module,
        visit: &mut dyn FnMut(PassStep<'_>),
    ) -> Result<(), Unusable> {
        let input = self.llvm.carry_in(&module)?;
        let request =
            Request { wants_result: true, logs_passes: true, verifies_each: true, ..self.request(&input) };
        let options = [self.options(), TRACING.map(str::to_owned).to_vec()].concat();
        // However this run ends, the log has all that came before.
        let (reply, log) = self.llvm.attempt(self.is_confined, &options, &request)?;
        let (Log { passes, rest }, result) = (Log::read(&log), reply.ok().map(|reply| reply.result));
        let result = result.map(|text| String::from_utf8_lossy(&text).into_owned());
        for (position, pass) in passes.iter().enumerate() {
            let mut show = |event, text: Result<&str, &str>| {
                let module = |look: &mut dyn FnMut(Result<&Module, &str>)| match text {
                    Ok(text) => self.llvm.carry_back(text, false).iter().for_each(|module| look(Ok(module))),
                    Err(complaint) => look(Err(complaint)),
                };
                visit(PassStep { event, pass: &pass.name, position, module: &module });
            };
            show(PassEvent::Starting, Ok(pass.input));
            match (
                passes.get(position + 1).map(|next| next.input).or(result.as_deref()),
                rest.split_once(BROKEN),
            ) {
                (Some(after), _)
                    if body(after.trim_end().as_bytes()) == body(pass.input.trim_end().as_bytes()) => {}
                (Some(after), _) => show(PassEvent::Changed, Ok(after)),
                (None, Some((complaint, _))) => show(PassEvent::Changed, Err(complaint.trim())),
                (None, None) => {}
            }
        }
        Ok(())
    }

    fn limit_passes(&mut self, count: Option<u32>) {
        self.pass_limit = count.map(|count| format!("-opt-bisect-limit={count}"));
    }

    fn limit_visits(&mut self, visits: Option<u32>) -> bool {
        let counts = self.counts_visits.unwrap_or_else(|| self.counts_visits());
        (self.counts_visits, self.visit_limit) = (Some(counts), visits.filter(|_| counts).map(visit_limit));
        counts
    }
}
