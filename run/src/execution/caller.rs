//! The IR that calls a function through its real calling convention, with arguments from a buffer.
//!
//! It is a module of its own, so the function's code is just what `llc` gives, and functions of one
//! type share it.

use std::fmt::Write;
use std::ops::Range;

use irmut_ir::{FloatKind, Function, Module, Slot, Type, TypeKind};
use irmut_oracle::observed::lane_bytes;

/// The name of the function that makes the call.
pub const ENTRY: &str = "irmut_call";

/// C, `fastcc`, `coldcc`, `preserve_mostcc`, `preserve_allcc`, `swiftcc`, `tailcc`, `swifttailcc`, `preserve_nonecc`,
/// two of 32-bit x86's, Arm's three, and those of x86-64, AArch64 and RISC-V for System V, Windows and vectors.
const CONVENTIONS: [u32; 21] =
    [0, 8, 9, 14, 15, 16, 18, 20, 21, 64, 65, 66, 67, 68, 78, 79, 80, 92, 97, 98, 110];

/// The attributes of a function that decide which registers its arguments are in.
pub const PROCESSOR_ATTRIBUTES: [&str; 4] =
    ["target-cpu", "target-features", "min-legal-vector-width", "prefer-vector-width"];

/// What a caller cannot do, in words.
pub type Written<T> = Result<T, String>;

pub struct Caller {
    /// A module that defines [`ENTRY`].
    pub text: String,
    /// Where in its buffer each scalar or vector of the arguments lies, in order, with the size of a lane.
    arguments: Vec<(Range<usize>, usize)>,
    /// The same for the result.
    pub results: Vec<(Range<usize>, usize)>,
    pub is_big_endian: bool,
    /// Whether `-O0` would make unsound code, or code that checks less.
    pub needs_optimising: bool,
    size: usize,
}

impl Caller {
    pub fn new(module: &Module, function: Function<'_>, vscale: u32) -> Written<Self> {
        let convention = function.calling_convention();
        if function.is_variadic() || !CONVENTIONS.contains(&convention) {
            return Err("this calling convention".to_owned());
        }
        let mut body = Body { module, vscale, text: String::new(), names: 0, size: 0, places: Vec::new() };
        let mut arguments = Vec::new();
        for (index, parameter) in function.parameters().enumerate() {
            let (ty, attributes) = (parameter.ty(), passing(function, Slot::Parameter(index))?);
            arguments.push(format!("{} {attributes}{}", spelt(ty)?, body.load(ty)?));
        }
        let argument_places = std::mem::take(&mut body.places);
        let (ty, attributes) = (function.return_type(), passing(function, Slot::Return)?);
        let call =
            format!("call cc {convention} {attributes}{} %callee({})", spelt(ty)?, arguments.join(", "));
        let extension = extension(function, Slot::Return, ty);
        if ty.is_void() {
            body.line(&call);
        } else {
            let mut result = body.value(&call);
            if let Some(cast) = extension {
                result = body.spoilt_unless_extended(ty, cast, &result);
            }
            body.store(ty, &result)?;
        }
        let mut text = format!("define void @{ENTRY}(ptr %callee, ptr %buffer) nounwind");
        for attribute in function.attributes(Slot::Function).list() {
            match (attribute.name(), attribute.text(), attribute.number()) {
                (name, Some(value), _) if PROCESSOR_ATTRIBUTES.contains(&name) => {
                    _ = write!(text, " \"{name}\"=\"{}\"", escaped(value.as_bytes()))
                }
                ("vscale_range", _, Some(range)) => {
                    _ = write!(text, " vscale_range({}, {})", range >> 32, range as u32)
                }
                _ => {}
            }
        }
        _ = write!(text, " {{\n{}  ret void\n}}\n", body.text);
        // GlobalISel, which AArch64 uses at -O0, nests one call's frame in another's to copy a `byval` argument.
        let needs_optimising = extension.is_some() || text.contains(" byval(");
        let is_big_endian = module.is_big_endian();
        Ok(Self {
            text,
            arguments: argument_places,
            results: body.places,
            is_big_endian,
            needs_optimising,
            size: body.size,
        })
    }

    /// The buffer for these lanes of the arguments.
    pub fn buffer(&self, mut lanes: &[u8]) -> Vec<u8> {
        let mut buffer = vec![0; self.size];
        for (place, lane) in &self.arguments {
            let bytes = lanes.split_off(..place.len()).unwrap_or_default();
            buffer[place.start..][..bytes.len()].copy_from_slice(bytes);
            self.turn(&mut buffer[place.clone()], *lane);
        }
        buffer
    }

