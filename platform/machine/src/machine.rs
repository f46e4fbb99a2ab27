//! Loads objects into the child, and runs them.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use crate::child::{Answer, Child, Death, Script};
use crate::emulator::Emulator;
use crate::executable::executable;
use crate::library::{self, Fit};
use crate::link::{self, IMAGE_LIMIT, Image};
use crate::self_test::KnownFault;
use crate::support::WATCH;
use crate::{Call, Ending, Obstacle, Processor};

// All of these lie below 2 GiB, which every target's default code model reaches. The C library's
// heap grows upwards from the child's own image.
const CALLEES_BASE: u64 = PROGRAM_BASE - IMAGE_LIMIT as u64;
const PROGRAM_BASE: u64 = 0x1000_0000;
const DECLARED_BASE: u64 = PROGRAM_BASE + IMAGE_LIMIT as u64;
const CALLER_BASE: u64 = 0x1800_0000;
const CHILD_BASE: u64 = 0x6000_1000;
/// An input's memory must end before this. qemu-arm puts the libraries and the stack a little higher.
const MEMORY_END: u64 = 0x3800_0000;

/// A declaration such as `[0 x i8]` does not say how large the object is.
const DECLARED_GAP: u64 = 4096;

// Even under an emulator these are many times what it takes.
const LEAST_TIME: Duration = Duration::from_millis(120);
const TIME_PER_STEP: Duration = Duration::from_micros(5);
const TIME_PER_BYTE_OF_CODE: Duration = Duration::from_micros(100);

/// Turns IR into an object file, given the text, a triple and features as for `llc -mattr`.
pub type Compile<'a> = &'a mut dyn FnMut(&str, &str, &str) -> Result<Vec<u8>, String>;

/// A symbol that an object leaves undefined and no library has: a variable, or a function that is not to be called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    /// The symbol.
    pub name: String,
    /// In bytes.
    pub size: u64,
    /// A power of two.
    pub align: u64,
}

/// An object file that is ready to run.
pub struct Program {
    image: Image,
    fit: Fit,
    /// Another object, which defines functions that this one declares.
    callees: Option<Box<Self>>,
}

impl Program {
    /// Where a visible symbol or a [`Declaration`] lies while the code runs.
    pub fn address_of(&self, symbol: &str) -> Option<u64> {
        self.image.symbols.get(symbol).copied()
    }

    /// The library functions that it may call.
    pub fn imports(&self) -> impl Iterator<Item = &str> {
        self.objects().flat_map(|object| &object.image.imports).map(|(name, _)| name.as_str())
    }

    fn objects(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.callees.as_deref())
    }
}

/// A processor, real or emulated. Its child is started when needed, again after each death, and
/// anew in each copy of this process.
pub struct Machine {
    processor: Processor,
    emulator: Option<Emulator>,
    /// The child's.
    image: Image,
    executable: Vec<u8>,
    faults: Vec<&'static KnownFault>,
    child: Option<Child>,
}

/// Where one input lies in a script.
struct Planned {
    call: usize,
    last_call: usize,
    buffer: Range<usize>,
    memory: Vec<Range<usize>>,
}

impl Machine {
    /// Builds the child, starts it, and tests the emulator.
    pub fn new(processor: Processor, compile: Compile<'_>) -> Result<Self, Obstacle> {
        let architecture = processor.architecture;
        let emulators = match architecture.emulator {
            None => vec![None],
            Some(name) => Emulator::candidates(processor, name)?.into_iter().map(Some).collect(),
        };
        let object = compile(&processor.child_source(), architecture.triple, architecture.features)
            .map_err(Obstacle::Child)?;
        let image = Image::link(architecture, &object, CHILD_BASE, &HashMap::new(), false)?;
        let executable = executable(&image, image.address_of("_start")?);
        let mut started = Err(Obstacle::Target(architecture.triple.to_owned()));
        for emulator in emulators {
            started =
                started.or_else(|_| Ok((Child::start(&image, &executable, emulator.as_ref())?, emulator)));
        }
        let (child, emulator) = started?;
        let mut machine =
            Self { processor, emulator, image, executable, faults: Vec::new(), child: Some(child) };
        for fault in architecture.emulator_faults {
            let object =
                compile(&fault.module(), architecture.triple, fault.features).map_err(Obstacle::Child)?;
            if machine.shows(fault, &object)? {
                machine.faults.push(fault);
            }
        }
        // Most machines are made in a process whose copies do the running.
        machine.child = None;
        Ok(machine)
    }

    fn shows(&mut self, fault: &KnownFault, object: &[u8]) -> Result<bool, Obstacle> {
        let architecture = self.processor.architecture;
        let bytes =
            |words: &[u32]| architecture.bytes(4, &Vec::from_iter(words.iter().map(|&word| word.into())));
        let program = self.load(object, self.processor.library_triple(), &[], None)?;
        let caller = self.load_caller(object, self.processor.library_triple())?;
        let call = Call { buffer: bytes(&fault.arguments), ..Call::default() };
        let endings = self.run((&program, "f"), (&caller, "test"), &[call])?;
        Ok(
            !matches!(&endings[..], [Ending::Returned { buffer, .. }] if buffer.starts_with(&bytes(&fault.result))),
        )
    }

