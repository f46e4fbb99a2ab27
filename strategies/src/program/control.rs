//! Branches, switches and loops, with the phis that the live values need.

use irmut_ir::PERSONALITY;

use super::body::{Body, Value};

/// The share of branches that go through the addresses of their blocks.
const PERCENT_INDIRECT: u32 = 6;

/// The block in which one way ends, and the live values there.
type Arrival = (String, Vec<Value>);

impl Body<'_, '_> {
    fn begin(&mut self, block: &str) {
        self.text += &format!("{block}:\n");
        block.clone_into(&mut self.block);
    }

    /// Writes statements whose new values and places end with them.
    pub fn nested(&mut self, statements: u32) {
        let (values, places) = (self.values.len(), self.places.len());
        self.nesting += 1;
        self.statements(statements);
        self.nesting -= 1;
        self.values.truncate(values);
        self.places.truncate(places);
    }

    fn arm(&mut self, block: &str, statements: u32, join: &str) -> Arrival {
        let before = self.values.clone();
        self.begin(block);
        self.nested(statements);
        self.line(format!("br label %{join}"));
        (self.block.clone(), std::mem::replace(&mut self.values, before))
    }

    fn join(&mut self, block: &str, arrivals: &[Arrival]) {
        self.begin(block);
        for index in 0..self.values.len() {
            if arrivals.iter().any(|(_, values)| values[index] != self.values[index]) {
                let ways = Vec::from_iter(
                    arrivals.iter().map(|(from, values)| format!("[{}, %{from}]", values[index].name)),
                );
                let ty = self.values[index].ty;
                self.values[index] = self.emit(ty, format!("phi {ty} {}", ways.join(", ")));
            }
        }
    }

    /// The tests of C's `&&` and `||`, each of which may leave for one of `ways`. Gives the last, which decides.
    fn short_circuit(&mut self, ways: [&str; 2]) -> Value {
        // Tests of one value against neighbouring numbers can share their flags.
        let (tested, bound) =
            (self.rng.chance(40).then(|| self.live("i32")), self.rng.choose(&[0, 1, 5, 100]));
        let condition = |body: &mut Self| match &tested {
            Some(value) => {
                let (test, near) =
                    (body.rng.choose(&["sgt", "slt", "eq"]), bound + body.rng.choose(&[-1, 0, 0, 1]));
                body.emit("i1", format!("icmp {test} {value}, {near}"))
            }
            None => body.condition(),
        };
        for _ in 0..self.rng.choose(&[0, 0, 0, 1, 1, 2]) {
            let (test, next) = (condition(self), self.name("test"));
            let [yes, no] = if self.rng.chance(50) { [&next, ways[1]] } else { [ways[0], &next] };
            self.line(format!("br {test}, label %{yes}, label %{no}"));
            self.begin(&next);
        }
        condition(self)
    }

    /// A way out that needs no frame, so that the prologue can move behind it.
    pub fn early_return(&mut self) {
        let [leave, stay] = ["leave", "stay"].map(|stem| self.name(stem));
        let test = self.short_circuit([&leave, &stay]);
        self.line(format!("br {test}, label %{leave}, label %{stay}"));
        self.begin(&leave);
        self.line("ret void");
        self.begin(&stay);
    }

    pub fn branch(&mut self) {
        let [then, otherwise, join] = ["then", "else", "join"].map(|stem| self.name(stem));
        let condition = self.short_circuit([&then, &otherwise]);
        if self.rng.chance(PERCENT_INDIRECT) {
            let [yes, no] =
                [&then, &otherwise].map(|block| format!("ptr blockaddress({}, %{block})", self.function));
            let address = self.emit("ptr", format!("select {condition}, {yes}, {no}"));
            self.line(format!("indirectbr {address}, [label %{then}, label %{otherwise}]"));
        } else {
            self.line(format!("br {condition}, label %{then}, label %{otherwise}"));
        }
        let counts = [self.rng.between(1, 3), self.rng.between(0, 2)];
        let arrivals = [self.arm(&then, counts[0], &join), self.arm(&otherwise, counts[1], &join)];
        self.join(&join, &arrivals);
    }

    /// Its cases make a jump table, bit tests or a tree of comparisons.
    pub fn switch(&mut self) {
        let (selector, join) = (self.live("i32"), self.name("join"));
        let selector = self.emit("i32", format!("and {selector}, {}", self.rng.choose(&[7, 15, 63, 255])));
        let blocks = Vec::from_iter((0..self.rng.between(3, 7)).map(|_| self.name("case")));
        let (stride, first) = (self.rng.choose(&[1, 1, 1, 3, 16]), self.rng.choose(&[0, 0, 1, 5]));
        let case = |number| {
            format!(" i32 {}, label %{}", first + stride * number, blocks[self.rng.below(blocks.len())])
        };
        let cases = String::from_iter((0..self.rng.between(4, 30)).map(case));
        self.line(format!("switch {selector}, label %{} [{cases} ]", blocks[0]));
        let arrivals = Vec::from_iter(blocks.iter().map(|block| self.arm(block, 1, &join)));
        self.join(&join, &arrivals);
    }

