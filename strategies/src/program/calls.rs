//! Calls, and the functions that they lead to. Both ends are written from one signature, and so always agree.

use super::body::{Body, SHARED_BYTES, Ty, Value, bits, lanes};
use crate::convention::{C, FAST, TAIL, some_convention};
use crate::frame::some_attribute;
use crate::tail_call::PROMISING_TARGETS;

const PERCENT_INVOKES: u32 = 10;

#[derive(Clone, Copy, PartialEq)]
enum Passed {
    /// With these attributes.
    Number(Ty, &'static str),
    Place,
    /// `byval`, with this alignment.
    Copy(u32),
    /// `sret`.
    Result,
}

impl Passed {
    fn spelt(self) -> String {
        match self {
            Self::Number(ty, attributes) => format!("{ty}{attributes}"),
            Self::Place => "ptr".to_owned(),
            Self::Copy(align) => format!("ptr byval([{SHARED_BYTES} x i8]) align {align}"),
            Self::Result => "ptr sret(i64)".to_owned(),
        }
    }
}

#[derive(Clone)]
struct Signature {
    convention: u32,
    /// More than one are returned as a struct.
    results: Vec<Ty>,
    result_attributes: &'static str,
    parameters: Vec<Passed>,
    is_variadic: bool,
    /// What a variadic function is passed beyond its parameters.
    unnamed: Vec<Ty>,
}

impl Signature {
    fn result(&self) -> String {
        match &self.results[..] {
            [] => "void".to_owned(),
            [ty] => (*ty).to_owned(),
            several => format!("{{{}}}", several.join(", ")),
        }
    }

    fn start(&self) -> String {
        format!("cc {}{} {}", self.convention, self.result_attributes, self.result())
    }

    fn list(&self, spell: impl Fn((usize, Passed)) -> String) -> String {
        let named = self.parameters.iter().copied().enumerate().map(spell);
        Vec::from_iter(named.chain(self.is_variadic.then(|| "...".to_owned()))).join(", ")
    }
}

impl Body<'_, '_> {
    pub fn attributes(&self) -> String {
        let count = self.rng.weighted(&[(5, 0), (4, 1), (2, 2), (1, 3)]);
        let mut names = Vec::from_iter((0..count).map(|_| some_attribute(self.rng, self.program.module)));
        names.retain(|&(name, _)| name != "nounwind" || !self.program.is_guarded);
        if names.contains(&("optdebug", None)) {
            names.retain(|&(name, _)| name != "minsize");
        }
        // The others that rule each other out start alike.
        names.sort_unstable();
        names.dedup_by_key(|(name, _)| &name[..3]);
        let spell = |(name, value): (&str, Option<&str>)| {
            value.map_or(format!(" {name}"), |value| format!(" \"{name}\"=\"{value}\""))
        };
        names.into_iter().map(spell).collect()
    }

    fn extension(&self, ty: Ty) -> &'static str {
        match bits(ty) {
            Some(..=32) => self.rng.choose(&["", " signext", " zeroext"]),
            _ => "",
        }
    }

    fn signature(&self, convention: u32) -> Signature {
        let (rng, program) = (self.rng, &*self.program);
        let is_variadic = convention == C && rng.chance(8);
        let parameter = |_| match (rng.below(20), program.some_type()) {
            (0..3, _) => Passed::Place,
            // The ABI of SystemZ has no `byval`, so such a program could not be run.
            (3, _) if convention != TAIL && !program.module.is_for(&["s390x"]) => {
                Passed::Copy(rng.choose(&[1, 4, 8, 16, 32]))
            }
            (4, _) if rng.chance(30) => Passed::Number("i256", ""),
            (5, "i32") if convention == C && !is_variadic && program.module.is_for(&["i686"]) => {
                Passed::Number("i32", " inreg")
            }
            (_, ty) => Passed::Number(ty, self.extension(ty)),
        };
        let count = if rng.chance(45) { rng.between(6, 12) } else { rng.between(0, 4) };
        let mut parameters = Vec::from_iter((0..count).map(parameter));
        let results = Vec::from_iter(
            (0..rng.weighted(&[(4, 0), (12, 1), (2, 2), (1, 4)])).map(|_| program.some_type()),
        );
        if results.is_empty() && convention != TAIL && rng.chance(40) {
            parameters.insert(0, Passed::Result);
        }
        let result_attributes = if let [ty] = results[..] { self.extension(ty) } else { "" };
        let count = if is_variadic { rng.between(0, 9) } else { 0 };
        let unnamed = Vec::from_iter((0..count).map(|_| rng.choose(&["i32", "i64", "double"])));
        Signature { convention, results, result_attributes, parameters, is_variadic, unnamed }
    }