    /// What runs the code: an emulator with its version, or `this processor`.
    pub fn name(&self) -> &str {
        self.emulator.as_ref().map_or("this processor", |emulator| &emulator.name)
    }

    /// What goes before a program's name, in a command that runs it the same way.
    pub fn command(&self) -> Vec<String> {
        self.emulator.as_ref().map(Emulator::words).unwrap_or_default()
    }

    /// What the emulator got wrong in its test. Code that has such instructions is not run.
    pub fn faults(&self) -> impl Iterator<Item = Obstacle> {
        self.faults.iter().map(|fault| self.distrust(fault))
    }

    fn distrust(&self, fault: &KnownFault) -> Obstacle {
        Obstacle::Untrusted { emulator: self.name().to_owned(), what: fault.what }
    }

    /// Prepares an object file that was compiled for `triple`. `callees` is another, which defines some of what it declares.
    pub fn load(
        &self,
        object: &[u8],
        triple: &str,
        declared: &[Declaration],
        callees: Option<&[u8]>,
    ) -> Result<Program, Obstacle> {
        let (mut addresses, mut end) = (HashMap::new(), DECLARED_BASE);
        for Declaration { name, size, align } in declared {
            let address = end.next_multiple_of((*align).clamp(16, CALLER_BASE));
            end = address.saturating_add(*size).saturating_add(DECLARED_GAP);
            if end > CALLER_BASE {
                return Err(Obstacle::Memory);
            }
            addresses.insert(name.clone(), address);
        }
        let unwinds = callees.is_some_and(link::throws);
        let callees =
            callees.map(|object| self.link(object, triple, CALLEES_BASE, &addresses, unwinds)).transpose()?;
        addresses.extend(callees.iter().flat_map(|callees| callees.image.symbols.clone()));
        Ok(Program {
            callees: callees.map(Box::new),
            ..self.link(object, triple, PROGRAM_BASE, &addresses, unwinds)?
        })
    }

    /// Prepares an object file with a caller: a C function that takes the address of the function to
    /// call, and a [`Call`]'s buffer.
    pub fn load_caller(&self, object: &[u8], triple: &str) -> Result<Program, Obstacle> {
        self.link(object, triple, CALLER_BASE, &HashMap::new(), false)
    }

    fn link(
        &self,
        object: &[u8],
        triple: &str,
        base: u64,
        declared: &HashMap<String, u64>,
        unwinds: bool,
    ) -> Result<Program, Obstacle> {
        let image = Image::link(self.processor.architecture, object, base, declared, unwinds)?;
        match self.faults.iter().find(|fault| fault.could_affect(&image)) {
            Some(fault) => Err(self.distrust(fault)),
            None => Ok(Program { fit: Fit::of(triple, &image), image, callees: None }),
        }
    }

    /// Whether an input may have memory here. It must keep clear of code, and of the child's own.
    pub fn has_room_at(address: u64, size: u64) -> bool {
        address >= 64 << 10 && address.saturating_add(size) <= MEMORY_END
    }

    /// Has the caller call the function once for each input, from the object's first state each time.
    /// The endings stop after the first that cost the child its life.
    pub fn run(
        &mut self,
        function: (&Program, &str),
        caller: (&Program, &str),
        calls: &[Call],
    ) -> Result<Vec<Ending>, Obstacle> {
        let mut child = match self.child.take().filter(Child::is_ours) {
            Some(child) => child,
            None => Child::start(&self.image, &self.executable, self.emulator.as_ref())?,
        };
        let (mut endings, mut is_alive) = (Vec::new(), true);
        while is_alive && endings.len() < calls.len() {
            let rest = &calls[endings.len()..];
            let (script, planned) = match self.plan(&mut child, function, caller, rest) {
                Ok(plan) => plan,
                Err(obstacle) => {
                    self.child = Some(child).filter(|_| !matches!(obstacle, Obstacle::Child(_)));
                    return Err(obstacle);
                }
            };
            let answer = child.perform(script)?;
            is_alive = answer.death.is_none();
            let returned = planned.iter().take_while(|input| input.last_call < answer.results.len());
            let count = returned.clone().count();
            endings.extend(returned.map(|input| match answer.results[input.call] {
                1.. => Ending::SpoiltRegister,
                0 => Ending::Returned {
                    buffer: answer.data[input.buffer.clone()].to_vec(),
                    memory: input.memory.iter().map(|place| answer.data[place.clone()].to_vec()).collect(),
                },
            }));
            endings
                .extend(planned.get(count).map(|input| self.explain(&answer, input, [function.0, caller.0])));
        }
        self.child = is_alive.then_some(child);
        Ok(endings)
    }