    /// A loop of a few rounds, whose number the compiler does not know.
    pub fn repeat(&mut self) {
        let (rounds, [header, exit]) = (self.live("i32"), ["loop", "exit"].map(|stem| self.name(stem)));
        let rounds = self.emit("i32", format!("and {rounds}, 3"));
        self.line(format!("br label %{header}"));
        let (entry, before, counter) = (self.block.clone(), self.values.clone(), self.name("%round"));
        self.begin(&header);
        let (start, mut carried) = (self.text.len(), Vec::new());
        for index in 0..before.len() {
            self.values[index].name = self.name("%carried");
            carried.push(self.values[index].name.clone());
        }
        self.nested(self.rng.between(2, 6));
        let (next, again) = (
            self.emit("i32", format!("add i32 {counter}, 1")),
            self.emit("i1", format!("icmp ugt {rounds}, {counter}")),
        );
        self.line(format!("br {again}, label %{header}, label %{exit}"));
        let mut phis = format!("  {counter} = phi i32 [0, %{entry}], [{}, %{}]\n", next.name, self.block);
        let mut body = self.text.split_off(start);
        for ((name, old), new) in carried.into_iter().zip(before).zip(&mut self.values) {
            if new.name == name {
                body = renamed(&body, &name, &old.name);
                *new = old;
            } else {
                phis += &format!(
                    "  {name} = phi {} [{}, %{entry}], [{}, %{}]\n",
                    old.ty, old.name, new.name, self.block
                );
            }
        }
        self.text += &(phis + &body);
        self.begin(&exit);
    }

    /// A call with a landing pad, which goes on or throws again. `make` writes the instruction that it is given.
    pub fn invoke(&mut self, call: &str, make: impl FnOnce(&mut Self, String)) {
        let [normal, pad, join] = ["normal", "pad", "join"].map(|stem| self.name(stem));
        if !self.program.text.contains(&format!("@{PERSONALITY}(")) {
            self.program.text += &format!("declare i32 @{PERSONALITY}(...)\n");
        }
        let before = self.values.clone();
        make(self, format!("invoke {call} to label %{normal} unwind label %{pad}\n{normal}:"));
        self.block = normal;
        // The pad has no value for a result of a new type.
        for result in self.values.split_off(before.len()) {
            let seen = self.seen();
            self.line(format!("store volatile {result}, ptr {seen}, align 1"));
        }
        self.line(format!("br label %{join}"));
        let mut arrivals = vec![(self.block.clone(), std::mem::replace(&mut self.values, before.clone()))];
        self.begin(&pad);
        let throws_again = self.program.is_guarded && self.rng.chance(60);
        let clause = if throws_again { "cleanup" } else { "cleanup catch ptr null" };
        let exception = self.emit("{ ptr, i32 }", format!("landingpad {{ ptr, i32 }} {clause}"));
        self.nested(self.rng.between(0, 2));
        if throws_again {
            let (digest, seen) = (self.digest(), self.seen());
            self.line(format!("store {digest}, ptr {seen}, align 1\n  resume {exception}"));
        } else {
            self.line(format!("br label %{join}"));
            arrivals.push((self.block.clone(), self.values.clone()));
        }
        self.values = before;
        self.join(&join, &arrivals);
    }

    /// A jump back from a callee, over statements whose values it leaves behind. As in C, a volatile variable keeps its own.
    pub fn jump_back(&mut self) {
        let (buffer, callee) = (self.program.global_name("buffer"), self.program.global_name("jump"));
        if !self.program.text.contains("@_setjmp") {
            self.program.text += "declare i32 @_setjmp(ptr) returns_twice\ndeclare void @_longjmp(ptr, i32 signext) noreturn\n";
        }
        self.program.text += &format!(
            "{buffer} = internal global [96 x i64] zeroinitializer, align 16\n\
             define internal void {callee}(i32 %value) noinline {{\n call void @_longjmp(ptr {buffer}, i32 %value)\n unreachable\n}}\n"
        );
        let variable = self.rng.chance(65).then(|| self.marked_slot(8));
        let (value, [first, second]) = (
            self.emit("i32", format!("call i32 @_setjmp(ptr {buffer}) returns_twice")),
            ["set", "back"].map(|stem| self.name(stem)),
        );
        let (is_first, before) = (self.emit("i1", format!("icmp eq {value}, 0")), self.values.clone());
        self.line(format!("br {is_first}, label %{first}, label %{second}"));
        self.begin(&first);
        let home = variable.as_ref().map(|(slot, _)| self.set_volatile(slot));
        self.nested(self.rng.between(0, 3));
        let given = self.live("i32");
        self.line(format!("call void {callee}({given})\n  unreachable"));
        self.values = before;
        self.begin(&second);
        self.mix_in(&value);
        let Some((slot, end)) = variable else { return };
        if self.rng.chance(50) {
            self.with_slot()
        } else {
            self.nested(self.rng.between(0, 2))
        }
        let place =
            home.flatten().map_or(slot, |home| self.emit("ptr", format!("load ptr, ptr {home}")).name);
        let kept = self.emit("i64", format!("load volatile i64, ptr {place}"));
        self.mix_in(&kept);
        end.into_iter().for_each(|end| self.line(end));
    }

    /// Writes a slot, and at times lets its address escape into a new global, whose name this gives.
    fn set_volatile(&mut self, slot: &str) -> Option<String> {
        let value = self.live("i64");
        self.line(format!("store volatile {value}, ptr {slot}"));
        let home = self.rng.chance(50).then(|| self.program.global_name("home"))?;
        self.program.text += &format!("{home} = internal global ptr null, align 8\n");
        self.line(format!("store ptr {slot}, ptr {home}"));
        Some(home)
    }
}

/// `text` with `new` for each use of the whole name `old`.
fn renamed(text: &str, old: &str, new: &str) -> String {
    let mut parts = text.split(old);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        text + if part.starts_with(|next: char| next.is_ascii_digit()) { old } else { new } + part
    })
}
