//! Writes random functions of numbers, vectors, memory and loops, as text.

use std::fmt::{self, Write};

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

const INTEGERS: [(&str, u32); 9] = [
    ("i1", 1),
    ("i8", 8),
    ("i13", 13),
    ("i16", 16),
    ("i32", 32),
    ("i33", 33),
    ("i64", 64),
    ("i100", 100),
    ("i128", 128),
];
/// No `bfloat`: older C runtimes lack its conversions.
const FLOATS: [(&str, u32); 4] = [("half", 16), ("float", 32), ("double", 64), ("fp128", 128)];

#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub scalar: &'static str,
    pub bits: u32,
    /// 1 for a scalar.
    pub lanes: u32,
}

impl Type {
    fn is_float(self) -> bool {
        !self.scalar.starts_with('i')
    }

    fn with(self, (scalar, bits): (&'static str, u32)) -> Self {
        Self { scalar, bits, ..self }
    }

    fn lane(self) -> Self {
        Self { lanes: 1, ..self }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.lanes == 1 {
            out.write_str(self.scalar)
        } else {
            write!(out, "<{} x {}>", self.lanes, self.scalar)
        }
    }
}

pub struct Function {
    pub parameters: Vec<Type>,
    /// The members of the struct that it returns.
    pub results: Vec<Type>,
    pub text: String,
}

type Value = (Type, String);

struct Writer<'a> {
    rng: &'a mut ChaCha8Rng,
    values: Vec<Value>,
    body: String,
    names: usize,
    block: String,
}

pub fn struct_of(members: &[Type]) -> String {
    format!("{{ {} }}", members.iter().map(Type::to_string).collect::<Vec<_>>().join(", "))
}

pub fn function(name: &str, rng: &mut ChaCha8Rng) -> Function {
    let mut writer = Writer { rng, values: Vec::new(), body: String::new(), names: 0, block: "entry".into() };
    let (first, second) = (writer.any_type(), writer.any_type());
    let parameters = vec![first, first, second, second];
    writer.values = parameters.iter().enumerate().map(|(index, &ty)| (ty, format!("%a{index}"))).collect();
    let list: Vec<_> = writer.values.iter().map(|(ty, name)| format!("{ty} {name}")).collect();
    for _ in 0..8 {
        let value = writer.operation();
        writer.values.push(value);
    }
    let returned = writer.values.split_off(6);
    let results: Vec<_> = returned.iter().map(|(ty, _)| *ty).collect();
    let whole = struct_of(&results);
    let mut result = "poison".to_owned();
    for (index, (ty, value)) in returned.iter().enumerate() {
        result = writer.emit(format!("insertvalue {whole} {result}, {ty} {value}, {index}"));
    }
    let text = format!(
        "define {whole} @{name}({}) {{\nentry:\n{}  ret {whole} {result}\n}}\n",
        list.join(", "),
        writer.body
    );
    Function { parameters, results, text }
}

