//! Bodies for the functions that a module only declares, so that code which calls them can be run.
//!
//! The interpreter runs the same bodies, under the declarations' own attributes. For the machine they are a module
//! of their own, so the code under test still makes its calls through the real calling convention.

use std::fmt::Write;

use irmut_ir::{Function, Module, PERSONALITY, Slot, Type};
use irmut_machine::{Processor, Quirks, STIR};

use super::caller::{PROCESSOR_ATTRIBUTES, Written, extension, passing, spelt};
use super::exceptions::{self, INTERPRETED_THROW, THROW};

/// It starts with a hash of all calls and their integers. The other arguments of the latest calls follow, one to a place.
const LOG: &str = "@irmut_calls";
const PLACES: usize = 8;
const PLACE_BYTES: usize = 64;

pub struct Callees {
    /// Their definitions, to be compiled.
    pub text: String,
    /// The whole program, to be interpreted.
    pub with_module: Module,
}

/// Whether it can be given a body that returns.
fn is_wanted(function: &Function<'_>) -> bool {
    let (name, attributes) = (function.name(), function.attributes(Slot::Function));
    function.is_declaration()
        && function.is_used()
        && !function.is_library_function()
        && !name.starts_with("llvm.")
        // Other such names than those of C++ and Rust belong to the runtime.
        && (!name.starts_with('_') || name.starts_with("_Z") || name.starts_with("_R"))
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))
        && !["noreturn", "returns_twice"].iter().any(|name| attributes.has(name))
}

/// A processor's features decide how floats and vectors are passed, but not integers and pointers.
fn passes_only_words(function: Function<'_>) -> bool {
    let mut types = function.parameters().map(|parameter| parameter.ty()).chain([function.return_type()]);
    types.all(|ty| !ty.is_vector() && (ty.is_void() || ty.is_pointer() || ty.is_int()))
}

impl Callees {
    /// `None` if no function needs a body, or the module cannot take them.
    pub fn of(module: &Module, machine: Processor) -> Option<Self> {
        let functions = module.functions();
        let names_a_processor = |function: &Function<'_>| {
            PROCESSOR_ATTRIBUTES.iter().any(|name| function.attributes(Slot::Function).has(name))
        };
        let has_processors = functions.iter().any(names_a_processor);
        let is_wanted = |function: &Function<'_>| {
            is_wanted(function) && (!has_processors || passes_only_words(*function))
        };
        if !functions.iter().any(is_wanted) {
            return None;
        }
        let log = format!("{LOG} = external global [{} x i8], align 16\n", (PLACES + 1) * PLACE_BYTES);
        let (mut text, mut whole) = (String::new(), module.to_text() + &log);
        let can_throw = !machine.quirks().contains(Quirks::NO_UNWINDER);
        let throwers = if can_throw { exceptions::throwers(module) } else { Vec::new() };
        for (number, function) in functions.into_iter().filter(is_wanted).enumerate() {
            let throws = throwers.contains(&function) && !is_pure(function);
            let (Ok(head), Ok(body)) = (head(function), body(module, function, number, throws)) else {
                continue;
            };
            let name = format!(" @{}(", function.name());
            let declaration =
                whole.lines().find(|line| line.starts_with("declare ") && line.contains(&name))?;
            let personality = if throws { format!("personality ptr @{PERSONALITY} ") } else { String::new() };
            let interpreted = body.replace(THROW, INTERPRETED_THROW);
            whole = whole.replacen(
                declaration,
                &format!(
                    "define{} {personality}{{\nentry:\n{interpreted}}}",
                    &declaration["declare".len()..]
                ),
                1,
            );
            let (promise, stirred) =
                (if throws { "" } else { " nounwind" }, format!("  call void @{STIR}()\n  ret "));
            _ = write!(text, "{head}{promise} {{\nentry:\n{}}}\n\n", body.replace("  ret ", &stirred));
        }
        if text.contains(THROW) {
            text += exceptions::SUPPORT;
        }
        let with_module = Module::parse(&whole).ok().filter(|_| !text.is_empty())?;
        Some(Self { text, with_module })
    }

    /// The definitions as a module.
    pub fn module_text(definitions: &str) -> String {
        format!("{LOG} = external global i8, align 16\ndeclare void @{STIR}()\n{definitions}")
    }
}

