//! The body of one function: its live values, and arithmetic on them.

use std::fmt::Write;

use irmut_ir::PERSONALITY;
use irmut_mutation::Rng;

use super::Program;

/// A type as IR spells it.
pub type Ty = &'static str;

/// Those of C, and of its vector extensions.
pub const TYPES: [(u32, Ty); 12] = [
    (8, "i8"),
    (6, "i16"),
    (20, "i32"),
    (20, "i64"),
    (7, "i128"),
    (9, "float"),
    (12, "double"),
    (6, "<4 x i32>"),
    (2, "<8 x i16>"),
    (3, "<2 x double>"),
    (2, "<8 x float>"),
    (2, "<4 x i64>"),
];

/// The bytes behind `%p` that statements use. The values that an entry leaves follow them.
pub const SHARED_BYTES: u32 = 64;

/// The share of programs that call `_setjmp`.
const PERCENT_JUMPING_BACK: u32 = 7;

#[derive(Clone, PartialEq)]
pub struct Value {
    pub ty: Ty,
    pub name: String,
}

impl std::fmt::Display for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} {}", self.ty, self.name)
    }
}

/// The number of lanes, 1 for a scalar, and their type.
pub fn lanes(ty: Ty) -> (u32, Ty) {
    let parts = ty.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')?.split_once(" x "));
    parts.map_or((1, ty), |(count, lane)| (count.parse().unwrap_or(1), lane))
}

pub fn bits(ty: Ty) -> Option<u32> {
    ty.strip_prefix('i')?.parse().ok()
}

pub fn bytes(ty: Ty) -> u32 {
    let (count, lane) = lanes(ty);
    count
        * bits(lane).map_or(
            if lane == "float" {
                4
            } else if lane == "double" {
                8
            } else {
                16
            },
            |bits| bits / 8,
        )
}

pub struct Body<'p, 'a> {
    pub program: &'p mut Program<'a>,
    pub rng: &'a Rng,
    /// Each is observed in the end. A statement gives one of them a new value.
    pub values: Vec<Value>,
    /// Pointers, each to [`SHARED_BYTES`] that have been written. Those of its own frame have a flag.
    pub places: Vec<(String, bool)>,
    /// The fixed `alloca`s, and the rest.
    pub slots: String,
    pub text: String,
    pub block: String,
    /// The function's own name.
    pub function: String,
    /// How many calls, and how many branches and loops, lead here.
    pub depth: u32,
    pub nesting: u32,
    names: usize,
}

impl<'p, 'a> Body<'p, 'a> {
    pub fn new(
        program: &'p mut Program<'a>,
        function: &str,
        values: Vec<Value>,
        places: Vec<(String, bool)>,
        depth: u32,
    ) -> Self {
        let (slots, text, block) = (String::new(), String::new(), "entry".to_owned());
        let function = function.to_owned();
        Self {
            rng: program.rng,
            program,
            function,
            values,
            places,
            slots,
            text,
            block,
            depth,
            nesting: 0,
            names: 0,
        }
    }

    /// A visible function, which stores each of its values.
    pub fn entry(program: &'p mut Program<'a>, values: u32, statements: u32, must_call: bool) -> String {
        let parameter = |number| Value { ty: program.some_type(), name: format!("%a{number}") };
        let parameters = Vec::from_iter((0..values.min(4)).map(parameter));
        let listed = String::from_iter(parameters.iter().map(|parameter| format!(", {parameter}")));
        let mut body = Self::new(program, "@entry", parameters, vec![("%p".to_owned(), false)], 0);
        if body.rng.chance(20) {
            body.early_return();
        }
        while body.values.len() < values as usize {
            let ty = body.program.some_type();
            let value =
                if bits(ty).is_some() && body.rng.chance(40) { body.load(ty) } else { body.computed(ty) };
            body.values.push(value);
        }
        body.statements(statements);
        if body.program.triple.contains("linux") && body.rng.chance(PERCENT_JUMPING_BACK) {
            body.jump_back();
        } else if must_call {
            body.call();
        }
        let mut offset = SHARED_BYTES;
        for value in body.values.clone() {
            let place = body.emit("ptr", format!("getelementptr i8, ptr %p, i32 {offset}"));
            body.line(format!("store {value}, {place}, align 1"));
            offset += bytes(value.ty);
        }
        body.line("ret void");
        let attributes = body.attributes();
        body.finish(&format!("define void @entry(ptr dereferenceable({offset}) %p{listed}){attributes}"))
    }