    /// Writes a new function, or declares one, and gives its name.
    fn callee(&mut self, signature: &Signature) -> String {
        let (rng, depth) = (self.rng, self.depth + 1 + self.nesting);
        if rng.chance(if self.program.is_guarded { 55 } else { 25 })
            && !signature.parameters.contains(&Passed::Result)
        {
            let name = self.program.global_name("ext");
            self.program.text +=
                &format!("declare {} {name}({})\n", signature.start(), signature.list(|(_, it)| it.spelt()));
            return name;
        }
        let (name, mut values, mut places) = (self.program.global_name("callee"), Vec::new(), Vec::new());
        for (number, &passed) in signature.parameters.iter().enumerate() {
            match passed {
                Passed::Number(ty, _) => values.push(Value { ty, name: format!("%a{number}") }),
                Passed::Result => {}
                _ => places.push((format!("%a{number}"), passed != Passed::Place)),
            }
        }
        let mut body = Body::new(self.program, &name, values, places.clone(), depth);
        for (place, _) in places {
            let first = body.emit("i64", format!("load i64, ptr {place}, align 1"));
            body.mix_in(&first);
        }
        if signature.is_variadic && rng.chance(50) {
            body.take_unnamed(&signature.unnamed);
        }
        body.statements(rng.between(0, 3));
        let has_result_slot = signature.parameters.contains(&Passed::Result);
        if depth < 3
            && !has_result_slot
            && !signature.is_variadic
            && rng.chance(if signature.convention == TAIL { 70 } else { 20 })
        {
            body.tail_call(signature);
        } else {
            (depth < 3 && rng.chance(40)).then(|| body.call());
            body.leave(signature, has_result_slot);
        }
        let parameters = signature.list(|(number, it)| format!("{} %a{number}", it.spelt()));
        let head = format!(
            "define internal {} {name}({parameters}) noinline{}",
            signature.start(),
            body.attributes()
        );
        let text = body.finish(&head);
        self.program.text += &text;
        name
    }

    /// Starts a variadic function's list, and reads it where the back end has `va_arg`.
    fn take_unnamed(&mut self, types: &[Ty]) {
        let list = self.slot(16);
        self.line(format!("call void @llvm.va_start.p0(ptr {list})"));
        for ty in if self.program.module.is_for(&["x86_64", "i686", "riscv64"]) { types } else { &[] } {
            let value = self.emit(ty, format!("va_arg ptr {list}, {ty}"));
            self.mix_in(&value);
        }
        self.line(format!("call void @llvm.va_end.p0(ptr {list})"));
    }

    /// All live values in one.
    pub fn digest(&mut self) -> Value {
        self.values.clone().iter().fold(self.constant("i64"), |sum, value| {
            let (term, scaled) = (self.integer(value, "i64"), self.emit("i64", format!("mul {sum}, 5")));
            self.emit("i64", format!("add {scaled}, {}", term.name))
        })
    }

    fn leave(&mut self, signature: &Signature, has_result_slot: bool) {
        let (digest, whole) = (self.digest(), signature.result());
        if signature.results.is_empty() {
            let place = if has_result_slot { "%a0".to_owned() } else { self.seen() };
            return self.line(format!("store {digest}, ptr {place}, align 1\n  ret void"));
        }
        let mut result = "poison".to_owned();
        for (index, &ty) in signature.results.iter().enumerate() {
            let member = if bits(ty).is_some() { self.integer(&digest, ty) } else { self.computed(ty) };
            result = match signature.results.len() {
                1 => member.name,
                _ => self.emit("", format!("insertvalue {whole} {result}, {member}, {index}")).name,
            };
        }
        self.line(format!("ret {whole} {result}"));
    }

    /// A variable that the program's caller can see.
    pub fn seen(&mut self) -> String {
        const SEEN: &str = "@seen = external global [64 x i8], align 32\n";
        if !self.program.text.contains(SEEN) {
            self.program.text += SEEN;
        }
        "@seen".to_owned()
    }

