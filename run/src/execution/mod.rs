//! Runs the code that a back end made, and has the oracle judge what it did.

mod callees;
mod caller;
mod exceptions;
mod fitness;
mod program;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::error::Error;
use std::rc::Rc;

use crate::facts::is_among;
use crate::{Job, Outcome, Probe, Stage, Unusable};
use irmut_ir::Code as Form;
use irmut_ir::{Codegen, Module, processor};
use irmut_machine::{Call, Declaration, Ending, Machine, Obstacle, Processor, Program};
use irmut_oracle::observed::{Allowed, MachineCode};
use irmut_oracle::{FunctionReport, Reason, Report};
use serde::{Deserialize, Serialize};

use callees::Callees;
use caller::Caller;
pub use caller::ENTRY as CALLER;
use program::{Placed, Repeat};

/// When there are more, all are forgotten.
const MAX_CALLERS: usize = 4096;

/// Options that only stop LLVM, or choose a register allocator or a selector. A limit on passes would count
/// the caller's anew in another helper, and blame would name the function's pass of the same number.
const OF_NO_CALLER: &str = "*-abort* *-verify-* *-regalloc=* *-opt-bisect*";
const OF_NO_USUAL_CALLER: &str = "*-abort* *-verify-* *-regalloc=* *-opt-bisect* *-fast-isel*";

type Shared = Rc<RefCell<Machine>>;

thread_local! {
    /// Testing an emulator takes long, so every harness for one processor uses one machine.
    static MACHINES: RefCell<HashMap<Processor, Result<Shared, Obstacle>>> = RefCell::default();
}

/// How to see wrong code without irmut.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Demonstration {
    /// IR with a `main` that makes the call, and prints the result and the memory in hexadecimal.
    pub program: String,
    /// The part of that which defines the functions that the module only declares.
    pub callees: String,
    /// The triple of the C library to link it with.
    pub library_triple: String,
    /// Whether there is no such library, and the program needs none.
    pub is_freestanding: bool,
    /// What ran the code: an emulator with its version, or `this processor`.
    pub machine: String,
    /// What goes before the program's name to run it the same way.
    pub command: Vec<String>,
}

/// A module's object file, with all that is needed to judge it.
pub struct Compiled {
    source: Source,
    object: Vec<u8>,
}

impl Compiled {
    /// Its code, to be held to what the module behind `other` allows.
    pub fn in_place_of(self, other: Self) -> Self {
        Self { object: self.object, ..other }
    }
}

/// A module as it was before the back end changed it.
struct Source {
    machine: (Processor, Shared),
    triple: String,
    word_bytes: usize,
    allowed: Allowed,
    /// The [definitions](Callees) of the functions that it declares.
    callees: Option<String>,
    callers: Vec<(String, Result<Caller, String>)>,
    /// The visible variables, and the functions that no library has. The flag marks declarations.
    globals: Vec<(Declaration, bool)>,
}

/// How a caller is compiled. The processor and its features are always the function's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Way {
    /// At `-O0`, since most mutants need a caller of their own.
    Quick,
    Own,
    /// By SelectionDAG at `-O1`.
    Usual,
}

/// Compiled code, or what kept it from being compiled.
type ObjectFile = Result<Rc<[u8]>, Obstacle>;

/// Runs code that was generated for one job.
pub struct Executor {
    job: Job,
    codegen: Codegen,
    /// The stages that compile callers, by triple and way.
    stages: HashMap<(String, Way), Stage>,
    processors: HashMap<String, Result<Processor, Obstacle>>,
    /// The object files of callers and callees, by the same, and their text.
    callers: HashMap<(String, Way, String), ObjectFile>,
}

fn unsupported(what: impl ToString) -> Reason {
    Reason::Unsupported(what.to_string().into())
}

/// Whether some machine can run a triple's code. For those it is generated as an object file.
pub fn can_run(triple: &str) -> bool {
    Processor::new(triple, &[]).is_ok()
}