    pub fn finish(self, head: &str) -> String {
        let personality = if self.text.contains(" = landingpad ") {
            format!(" personality ptr @{PERSONALITY}")
        } else {
            String::new()
        };
        format!("{head}{personality} {{\nentry:\n{}{}}}\n", self.slots, self.text)
    }

    pub fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn line(&mut self, instruction: impl AsRef<str>) {
        _ = writeln!(self.text, "  {}", instruction.as_ref());
    }

    pub fn emit(&mut self, ty: Ty, instruction: impl AsRef<str>) -> Value {
        let name = self.name("%v");
        self.line(format!("{name} = {}", instruction.as_ref()));
        Value { ty, name }
    }

    pub fn constant(&self, ty: Ty) -> Value {
        let (count, lane) = lanes(ty);
        let number = self.rng.choose(&[0, 1, 1, 2, 3, 5, 7, 8, 24, 100, -1, -2, -128]);
        let large = bits(lane)
            .filter(|&bits| bits >= 32 && self.rng.chance(25))
            .map(|bits| self.rng.bits() as i64 >> (64 - bits.min(64)));
        let spelt = match bits(lane) {
            Some(_) => large.unwrap_or(number).to_string(),
            None if lane == "x86_fp80" => "0xK3FFF8000000000000000".to_owned(),
            None => format!("{number}.5"),
        };
        Value { ty, name: if count > 1 { format!("splat ({lane} {spelt})") } else { spelt } }
    }

    /// Any value as an integer of this type. A NaN's bits are a choice, so a float only gives how it compares.
    pub fn integer(&mut self, value: &Value, to: Ty) -> Value {
        let (count, lane) = lanes(value.ty);
        let mut value = value.clone();
        if count > 1 {
            value =
                self.emit(lane, format!("extractelement {value}, i32 {}", self.rng.below(count as usize)));
        }
        if bits(lane).is_none() {
            value = self.emit("i1", format!("fcmp ogt {value}, {}", self.constant(lane).name));
        }
        let cast = if bits(value.ty) > bits(to) { "trunc" } else { self.rng.choose(&["sext", "zext"]) };
        if value.ty == to { value } else { self.emit(to, format!("{cast} {value} to {to}")) }
    }

    /// One of the live values, converted if none has the type.
    pub fn live(&mut self, ty: Ty) -> Value {
        if let Ok(value) = self.rng.pick(self.values.iter().filter(|value| value.ty == ty)).cloned()
            && self.rng.chance(88)
        {
            return value;
        }
        let Ok(other) = self.rng.pick(&self.values).cloned() else { return self.constant(ty) };
        let (count, lane) = lanes(ty);
        let mut value =
            self.integer(&other, if bits(lane).is_some() { lane } else { self.rng.choose(&["i16", "i32"]) });
        if bits(lane).is_none() {
            value = self.emit(lane, format!("sitofp {value} to {lane}"));
        }
        if count == 1 {
            return value;
        }
        self.emit(
            ty,
            format!("insertelement {}, {value}, i32 {}", self.constant(ty), self.rng.below(count as usize)),
        )
    }

    pub fn operand(&mut self, ty: Ty) -> Value {
        if self.rng.chance(25) { self.constant(ty) } else { self.live(ty) }
    }

    pub fn condition(&mut self) -> Value {
        let ty = Some(self.program.some_type()).filter(|&ty| lanes(ty).0 == 1).unwrap_or("i32");
        let (left, right) = (self.live(ty), self.operand(ty));
        let test = match bits(ty) {
            Some(_) if self.rng.chance(20) => {
                let (masked, zero) = (
                    self.emit(ty, format!("and {left}, {}", 1 << self.rng.below(7))),
                    self.rng.choose(&["eq", "ne"]),
                );
                return self.emit("i1", format!("icmp {zero} {masked}, 0"));
            }
            Some(_) => self
                .rng
                .choose(&["icmp slt", "icmp sgt", "icmp ult", "icmp uge", "icmp sle", "icmp ne", "icmp eq"]),
            None => self.rng.choose(&["fcmp olt", "fcmp uge", "fcmp ogt", "fcmp une"]),
        };
        self.emit("i1", format!("{test} {left}, {}", right.name))
    }

