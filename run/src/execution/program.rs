//! A whole program that repeats one call and prints what it left, for those who have no irmut.

use std::fmt::Write;

use irmut_machine::{Call, Processor, WATCH};

use super::caller::{Caller, ENTRY, escaped};

const PRINTING: &str = include_str!("printing.ll");

/// For a target with no C library to call `main`.
const START: &str =
    "define void @_start() {\n  call i32 @main()\n  call void @_exit(iWORD 0)\n  unreachable\n}\n";

/// A visible global, where it lay during the call.
pub struct Placed {
    pub name: String,
    pub address: u64,
    pub size: u64,
    /// Whether the program must define it.
    pub is_declared: bool,
}

pub struct Repeat<'a> {
    pub function: &'a str,
    pub caller: &'a Caller,
    /// The definitions of the functions that the code only declares.
    pub callees: &'a str,
    pub call: &'a Call,
    pub processor: Processor,
    pub globals: &'a [Placed],
    pub word_bytes: usize,
}

impl Repeat<'_> {
    /// The IR, to be linked with the function's code.
    pub fn text(&self) -> String {
        let (mut head, mut main) = (String::new(), String::new());
        let is_elsewhere = |global: &&Placed| {
            global.name != self.function && !self.callees.contains(&format!(" @{}(", global.name))
        };
        for Placed { name, size, is_declared, .. } in self.globals.iter().filter(is_elsewhere) {
            let ty = format!("[{size} x i8]");
            let rest = if *is_declared {
                format!("global {ty} zeroinitializer, align 256")
            } else {
                format!("external global {ty}")
            };
            _ = writeln!(head, "{} = {rest}", symbol(name));
        }
        let mut pages: Vec<_> = (self.call.memory.iter())
            .filter(|region| self.global_at(region.address).is_none())
            .flat_map(|region| region.address >> 16..(region.address + region.size as u64).div_ceil(1 << 16))
            .collect();
        pages.sort_unstable();
        pages.dedup();
        for page in pages {
            // Readable and writable; private, fixed and anonymous.
            _ = writeln!(
                main,
                "  call ptr @mmap(ptr {}, iWORD 65536, iWORD 3, iWORD 50, iWORD -1, iWORD 0)",
                self.pointer(page << 16)
            );
        }
        for (number, region) in self.call.memory.iter().enumerate() {
            let Some(bytes) = &region.bytes else { continue };
            let given = format!("@memory{number}");
            self.define(&given, bytes, &mut head, &mut main);
            _ = writeln!(
                main,
                "  call void @llvm.memcpy.p0.p0.i32(ptr {}, ptr {given}, i32 {}, i1 false)",
                self.pointer(region.address),
                bytes.len()
            );
        }
        self.define("@buffer", &self.caller.buffer(&self.call.buffer), &mut head, &mut main);
        _ = writeln!(
            main,
            "  %is_spoilt = call iWORD @{WATCH}(ptr @{ENTRY}, ptr {}, ptr @buffer)",
            symbol(self.function)
        );
        main += "  %length = mul iWORD %is_spoilt, 37\n  call iWORD @write(iWORD 1, ptr @spoilt, iWORD %length)\n";

        let results = self.caller.results.iter().map(|(place, lane)| {
            (
                "result".to_owned(),
                format!("getelementptr (i8, ptr @buffer, i32 {})", place.start),
                place.len(),
                *lane,
            )
        });
        let regions = self.call.memory.iter().map(|region| {
            let label = self
                .global_at(region.address)
                .map_or(format!("{:#x}", region.address), |global| global.name.clone());
            (label, self.pointer(region.address), region.size, 1)
        });
        for (number, (label, pointer, size, lane)) in results.chain(regions).enumerate() {
            let label = label + ":";
            _ = writeln!(
                head,
                "@label{number} = private constant [{} x i8] c\"{}\"",
                label.len(),
                escaped(label.as_bytes())
            );
            let turn = if self.caller.is_big_endian { 0 } else { lane - 1 };
            _ = writeln!(main, "  call iWORD @write(iWORD 1, ptr @label{number}, iWORD {})", label.len());
            _ = writeln!(main, "  call void @print(ptr {pointer}, i32 {size}, i32 {lane}, i32 {turn})");
        }
        // Only lines of our own may have their words filled in, since a user's name could be `iWORD`.
        let fill = |line: &str| match line.split_once('"') {
            Some((before, rest)) => self.processor.with_words(before) + "\"" + rest,
            None => self.processor.with_words(line),
        };
        let start = if self.processor.is_freestanding() { START } else { "" };
        format!(
            "{head}\ndeclare void {}()\ndeclare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)\n\n\
             define i32 @main() {{\n{}\n  ret i32 0\n}}\n\n{}\n{}{}\n{}",
            symbol(self.function),
            Vec::from_iter(main.lines().map(fill)).join("\n"),
            self.caller.text,
            self.callees,
            self.processor.with_words(&[start, PRINTING].concat()),
            self.processor.support()
        )
    }

    /// Defines `name` to hold `bytes`. Pointers to globals in them move with their globals.
    fn define(&self, name: &str, bytes: &[u8], head: &mut String, main: &mut String) {
        _ = writeln!(
            head,
            "{name} = private global [{} x i8] c\"{}\", align 64",
            bytes.len(),
            escaped(bytes)
        );
        for (index, word) in bytes.chunks_exact(self.word_bytes).enumerate() {
            let address = self.processor.number(word);
            if self.global_at(address).is_some() {
                let place = format!("getelementptr (ptr, ptr {name}, i32 {index})");
                _ = writeln!(main, "  store ptr {}, ptr {place}", self.pointer(address));
            }
        }
    }

    fn global_at(&self, address: u64) -> Option<&Placed> {
        self.globals
            .iter()
            .find(|global| (global.address..global.address + global.size.max(1)).contains(&address))
    }

    fn pointer(&self, address: u64) -> String {
        match self.global_at(address) {
            Some(global) => {
                format!("getelementptr (i8, ptr {}, i32 {})", symbol(&global.name), address - global.address)
            }
            None => format!("inttoptr (i32 {address} to ptr)"),
        }
    }
}

fn symbol(name: &str) -> String {
    format!("@\"{}\"", escaped(name.as_bytes()))
}