impl Executor {
    /// `None` unless the job generates code and has the oracle on. The machine for `triple` is
    /// made ready now, so that each copy of this process need not test the emulator again.
    pub fn new(job: &Job, triple: &str) -> Option<Self> {
        let codegen = job.codegen().filter(|_| job.oracle.is_some())?;
        let (stages, processors, callers) = Default::default();
        let mut executor = Self { job: job.clone(), codegen, stages, processors, callers };
        _ = executor.machine(triple);
        Some(executor)
    }

    fn machine(&mut self, triple: &str) -> Result<(Processor, Shared), Obstacle> {
        let find = || {
            let features = processor::implied_features(triple, &self.codegen);
            let unknown = || Obstacle::Target(format!("{triple} with a processor that it does not know"));
            Processor::new(triple, &features.ok_or_else(unknown)?)
        };
        let processor = self.processors.entry(triple.to_owned()).or_insert_with(find).clone()?;
        let make =
            || Machine::new(processor, &mut processor::own_object).map(|new| Rc::new(RefCell::new(new)));
        let machine =
            MACHINES.with_borrow_mut(|machines| machines.entry(processor).or_insert_with(make).clone())?;
        Ok((processor, machine))
    }

    /// Whether the triple's code can be run here.
    pub fn has_machine(&mut self, triple: &str) -> bool {
        self.machine(triple).is_ok()
    }

    /// What keeps some or all of the triple's code from being run, each in a sentence for the user.
    pub fn limits(&mut self, triple: &str) -> Vec<String> {
        let machine = match self.machine(triple) {
            Ok((_, machine)) => machine,
            Err(obstacle) => return vec![format!("looking only for crashes, since {obstacle}")],
        };
        let machine = machine.borrow();
        let mut limits: Vec<_> = machine.faults().map(|fault| fault.to_string()).collect();
        let lacked = processor::lacked_by_host(triple, &self.codegen);
        if machine.command().is_empty() && !lacked.is_empty() {
            limits.push(format!("this processor lacks {}", lacked.join(", ")));
        }
        limits
            .iter()
            .map(|limit| format!("{limit}, so code that needs that is only tried for crashes"))
            .collect()
    }

    /// Compiles a valid module that has its target. The inner error says why the code cannot be run.
    pub fn compile(
        &mut self,
        stage: &mut Stage,
        module: Module,
        probe: &mut dyn Probe,
    ) -> Result<Result<Compiled, Reason>, Unusable> {
        let form = if can_run(&module.triple()) { Form::Object } else { Form::Assembly };
        let source = self.take_down(&module);
        let object = stage.emit(module, form, probe)?;
        Ok(source.map(|source| Compiled { source, object }))
    }

    fn take_down(&mut self, module: &Module) -> Result<Source, Reason> {
        let triple = module.triple();
        let machine = self.machine(&triple).map_err(unsupported)?;
        if let Some(flaw) = fitness::flaw(module, &self.job, machine.0) {
            return Err(unsupported(format!("running {flaw}")));
        }
        let callees = Callees::of(module, machine.0);
        let (own, module) = (module, callees.as_ref().map_or(module, |callees| &callees.with_module));
        let (mut callers, mut globals) = (Vec::new(), Vec::new());
        for function in own.functions().into_iter().filter(|function| function.symbol().visible) {
            if !function.is_declaration() {
                callers.push((function.name(), Caller::new(own, function, machine.0.vscale().unwrap_or(1))));
            } else if !function.name().starts_with("llvm.")
                && !function.is_library_function()
                && !irmut_oracle::observed::is_a_jump(&function.name())
            {
                globals.push((Declaration { name: function.name(), size: 0, align: 16 }, true));
            }
        }
        for global in module.globals().into_iter().filter(|global| global.symbol().visible) {
            let size = module.size_of(global.value_type()).unwrap_or(0);
            let declaration = Declaration { name: global.name(), size, align: global.symbol().align };
            globals.push((declaration, global.initializer().is_none()));
        }
        let word_bytes = module.pointer_bits() as usize / 8;
        let allowed = Allowed::new(module);
        Ok(Source {
            machine,
            triple,
            word_bytes,
            allowed,
            callees: callees.map(|it| it.text),
            callers,
            globals,
        })
    }