    /// The result of an operation on `left` and other values.
    pub fn operation(&mut self, left: &Value) -> Value {
        let (ty, rng) = (left.ty, self.rng);
        let (right, (count, lane)) = (self.operand(ty), lanes(ty));
        let amount = |bits: u32| {
            Some(rng.between(1, bits - 1))
                .map(|it| if count > 1 { format!("splat ({lane} {it})") } else { it.to_string() })
        };
        let instruction = match (bits(lane), rng.below(24)) {
            (_, 0..3) => format!("select {}, {left}, {right}", self.condition()),
            (None, _) => format!("{} {left}, {}", rng.choose(&["fadd", "fadd", "fsub", "fmul"]), right.name),
            (Some(bits), 3..6) => format!(
                "{} {left}, {}",
                rng.choose(&["shl", "lshr", "ashr"]),
                amount(bits).unwrap_or_default()
            ),
            (Some(bits), 6) if count == 1 => {
                let amount = self.emit(ty, format!("and {right}, {}", bits - 1));
                format!("{} {left}, {}", rng.choose(&["shl", "lshr", "ashr"]), amount.name)
            }
            (Some(_), 7) if count == 1 && rng.chance(50) => {
                let divisor = self.emit(ty, format!("or {right}, 1"));
                format!("{} {left}, {}", rng.choose(&["udiv", "urem"]), divisor.name)
            }
            (Some(..=64), 8) if count == 1 => {
                let name = rng.choose(&["uadd", "usub", "sadd", "umul"]);
                let pair = self
                    .emit("", format!("call {{{ty}, i1}} @llvm.{name}.with.overflow.{ty}({left}, {right})"))
                    .name;
                let [sum, carry] = [(ty, 0), ("i1", 1)].map(|(part, index)| {
                    self.emit(part, format!("extractvalue {{{ty}, i1}} {pair}, {index}"))
                });
                format!("add {sum}, {}", self.integer(&carry, ty).name)
            }
            (Some(_), 9) if count == 1 => {
                format!("call {ty} @llvm.{}.{ty}({left}, {right})", rng.choose(&["smax", "umin", "usub.sat"]))
            }
            _ => format!(
                "{} {left}, {}",
                rng.choose(&["add", "add", "add", "sub", "sub", "xor", "xor", "mul", "and", "or"]),
                right.name
            ),
        };
        self.emit(ty, instruction)
    }

    pub fn computed(&mut self, ty: Ty) -> Value {
        let left = self.live(ty);
        self.operation(&left)
    }

    /// Makes one of the live values depend on `new` too.
    pub fn mix_in(&mut self, new: &Value) {
        let alike = self.rng.pick((0..self.values.len()).filter(|&index| self.values[index].ty == new.ty));
        let Ok(index) = alike else { return self.values.push(new.clone()) };
        let name =
            if bits(lanes(new.ty).1).is_some() { self.rng.choose(&["add", "xor", "sub"]) } else { "fadd" };
        self.values[index] = self.emit(new.ty, format!("{name} {}, {}", self.values[index], new.name));
    }

    pub fn statements(&mut self, count: u32) {
        (0..count).for_each(|_| self.statement());
    }

    fn statement(&mut self) {
        let (may_nest, may_call) = (self.nesting < 2, self.depth + self.nesting < 3);
        match self.rng.weighted_index(self.program.weights.into_iter().chain([100]).map(u64::from)) {
            Some(0) if may_nest => self.branch(),
            Some(1) if may_nest => self.repeat(),
            Some(2) if may_nest => self.switch(),
            Some(3) if may_call => self.call(),
            Some(4) if may_nest => self.with_slot(),
            Some(5) => self.access(),
            Some(6) => self.rare_statement(),
            Some(7) => self.shared_condition(),
            _ if self.values.is_empty() => {}
            _ => {
                let index = self.rng.below(self.values.len());
                self.values[index] = self.operation(&self.values[index].clone());
            }
        }
    }

    /// The flags of one comparison stay live across other arithmetic.
    fn shared_condition(&mut self) {
        let condition = self.condition();
        for _ in 0..self.values.len().min(3) {
            let index = self.rng.below(self.values.len());
            let (old, other) = (self.values[index].clone(), self.computed(self.values[index].ty));
            self.values[index] = self.emit(old.ty, format!("select {condition}, {old}, {other}"));
        }
    }
}
