//! Faults that some versions of qemu have. An emulator that shows one is not given code that could meet it.

use object::elf::{EM_AARCH64, EM_PPC64};

use crate::link::Image;

pub(crate) struct KnownFault {
    /// What the emulator gets wrong.
    pub what: &'static str,
    /// A function `@f` of `parameters`, which returns `<4 x i32>`.
    pub source: &'static str,
    pub parameters: &'static [&'static str],
    pub features: &'static str,
    pub arguments: [u32; 8],
    pub result: [u32; 4],
    /// It is given eight bytes of code as a little-endian number.
    pub is_affected: fn(u64) -> bool,
    /// The starts of the names of library routines that have such instructions.
    pub routines: &'static [&'static str],
}

impl KnownFault {
    /// The source, and a caller named `@test` that keeps to a [`Call`](crate::Call)'s buffer.
    pub fn module(&self) -> String {
        let (mut loads, mut arguments) = (String::new(), Vec::new());
        for (index, ty) in self.parameters.iter().enumerate() {
            loads += &format!("%at{index} = getelementptr <4 x i32>, ptr %buffer, i32 {index}\n");
            loads += &format!("%a{index} = load {ty}, ptr %at{index}\n");
            arguments.push(format!("{ty} %a{index}"));
        }
        format!(
            "{}define void @test(ptr %callee, ptr %buffer) {{\n{loads}%r = call <4 x i32> %callee({})\n\
             store <4 x i32> %r, ptr %buffer\nret void\n}}",
            self.source,
            arguments.join(", ")
        )
    }

    pub fn could_affect(&self, image: &Image) -> bool {
        // Short instructions make any even offset a possible start.
        let step = if [EM_AARCH64, EM_PPC64].contains(&image.architecture.elf_machine) { 4 } else { 2 };
        let word =
            |at: usize| image.bytes[at..].iter().take(8).rfold(0, |word, &byte| word << 8 | u64::from(byte));
        let is_routine = |name: &str| self.routines.iter().any(|start| name.starts_with(start));
        image.imports.iter().any(|(name, _)| is_routine(name))
            || image.code.iter().flat_map(|code| code.clone().step_by(step)).map(word).any(self.is_affected)
    }
}