    fn emit_caller(&mut self, text: &str, triple: &str, way: Way) -> Result<Vec<u8>, Box<dyn Error>> {
        let stage = match self.stages.entry((triple.to_owned(), way)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let mut codegen = self.codegen.clone();
                (codegen.level, codegen.global_isel) = match way {
                    Way::Quick => (0, false),
                    Way::Own => (codegen.level, codegen.global_isel),
                    Way::Usual => (1, false),
                };
                let mut job = Job { triple: Some(triple.to_owned()), ..self.job.with_codegen(codegen) };
                // An option may change the calling convention, so the caller has all but those that cannot.
                let left_out = if way == Way::Own { OF_NO_CALLER } else { OF_NO_USUAL_CALLER };
                job.options.retain(|option| !is_among(option, left_out));
                place.insert(Stage::new(&job.unverified())?)
            }
        };
        let module = Module::parse_for(text.as_bytes(), Some(stage.target()))?;
        Ok(stage.emit(module, Form::Object, &mut ())?)
    }

    /// The object file of IR that stands around the code under test.
    fn surrounding(&mut self, text: &str, triple: &str, way: Way, probe: &mut dyn Probe) -> ObjectFile {
        let key = (triple.to_owned(), way, text.to_owned());
        if let Some(known) = self.callers.get(&key) {
            return known.clone();
        }
        probe.compiling_caller(true);
        let object = self
            .emit_caller(text, triple, way)
            .map(Rc::from)
            .map_err(|error| Obstacle::Child(error.to_string()));
        probe.compiling_caller(false);
        if self.callers.len() == MAX_CALLERS {
            self.callers.clear();
        }
        self.callers.insert(key, object.clone());
        object
    }

    /// Judges each visible function of an object file.
    pub fn judge(
        &mut self,
        Compiled { source, object }: &Compiled,
        settings: &irmut_oracle::Settings,
        probe: &mut dyn Probe,
    ) -> (Outcome, Option<Demonstration>) {
        let declared: Vec<_> =
            source.globals.iter().filter(|global| global.1).map(|global| global.0.clone()).collect();
        let callees = source.callees.as_deref().map(Callees::module_text);
        let callees =
            callees.map(|text| self.surrounding(&text, &source.triple, Way::Usual, probe)).transpose();
        let load = |callees: Option<Rc<[u8]>>| {
            source.machine.1.borrow().load(object, &source.triple, &declared, callees.as_deref())
        };
        let program = match callees.and_then(load) {
            Ok(program) => program,
            Err(obstacle) => return (Outcome::Undecided(unsupported(obstacle)), None),
        };
        let (mut reports, mut first_shown) = (Vec::new(), None);
        let mut callers = Vec::from_iter(&source.callers);
        settings.select(&mut callers, |caller| &caller.0);
        for (name, caller) in callers.iter().copied() {
            let (report, demonstration) = match caller {
                Ok(caller) => {
                    let code = Code {
                        source,
                        program: &program,
                        name,
                        caller,
                        compiled: None,
                        executor: self,
                        probe,
                        way: Way::Quick,
                    };
                    code.judge(settings)
                }
                Err(what) => (Report::from(unsupported(what)), None),
            };
            reports.push(FunctionReport::without_blocks(name, report));
            probe.judged(reports.len(), callers.len());
            first_shown = first_shown.or(demonstration);
            if first_shown.is_some() && !self.job.judges_all {
                break;
            }
        }
        (reports.into_iter().collect(), first_shown)
    }
}