    /// The lanes of the result that a buffer holds.
    pub fn result(&self, buffer: &mut [u8]) -> Vec<u8> {
        self.results.iter().for_each(|(place, lane)| self.turn(&mut buffer[place.clone()], *lane));
        self.results.iter().flat_map(|(place, _)| &buffer[place.clone()]).copied().collect()
    }

    /// The oracle's lanes are little-endian.
    fn turn(&self, lanes: &mut [u8], lane: usize) {
        lanes.chunks_mut(lane).filter(|_| self.is_big_endian).for_each(<[u8]>::reverse);
    }
}

/// The cast by which a narrow integer fills its register, if an attribute promises one.
pub fn extension(function: Function<'_>, slot: Slot, ty: Type<'_>) -> Option<&'static str> {
    let is_narrow = !ty.is_vector() && ty.int_width().is_some_and(|bits| bits <= 32);
    let cast =
        [("signext", "sext"), ("zeroext", "zext")].into_iter().find(|it| function.attributes(slot).has(it.0));
    cast.filter(|_| is_narrow).map(|it| it.1)
}

/// As between the quotes of a name or string in IR.
pub fn escaped(bytes: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    bytes.iter().map(escape).collect()
}

/// The attributes that change how a value is passed, each with a space after it.
pub fn passing(function: Function<'_>, slot: Slot) -> Written<String> {
    let (attributes, mut text) = (function.attributes(slot), String::new());
    for attribute in attributes.list() {
        match (attribute.name(), attribute.ty(), attribute.number()) {
            (name @ ("signext" | "zeroext" | "inreg" | "nest" | "swiftself"), ..) => {
                _ = write!(text, "{name} ")
            }
            (name @ ("byval" | "sret"), Some(ty), _) => _ = write!(text, "{name}({}) ", spelt(ty)?),
            ("align", _, Some(bytes)) if attributes.has("byval") => _ = write!(text, "align {bytes} "),
            ("alignstack", _, Some(bytes)) => _ = write!(text, "alignstack({bytes}) "),
            (name @ ("inalloca" | "preallocated" | "swifterror" | "swiftasync" | "byref"), ..) => {
                return Err(format!("a parameter with {name}"));
            }
            _ => {}
        }
    }
    Ok(text)
}

/// A type without the names of its structs, which another module does not know.
pub fn spelt(ty: Type<'_>) -> Written<String> {
    Ok(match ty.kind() {
        TypeKind::Array { element, length } => format!("[{length} x {}]", spelt(element)?),
        TypeKind::Struct => {
            let members = (0..ty.member_count()).map(|index| spelt(ty.member(index)));
            let members = members.collect::<Written<Vec<_>>>()?.join(", ");
            if ty.to_string().ends_with("}>") { format!("<{{{members}}}>") } else { format!("{{{members}}}") }
        }
        _ => ty.to_string(),
    })
}

struct Body<'m> {
    module: &'m Module,
    vscale: u32,
    text: String,
    names: usize,
    size: usize,
    places: Vec<(Range<usize>, usize)>,
}

impl<'m> Body<'m> {
    /// More would take longer to compile than the function.
    const MAX_PLACES: usize = 256;

    fn line(&mut self, instruction: &str) {
        _ = writeln!(self.text, "  {instruction}");
    }

    fn value(&mut self, instruction: &str) -> String {
        self.names += 1;
        let name = format!("%v{}", self.names);
        self.line(&format!("{name} = {instruction}"));
        name
    }

    /// Where the ABI lets it, LLVM takes the register as it is for the extended value. If that is wrong, this inverts the result.
    fn spoilt_unless_extended(&mut self, ty: Type<'m>, cast: &str, result: &str) -> String {
        let slot = self.value("alloca i64");
        let wide = self.value(&format!("{cast} {ty} {result} to i64"));
        self.line(&format!("store volatile i64 {wide}, ptr {slot}"));
        let seen = self.value(&format!("load volatile i64, ptr {slot}"));
        let narrow = self.value(&format!("trunc i64 {seen} to {ty}"));
        let due = self.value(&format!("{cast} {ty} {narrow} to i64"));
        let (is_right, inverse) = (
            self.value(&format!("icmp eq i64 {seen}, {due}")),
            self.value(&format!("xor {ty} {narrow}, -1")),
        );
        self.value(&format!("select i1 {is_right}, {ty} {narrow}, {ty} {inverse}"))
    }