impl Writer<'_> {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        *items.choose(self.rng).unwrap()
    }

    fn word<'w>(&mut self, words: &'w str) -> &'w str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    fn any_type(&mut self) -> Type {
        let (scalar, bits) =
            if self.rng.random_bool(0.6) { self.pick(&INTEGERS) } else { self.pick(&FLOATS) };
        Type { scalar, bits, lanes: self.pick(&[1, 1, 1, 2, 4]) }
    }

    fn fresh(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn emit(&mut self, instruction: String) -> String {
        let name = self.fresh();
        writeln!(self.body, "  %{name} = {instruction}").unwrap();
        format!("%{name}")
    }

    fn like(&mut self, ty: Type) -> String {
        let names: Vec<_> =
            self.values.iter().filter(|value| value.0 == ty).map(|value| value.1.clone()).collect();
        names.choose(self.rng).unwrap().clone()
    }

    fn call(
        &mut self,
        result: impl fmt::Display,
        name: &str,
        ty: Type,
        arguments: &[&str],
        last: &str,
    ) -> String {
        let arguments: Vec<_> = arguments.iter().map(|argument| format!("{ty} {argument}")).collect();
        self.emit(format!("call {result} @llvm.{name}({}{last})", arguments.join(", ")))
    }

    fn operation(&mut self) -> Value {
        let (ty, a) = self.values.choose(self.rng).unwrap().clone();
        let (b, c) = (self.like(ty), self.like(ty));
        match self.rng.random_range(0..14) {
            0 => self.compare_and_select(ty, &a, &b, &c),
            1 | 2 => self.convert(ty, &a),
            3 if ty.bits.is_power_of_two() && ty.bits >= 8 => self.through_memory(ty, &a, &b),
            4 => self.repeat(ty, &a, &b),
            5..=7 if ty.lanes > 1 => self.across_lanes(ty, &a, &b),
            _ if ty.is_float() => (ty, self.float(ty, &a, &b, &c)),
            _ => self.integer(ty, &a, &b, &c),
        }
    }

    fn integer(&mut self, ty: Type, a: &str, b: &str, c: &str) -> Value {
        let constant = |value: u32| {
            if ty.lanes == 1 { value.to_string() } else { format!("splat ({} {value})", ty.scalar) }
        };
        let value = match self.rng.random_range(0..9) {
            0..=2 => {
                let op = self.word("add sub mul and or xor add sub mul udiv sdiv urem srem");
                self.emit(format!("{op} {ty} {a}, {b}"))
            }
            3 => {
                let amount = self.emit(format!("urem {ty} {b}, {}", constant(ty.bits)));
                match self.word("shl lshr ashr sshl.sat ushl.sat") {
                    name if name.ends_with("sat") => self.call(ty, name, ty, &[a, &amount], ""),
                    op => self.emit(format!("{op} {ty} {a}, {amount}")),
                }
            }
            4 => {
                let name = self.word("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat");
                self.call(ty, name, ty, &[a, b], "")
            }
            5 => match self.word("abs ctlz cttz ctpop bitreverse bswap") {
                "bswap" if !ty.bits.is_multiple_of(16) => self.call(ty, "ctpop", ty, &[a], ""),
                name @ ("abs" | "ctlz" | "cttz") => self.call(ty, name, ty, &[a], ", i1 false"),
                name => self.call(ty, name, ty, &[a], ""),
            },
            6 => {
                let name = self.word("fshl fshr");
                self.call(ty, name, ty, &[a, b, c], "")
            }
            7 => {
                let (name, result) = (self.word("scmp ucmp"), ty.with(("i8", 8)));
                return (result, self.call(result, name, ty, &[a, b], ""));
            }
            _ => {
                let (members, index) = ([ty, ty.with(("i1", 1))], self.pick(&[0, 1, 1]));
                let name = format!("{}.with.overflow", self.word("sadd uadd ssub usub smul umul"));
                let pair = self.call(struct_of(&members), &name, ty, &[a, b], "");
                return (
                    members[index],
                    self.emit(format!("extractvalue {} {pair}, {index}", struct_of(&members))),
                );
            }
        };
        (ty, value)
    }

    fn float(&mut self, ty: Type, a: &str, b: &str, c: &str) -> String {
        let (name, arguments): (_, &[_]) = match self.rng.random_range(0..8) {
            0..=3 => {
                let op = self.word("fadd fsub fmul fdiv fadd fsub fmul fdiv frem");
                return self.emit(format!("{op} {ty} {a}, {b}"));
            }
            4 => (self.word("sqrt fabs floor ceil trunc rint round roundeven nearbyint"), &[a]),
            // LLVM 22's x86 back end crashes on `llvm.minimum` of `fp128`.
            5 if ty.bits == 128 => ("copysign", &[a, b]),
            5 => (self.word("copysign minimum maximum minimumnum maximumnum"), &[a, b]),
            6 => ("fma", &[a, b, c]),
            _ => return self.emit(format!("fneg {ty} {a}")),
        };
        self.call(ty, name, ty, arguments, "")
    }

    fn compare_and_select(&mut self, ty: Type, a: &str, b: &str, c: &str) -> Value {
        let flag = ty.with(("i1", 1));
        let condition = if !ty.is_float() {
            let predicate = self.word("eq ne ugt uge ult ule sgt sge slt sle");
            self.emit(format!("icmp {predicate} {ty} {a}, {b}"))
        } else if self.rng.random_bool(0.3) {
            let mask = format!(", i32 {}", self.rng.random_range(0..1024));
            self.call(flag, "is.fpclass", ty, &[a], &mask)
        } else {
            let predicate = self.word("oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une");
            self.emit(format!("fcmp {predicate} {ty} {a}, {b}"))
        };
        if self.rng.random() {
            (flag, condition)
        } else {
            (ty, self.emit(format!("select {flag} {condition}, {ty} {a}, {ty} {c}")))
        }
    }

    fn convert(&mut self, from: Type, a: &str) -> Value {
        let to = Type { lanes: from.lanes, ..self.any_type() };
        let op = match (from.is_float(), to.is_float()) {
            _ if from.bits == to.bits && (from == to || self.rng.random()) => "bitcast",
            (false, false) if to.bits < from.bits => "trunc",
            (false, false) => self.word("zext sext"),
            (true, true) if to.bits < from.bits => "fptrunc",
            (true, true) => "fpext",
            (false, true) => self.word("sitofp uitofp"),
            (true, false) => self.word("fptosi fptoui fptosi.sat fptoui.sat"),
        };
        (
            to,
            if op.ends_with("sat") {
                self.call(to, op, from, &[a], "")
            } else {
                self.emit(format!("{op} {from} {a} to {to}"))
            },
        )
    }

    /// Stores two values side by side and loads another type from somewhere inside them.
    fn through_memory(&mut self, ty: Type, a: &str, b: &str) -> Value {
        let slot = self.emit(format!("alloca [2 x {ty}]"));
        let second = self.emit(format!("getelementptr inbounds [2 x {ty}], ptr {slot}, i64 0, i64 1"));
        writeln!(self.body, "  store {ty} {a}, ptr {slot}\n  store {ty} {b}, ptr {second}").unwrap();
        let mut fitting = [&INTEGERS[..], &FLOATS].concat();
        fitting.retain(|(_, bits)| bits.is_multiple_of(8) && *bits <= ty.bits * ty.lanes);
        let (loaded, offset) =
            (ty.lane().with(self.pick(&fitting)), self.rng.random_range(0..=ty.bits * ty.lanes / 8));
        let inside = self.emit(format!("getelementptr inbounds i8, ptr {slot}, i32 {offset}"));
        (loaded, self.emit(format!("load {loaded}, ptr {inside}, align 1")))
    }

    /// A loop whose two phis swap places each time round.
    fn repeat(&mut self, ty: Type, a: &str, b: &str) -> Value {
        let op = self.word(if ty.is_float() { "fadd fsub" } else { "add sub mul xor" });
        let (name, trips) = (self.fresh(), self.rng.random_range(1..6));
        let before = std::mem::replace(&mut self.block, format!("{name}.end"));
        let lines = format!(
            "  br label %{name}
{name}:
  %{name}.i = phi i8 [ 0, %{before} ], [ %{name}.next, %{name} ]
  %{name}.x = phi {ty} [ {a}, %{before} ], [ %{name}.z, %{name} ]
  %{name}.y = phi {ty} [ {b}, %{before} ], [ %{name}.x, %{name} ]
  %{name}.z = {op} {ty} %{name}.x, %{name}.y
  %{name}.next = add nuw i8 %{name}.i, 1
  switch i8 %{name}.next, label %{name} [ i8 {trips}, label %{name}.end ]
{name}.end:\n"
        );
        self.body += &lines;
        (ty, format!("%{name}.z"))
    }

    fn across_lanes(&mut self, ty: Type, a: &str, b: &str) -> Value {
        let lane = self.rng.random_range(0..ty.lanes);
        let element = self.emit(format!("extractelement {ty} {b}, i32 {lane}"));
        match self.rng.random_range(0..4) {
            0 => (
                ty,
                self.emit(format!(
                    "insertelement {ty} {a}, {} {element}, i32 {}",
                    ty.lane(),
                    ty.lanes - 1 - lane
                )),
            ),
            1 => {
                let mask: Vec<_> = (0..ty.lanes)
                    .map(|_| format!("i32 {}", self.rng.random_range(0..2 * ty.lanes)))
                    .collect();
                (
                    ty,
                    self.emit(format!(
                        "shufflevector {ty} {a}, {ty} {b}, {} <{}>",
                        ty.with(("i32", 32)),
                        mask.join(", ")
                    )),
                )
            }
            _ if ty.is_float() => {
                let name = format!("vector.reduce.{}", self.word("fadd fmul"));
                (ty.lane(), self.call(ty.lane(), &name, ty.lane(), &[&element], &format!(", {ty} {a}")))
            }
            _ => {
                let name = format!("vector.reduce.{}", self.word("add mul and or xor smin smax umin umax"));
                (ty.lane(), self.call(ty.lane(), &name, ty, &[a], ""))
            }
        }
    }
}