/// One function of a program. Its caller is only compiled once there is an input to run.
struct Code<'a, 'c> {
    source: &'a Source,
    program: &'a Program,
    name: &'a str,
    caller: &'a Caller,
    compiled: Option<Rc<Program>>,
    way: Way,
    executor: &'a mut Executor,
    probe: &'a mut (dyn Probe + 'c),
}

impl Code<'_, '_> {
    /// A fault may lie in the caller's own code, or in a disagreement between two selectors. So it
    /// only counts if it shows however the caller is compiled.
    fn judge(mut self, settings: &irmut_oracle::Settings) -> (Report, Option<Demonstration>) {
        let (source, name) = (self.source, self.name);
        let mut last = (Report::from(Reason::NothingToCompare), None);
        let quick = (!self.caller.needs_optimising).then_some(Way::Quick);
        let is_fast = self.executor.job.options.iter().any(|option| is_among(option, "*-fast-isel"));
        let own = quick.and((self.executor.codegen.global_isel || is_fast).then_some(Way::Own));
        for way in quick.into_iter().chain(own).chain([Way::Usual]) {
            (self.compiled, self.way) = (None, way);
            last = source.allowed.check(name, &mut self, settings);
            if last.1.is_none() {
                break;
            }
        }
        (last.0, last.1.map(|call| self.demonstration(&call)))
    }

    fn compile_caller(&mut self) -> Result<Rc<Program>, Obstacle> {
        let Source { triple, machine, .. } = self.source;
        let object = self.executor.surrounding(&self.caller.text, triple, self.way, self.probe)?;
        machine.1.borrow().load_caller(&object, triple).map(Rc::new)
    }

    fn demonstration(&self, call: &Call) -> Demonstration {
        let callees = self.source.callees.as_deref().unwrap_or_default();
        let placed = |(Declaration { name, size, .. }, is_declared): &(Declaration, bool)| {
            let address = self.program.address_of(name)?;
            let is_declared = *is_declared && !callees.contains(&format!(" @{name}("));
            let region = call.memory.iter().find(|region| region.address == address);
            let size = region.map_or(*size, |region| region.size as u64);
            Some(Placed { name: name.clone(), address, size, is_declared })
        };
        let globals: Vec<_> = self.source.globals.iter().filter_map(placed).collect();
        let Self { name: function, caller, source, .. } = self;
        let (processor, machine) = (source.machine.0, source.machine.1.borrow());
        let repeat = Repeat {
            function,
            caller,
            callees,
            call,
            globals: &globals,
            processor,
            word_bytes: source.word_bytes,
        };
        let mut program =
            format!("target triple = \"{}\"\n\n{}", caller::escaped(source.triple.as_bytes()), repeat.text());
        let conversions = processor.conversions();
        if self.program.imports().any(|name| conversions.contains(&format!("@{name}"))) {
            program = program + "\n" + &conversions;
        }
        Demonstration {
            program,
            callees: callees.to_owned(),
            library_triple: processor.library_triple().to_owned(),
            is_freestanding: processor.is_freestanding(),
            machine: machine.name().to_owned(),
            command: machine.command(),
        }
    }
}

impl MachineCode for Code<'_, '_> {
    fn processor(&self) -> Processor {
        self.source.machine.0
    }

    fn address_of(&self, global: &str) -> Option<u64> {
        self.program.address_of(global)
    }

    fn run(&mut self, calls: &[Call]) -> Result<Vec<Ending>, Obstacle> {
        let compiled = self.compiled.clone().map_or_else(|| self.compile_caller(), Ok)?;
        self.compiled = Some(compiled.clone());
        let calls: Vec<_> = calls
            .iter()
            .map(|call| Call { buffer: self.caller.buffer(&call.buffer), ..call.clone() })
            .collect();
        let mut machine = self.source.machine.1.borrow_mut();
        let mut endings = machine.run((self.program, self.name), (&compiled, CALLER), &calls)?;
        for ending in &mut endings {
            if let Ending::Returned { buffer, .. } = ending {
                *buffer = self.caller.result(buffer);
            }
        }
        Ok(endings)
    }
}