    /// The next place in the buffer for a scalar or vector, and the type that it has there.
    fn place(&mut self, ty: Type<'m>) -> Written<(String, Type<'m>)> {
        let bits = match ty.scalar().kind() {
            TypeKind::Pointer { address_space: 0 } => Some(self.module.pointer_bits()),
            TypeKind::Float(FloatKind::X86Fp80) if !ty.is_vector() => Some(80),
            _ => ty.lane_bits().filter(|bits| ty.is_int() || bits.is_power_of_two()),
        };
        let lane = lane_bytes(bits.ok_or_else(|| format!("passing the type {ty}"))?);
        let lanes =
            ty.lanes().unwrap_or(1) as usize * if ty.is_scalable() { self.vscale as usize } else { 1 };
        if self.places.len() == Self::MAX_PLACES || lane * lanes > 4096 {
            return Err("passing so large a value".to_owned());
        }
        let start = self.size;
        self.places.push((start..start + lane * lanes, lane));
        self.size = (start + lane * lanes).next_multiple_of(16);
        let stored = if ty.is_int() { ty.with_int_width(8 * lane as u32) } else { ty };
        Ok((self.value(&format!("getelementptr i8, ptr %buffer, i32 {start}")), stored))
    }

    fn load(&mut self, ty: Type<'m>) -> Written<String> {
        if ty.is_aggregate() {
            let whole = spelt(ty)?;
            return (0..ty.member_count()).try_fold("poison".to_owned(), |so_far, index| {
                let (member, value) = (spelt(ty.member(index))?, self.load(ty.member(index))?);
                Ok(self.value(&format!("insertvalue {whole} {so_far}, {member} {value}, {index}")))
            });
        }
        let (address, stored) = self.place(ty)?;
        let loaded = self.value(&format!("load {stored}, ptr {address}, align 16"));
        Ok(if stored == ty { loaded } else { self.value(&format!("trunc {stored} {loaded} to {ty}")) })
    }

    fn store(&mut self, ty: Type<'m>, value: &str) -> Written<()> {
        if ty.is_aggregate() {
            let whole = spelt(ty)?;
            return (0..ty.member_count()).try_for_each(|index| {
                let member = self.value(&format!("extractvalue {whole} {value}, {index}"));
                self.store(ty.member(index), &member)
            });
        }
        let (address, stored) = self.place(ty)?;
        let value = if stored == ty {
            value.to_owned()
        } else {
            self.value(&format!("zext {ty} {value} to {stored}"))
        };
        self.line(&format!("store {stored} {value}, ptr {address}, align 16"));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn caller(text: &str) -> Written<Caller> {
        let module = Module::parse(text).unwrap();
        Caller::new(&module, module.function("f").unwrap(), 2)
    }

    #[test]
    fn the_call_keeps_what_decides_how_values_are_passed() {
        let text = "%s = type <{ i8, <3 x i1> }>\n\
            declare fastcc signext i5 @f(i8 zeroext noundef, %s, ptr byval(%s) align 4) \"target-cpu\"=\"a\\22b\"";
        let caller = caller(text).unwrap();
        let printed = Module::parse(&caller.text).unwrap().to_text();
        let call = "call fastcc signext i5 %callee(i8 zeroext %v2, <{ i8, <3 x i1> }> %v9, \
            ptr byval(<{ i8, <3 x i1> }>) align 4 %v11)";
        assert!(printed.contains(call) && printed.contains(r#""target-cpu"="a\22b""#), "{printed}");
        let buffer = caller.buffer(&[1, 2, 3, 4, 5, 6, 0, 0, 0, 0, 0, 0, 0]);
        assert_eq!((buffer[0], buffer[16], &buffer[32..36], buffer[48]), (1, 2, &[3, 4, 5, 0][..], 6));
    }

    #[test]
    fn what_cannot_be_passed_is_named() {
        assert_eq!(
            caller("declare void @f(<2 x x86_fp80>)").err().unwrap(),
            "passing the type <2 x x86_fp80>"
        );
        assert_eq!(caller("declare ghccc void @f()").err().unwrap(), "this calling convention");
    }
}
