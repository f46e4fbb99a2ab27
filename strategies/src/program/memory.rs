//! Stack slots of every kind, and accesses.

use super::body::{Body, SHARED_BYTES, Ty, Value, bytes};

impl Body<'_, '_> {
    /// An address with room for the type, at times one that depends on a value.
    fn address(&mut self, ty: Ty) -> Option<String> {
        let place = self.rng.pick(&self.places).ok()?.0.clone();
        let place = if self.rng.chance(60) { self.places.last()?.0.clone() } else { place };
        let last = SHARED_BYTES / bytes(ty) - 1;
        let index = if self.rng.chance(25) {
            let any = self.live("i32");
            self.emit("i32", format!("and {any}, {last}")).name
        } else {
            self.rng.between(0, last.min(3)).to_string()
        };
        Some(self.emit("ptr", format!("getelementptr {ty}, ptr {place}, i32 {index}")).name)
    }

    fn volatile(&self) -> &'static str {
        if self.rng.chance(20) { "volatile " } else { "" }
    }

    pub fn load(&mut self, ty: Ty) -> Value {
        let Some(address) = self.address(ty) else { return self.computed(ty) };
        self.emit(ty, format!("load {}{ty}, ptr {address}, align 1", self.volatile()))
    }

    /// Only integers are stored, since the bits of a computed NaN are a choice.
    pub fn access(&mut self) {
        let ty = self.rng.choose(&["i8", "i16", "i32", "i32", "i64", "i64", "<4 x i32>"]);
        if self.rng.chance(50) {
            let loaded = self.load(ty);
            return self.mix_in(&loaded);
        }
        let Some(address) = self.address(ty) else { return };
        let mut value = self.operand(ty);
        if self.rng.chance(30) {
            let old = self.emit(ty, format!("load {ty}, ptr {address}, align 1"));
            value = self.operation(&old);
        }
        self.line(format!("store {}{value}, ptr {address}, align 1", self.volatile()));
    }

    /// A fixed slot, which is mostly small.
    pub fn slot(&mut self, align: u32) -> String {
        let (name, size) = (
            self.name("%slot"),
            self.rng.weighted(&[(12, 64), (3, 80), (2, 300), (1, 1040), (1, 4200), (1, 33_000)]),
        );
        self.slots += &format!("  {name} = alloca [{size} x i8], align {align}\n");
        name
    }

    /// A fixed slot whose lifetime mostly starts here, and the instruction that then ends it.
    pub fn marked_slot(&mut self, align: u32) -> (String, Option<String>) {
        let (slot, is_marked) = (self.slot(align), self.rng.chance(70));
        // LLVM 22 reads this older spelling too.
        let marker = |which| format!("call void @llvm.lifetime.{which}.p0(i64 -1, ptr {slot})");
        is_marked.then(|| self.line(marker("start")));
        (slot.clone(), is_marked.then(|| marker("end")))
    }

    pub fn fill(&mut self, place: &str) {
        let byte =
            if self.rng.chance(50) { Value { ty: "i8", name: "0".to_owned() } } else { self.live("i8") };
        self.line(format!(
            "call void @llvm.memset.p0.i32(ptr {place}, {byte}, i32 {SHARED_BYTES}, i1 {})",
            self.rng.chance(25)
        ));
    }

    /// Gives some statements a stack slot: fixed, over-aligned or of a variable size.
    pub fn with_slot(&mut self) {
        let (align, is_variable) = (self.rng.choose(&[1, 8, 16, 16, 32, 64, 64, 256]), self.rng.chance(30));
        let (slot, end) = if is_variable {
            let saved = self.rng.chance(50).then(|| self.emit("ptr", "call ptr @llvm.stacksave.p0()"));
            let any = self.live("i32");
            let few = self.emit("i32", format!("and {any}, 120"));
            let size = self.emit("i32", format!("add {few}, {SHARED_BYTES}"));
            let slot = self.emit("ptr", format!("alloca i8, {size}, align {align}")).name;
            (slot, saved.map(|saved| format!("call void @llvm.stackrestore.p0({saved})")))
        } else {
            self.marked_slot(align)
        };
        self.fill(&slot);
        let (ty, value) = (self.rng.choose(&["i32", "i64"]), self.live("i64"));
        self.line(format!("store {}{value}, ptr {slot}, align 1", self.volatile()));
        self.places.push((slot.clone(), true));
        self.nested(self.rng.between(1, 3));
        if align >= 16 && self.rng.chance(25) {
            self.atomic(&slot);
        }
        let left = self.emit(ty, format!("load {}{ty}, ptr {slot}, align 1", self.volatile()));
        self.mix_in(&left);
        self.places.pop();
        end.into_iter().for_each(|end| self.line(end));
    }

    /// Some of these need registers that a frame needs too.
    fn atomic(&mut self, place: &str) {
        let ty = self.rng.choose(&["i8", "i32", "i64", "i128"]);
        let (new, order) = (self.live(ty), self.rng.choose(&["monotonic", "seq_cst"]));
        let old = if self.rng.chance(50) {
            let name = self.rng.choose(&["add", "xchg", "nand", "umax", "or"]);
            self.emit(ty, format!("atomicrmw {name} ptr {place}, {new} {order}, align 16"))
        } else {
            let expected = self.emit(ty, format!("load {ty}, ptr {place}, align 16"));
            let pair = self
                .emit("", format!("cmpxchg ptr {place}, {expected}, {new} {order} monotonic, align 16"))
                .name;
            self.emit(ty, format!("extractvalue {{{ty}, i1}} {pair}, 0"))
        };
        self.mix_in(&old);
    }

    pub fn rare_statement(&mut self) {
        match (self.rng.below(8), &self.places.clone()[..]) {
            (0 | 1, [.., (to, _), (from, _)]) => {
                let size = self.rng.between(1, SHARED_BYTES);
                self.line(format!(
                    "call void @llvm.memmove.p0.p0.i32(ptr {to}, ptr {from}, i32 {size}, i1 false)"
                ));
            }
            (3, _) if self.program.module.is_for(&["x86_64", "i686"]) && self.rng.chance(30) => {
                let long = self.computed("x86_fp80");
                let narrow = self.emit("double", format!("fptrunc {long} to double"));
                self.mix_in(&narrow);
            }
            (4, _) if irmut_ir::LLVM_MAJOR >= 20 && self.rng.chance(50) => {
                let kept = self.live(self.program.some_type());
                self.line(format!("call void (...) @llvm.fake.use({kept})"));
            }
            (_, [.., (place, _)]) => self.fill(place),
            _ => {}
        }
    }
}