    /// The text of a call from its convention on, and the slot for its result if it has one.
    fn call_of(&mut self, signature: &Signature, is_tail: bool) -> (String, Option<String>) {
        let (callee, mut result_slot, mut arguments) = (self.callee(signature), None, Vec::new());
        for &passed in &signature.parameters {
            let places = self.places.iter().rev().filter(|place| !(is_tail && place.1)).take(2);
            let argument = match (passed, self.rng.pick(places).ok().map(|place| place.0.clone())) {
                (Passed::Number(ty, _), _) => self.operand(ty).name,
                (Passed::Result, _) => result_slot.insert(self.slot(8)).clone(),
                (Passed::Place, Some(place)) if is_tail || self.rng.chance(60) => place,
                _ if is_tail => self.seen(),
                _ => {
                    let slot = self.slot(if let Passed::Copy(align) = passed { align } else { 8 });
                    self.fill(&slot);
                    slot
                }
            };
            arguments.push(format!("{} {argument}", passed.spelt()));
        }
        if !signature.is_variadic {
            return (format!("{} {callee}({})", signature.start(), arguments.join(", ")), result_slot);
        }
        arguments.extend(signature.unnamed.iter().map(|ty| self.operand(ty).to_string()));
        let types =
            signature.list(|(_, it)| if let Passed::Number(ty, _) = it { ty } else { "ptr" }.to_owned());
        (format!("{} ({types}) {callee}({})", signature.start(), arguments.join(", ")), result_slot)
    }

    pub fn call(&mut self) {
        let has_pad =
            self.nesting < 2 && self.rng.chance(PERCENT_INVOKES + 30 * u32::from(self.program.is_guarded));
        let was_guarded = self.program.is_guarded;
        self.program.is_guarded |= has_pad;
        // The unwinder only restores the registers that these two conventions preserve.
        let convention = match self.program.is_guarded {
            true => self.rng.choose(&[C, C, FAST]),
            false => some_convention(self.rng, &self.program.triple),
        };
        let signature = self.signature(convention);
        let (call, result_slot) = self.call_of(&signature, false);
        self.program.is_guarded = was_guarded;
        match has_pad {
            true => self.invoke(&call, |body, call| body.take_results(&signature, call, result_slot)),
            false => self.take_results(&signature, format!("call {call}"), result_slot),
        }
    }

    /// Writes the instruction that makes a call, and uses what it gives.
    fn take_results(&mut self, signature: &Signature, call: String, result_slot: Option<String>) {
        if signature.results.is_empty() {
            self.line(call);
            let left = result_slot.map(|slot| self.emit("i64", format!("load i64, ptr {slot}")));
            return left.iter().for_each(|left| self.mix_in(left));
        }
        let result = self.emit(signature.results[0], call);
        for (index, &ty) in signature.results.iter().enumerate() {
            let member = match signature.results.len() {
                1 => result.clone(),
                _ => self.emit(ty, format!("extractvalue {} {}, {index}", signature.result(), result.name)),
            };
            self.mix_in(&member);
        }
    }

    /// Ends the function with a call whose result is its own. Only some back ends can promise to make that a jump.
    fn tail_call(&mut self, own: &Signature) {
        let is_plain = |passed: &Passed| {
            matches!(*passed, Passed::Place | Passed::Number(_, "" | " signext" | " zeroext"))
        };
        let is_small =
            own.results.len() < 2 && own.results.iter().all(|&ty| lanes(ty).0 == 1 && ty != "i128");
        let can_promise =
            is_small && own.parameters.iter().all(is_plain) && self.program.module.is_for(&PROMISING_TARGETS);
        let must = can_promise && [C, TAIL].contains(&own.convention) && self.rng.chance(50);
        let mut next = if must && own.convention == C { own.clone() } else { self.signature(own.convention) };
        next.parameters.retain(|&passed| passed != Passed::Result && (!must || is_plain(&passed)));
        let next = Signature { parameters: next.parameters, ..own.clone() };
        let digest = self.digest();
        self.values.push(digest);
        let (call, marker) = (self.call_of(&next, true).0, if must { "musttail" } else { "tail" });
        if own.results.is_empty() {
            return self.line(format!("{marker} call {call}\n  ret void"));
        }
        let result = self.emit("", format!("{marker} call {call}"));
        self.line(format!("ret {} {}", own.result(), result.name));
    }
}