fn head(function: Function<'_>) -> Written<String> {
    let parameter = |(index, parameter): (usize, irmut_ir::Value<'_>)| {
        let returned =
            if function.attributes(Slot::Parameter(index)).has("returned") { "returned " } else { "" };
        Ok(format!(
            "{} {}{returned}%{index}",
            spelt(parameter.ty())?,
            passing(function, Slot::Parameter(index))?
        ))
    };
    let mut parameters = function.parameters().enumerate().map(parameter).collect::<Written<Vec<_>>>()?;
    parameters.extend(function.is_variadic().then(|| "...".to_owned()));
    let (result, passed) = (spelt(function.return_type())?, passing(function, Slot::Return)?);
    Ok(format!(
        "define cc {} {passed}{result} @{}({})",
        function.calling_convention(),
        function.name(),
        parameters.join(", ")
    ))
}

fn is_pure(function: Function<'_>) -> bool {
    ["memory", "speculatable"].iter().any(|name| function.attributes(Slot::Function).has(name))
}

/// Logs the call unless the function has promised not to, and makes a result of the hash. A pointer is not logged, since
/// the interpreter does not know the addresses on the machine's stack. One that `throws` does so for one hash in three.
fn body(module: &Module, function: Function<'_>, number: usize, throws: bool) -> Written<String> {
    let is_pure = is_pure(function);
    let mut text = format!(
        "  %h0 = {}\n",
        if is_pure { "add i64 0, 0".to_owned() } else { format!("load i64, ptr {LOG}") }
    );
    let (mut mixed, mut result) = (vec![(number + 1).to_string()], None);
    for (index, parameter) in function.parameters().enumerate() {
        let (ty, slot) = (parameter.ty(), Slot::Parameter(index));
        let (spelling, attributes) = (spelt(ty)?, function.attributes(slot));
        let place = format!("getelementptr (i8, ptr {LOG}, i32 {})", (1 + index % PLACES) * PLACE_BYTES);
        let copied = attributes.get("byval").and_then(|it| module.size_of(it.ty()?)).filter(|&size| size > 0);
        result = result.or(attributes.has("returned").then(|| format!("%{index}")));
        match (ty.int_width().filter(|_| !ty.is_vector()), copied) {
            (Some(64), _) => mixed.push(format!("%{index}")),
            (Some(..64), _) => {
                _ = writeln!(
                    text,
                    "  %w{index} = {} {ty} %{index} to i64",
                    extension(function, slot, ty).unwrap_or("zext")
                );
                mixed.push(format!("%w{index}"));
            }
            _ if is_pure => {}
            (_, Some(size)) => {
                let bytes = format!("<{} x i8>", size.min(16));
                _ = writeln!(
                    text,
                    "  %c{index} = load {bytes}, ptr %{index}, align 1\n  store {bytes} %c{index}, ptr {place}, align 1"
                );
            }
            _ if ty.is_number() && module.size_of(ty).is_some_and(|size| size <= PLACE_BYTES as u64) => {
                _ = writeln!(text, "  store {spelling} %{index}, ptr {place}, align 1")
            }
            _ => {}
        }
    }
    for (step, value) in mixed.iter().enumerate() {
        _ = writeln!(text, "  %m{step} = mul i64 %h{step}, 33\n  %h{} = add i64 %m{step}, {value}", step + 1);
    }
    let (hash, ty) = (format!("%h{}", mixed.len()), function.return_type());
    if !is_pure {
        _ = writeln!(text, "  store i64 {hash}, ptr {LOG}");
    }
    if throws {
        _ = writeln!(
            text,
            "  %low = trunc i64 {hash} to i8\n  %odds = mul i8 %low, 157\n  %throws = icmp ugt i8 %odds, 170"
        );
        _ = writeln!(text, "  br i1 %throws, label %throw, label %return\nthrow:\n  {THROW}\nreturn:");
    }
    let result = result.unwrap_or_else(|| result_of(ty, &hash, &mut text));
    Ok(text + &format!("  ret {} {result}\n", spelt(ty)?))
}

fn result_of(ty: Type<'_>, hash: &str, text: &mut String) -> String {
    let lane = ty.scalar();
    let cast = match lane.int_width() {
        _ if ty.is_void() => return String::new(),
        _ if ty.is_pointer() && !ty.is_vector() => {
            return format!("getelementptr (i8, ptr {LOG}, i32 {PLACE_BYTES})");
        }
        _ if !ty.is_number() => return "zeroinitializer".to_owned(),
        Some(64) => format!("add i64 {hash}, 0"),
        Some(bits) => format!("{} i64 {hash} to {lane}", if bits < 64 { "trunc" } else { "sext" }),
        None => {
            _ = writeln!(text, "  %small = trunc i64 {hash} to i8");
            format!("sitofp i8 %small to {lane}")
        }
    };
    _ = writeln!(text, "  %lane = {cast}");
    if !ty.is_vector() {
        return "%lane".to_owned();
    }
    _ = writeln!(text, "  %vector = insertelement {ty} zeroinitializer, {lane} %lane, i32 0");
    "%vector".to_owned()
}