    /// A script for as many of the inputs as fit in one.
    fn plan(
        &self,
        child: &mut Child,
        (program, function): (&Program, &str),
        (caller, entry): (&Program, &str),
        calls: &[Call],
    ) -> Result<(Script, Vec<Planned>), Obstacle> {
        let (function, entry) = (program.image.address_of(function)?, caller.image.address_of(entry)?);
        let (copy, watch, mut script) = (child.require("memcpy")?, child.require(WATCH)?, child.script());
        let copy_in = |script: &mut Script, address, place: &Range<usize>| {
            script.call(copy, &[address, script.address(place), place.len() as u64])
        };
        let (code, caller_code) = (self.bound(child, program)?, self.bound(child, caller)?);
        let (code, data) = code.split_at(program.image.data_start);
        let (code, data) = (script.add(code), script.add(data));
        self.limit_time(child, &mut script, calls, code.len() + caller_code.len())?;
        copy_in(&mut script, program.image.base, &code);
        if let Some(callees) = &program.callees {
            let place = script.add(&self.bound(child, callees)?);
            copy_in(&mut script, callees.image.base, &place);
        }
        // Left in place, it need not be translated again.
        if child.caller != caller_code {
            let place = script.add(&caller_code);
            copy_in(&mut script, caller.image.base, &place);
        }
        let frames = Vec::from_iter(program.objects().filter_map(|object| object.image.frames));
        if !frames.is_empty() {
            // A table may lie among the data.
            copy_in(&mut script, program.image.base + program.image.data_start as u64, &data);
        }
        for &table in &frames {
            script.call(library::resolve(child, program.fit, "__register_frame")?, &[table]);
        }
        let mut planned = Vec::new();
        for Call { buffer, memory, .. } in calls {
            if !planned.is_empty() && script.is_long() {
                break;
            }
            copy_in(&mut script, program.image.base + program.image.data_start as u64, &data);
            let mut places = Vec::new();
            for region in memory {
                if !Self::has_room_at(region.address, region.size as u64)
                    || !child.map(region.address, region.size)?
                {
                    return Err(Obstacle::Memory);
                }
                let place = script.reserve(region.size);
                if let Some(bytes) = &region.bytes {
                    let given = script.add(&bytes[..bytes.len().min(region.size)]);
                    copy_in(&mut script, region.address, &given);
                }
                places.push(place);
            }
            let buffer = script.add(buffer);
            let call = script.call(watch, &[entry, function, script.address(&buffer)]);
            let mut last_call = call;
            for (region, place) in memory.iter().zip(&places) {
                last_call = script.call(copy, &[script.address(place), region.address, place.len() as u64]);
            }
            planned.push(Planned { call, last_call, buffer, memory: places });
        }
        for &table in &frames {
            script.call(library::resolve(child, program.fit, "__deregister_frame")?, &[table]);
        }
        child.caller = caller_code;
        Ok((script, planned))
    }

    /// The program's bytes with this child's addresses of library functions, and room for them.
    fn bound(&self, child: &mut Child, Program { image, fit, .. }: &Program) -> Result<Vec<u8>, Obstacle> {
        let mut bytes = image.bytes.clone();
        for (name, slot) in &image.imports {
            let address = library::resolve(child, *fit, name)?;
            bytes[*slot..][..8].copy_from_slice(&image.architecture.bytes(8, &[address]));
        }
        if child.map(image.base, bytes.len())? { Ok(bytes) } else { Err(Obstacle::Memory) }
    }

    fn limit_time(
        &self,
        child: &mut Child,
        script: &mut Script,
        calls: &[Call],
        code: usize,
    ) -> Result<(), Obstacle> {
        let steps = u32::try_from(calls.iter().map(|call| call.steps).sum::<u64>()).unwrap_or(u32::MAX);
        let time = LEAST_TIME + TIME_PER_STEP * steps + TIME_PER_BYTE_OF_CODE * code as u32;
        let architecture = self.processor.architecture;
        let timer = script.add(
            &architecture
                .bytes(architecture.word_bytes, &[0, 0, time.as_secs(), time.subsec_micros().into()]),
        );
        script.call(child.require("setitimer")?, &[libc::ITIMER_PROF as u64, script.address(&timer), 0]);
        Ok(())
    }

    /// The ending of the input during which the child died.
    fn explain(&self, answer: &Answer, input: &Planned, programs: [&Program; 2]) -> Ending {
        let is_in_code = answer.results.len() == input.call;
        match answer.death.filter(|_| is_in_code) {
            Some(Death::Signal { number: libc::SIGPROF, .. }) => Ending::Endless,
            Some(Death::Signal { number: libc::SIGILL, address }) => {
                match programs.iter().find_map(|program| program.image.bytes_from(address)) {
                    Some(code) if (self.processor.architecture.is_trap)(code) => Ending::Signal(libc::SIGILL),
                    _ => Ending::Unknown(Obstacle::Instruction(self.name().to_owned())),
                }
            }
            Some(Death::Signal { number, .. }) => Ending::Signal(number),
            Some(Death::Forbidden(attempt)) => {
                let imports =
                    Vec::from_iter(programs[0].imports().map(|name| format!("`{name}`"))).join(", ");
                let calls = if imports.is_empty() { imports } else { format!("; it calls {imports}") };
                Ending::Unknown(Obstacle::Forbidden(format!("{attempt}{calls}")))
            }
            _ => Ending::Unknown(Obstacle::Child(format!("it died on {}, and not of the code", self.name()))),
        }
    }
}
