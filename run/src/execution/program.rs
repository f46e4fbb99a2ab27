//! A whole program that repeats one call and prints what it left, for those who have no irmut.

use std::fmt::Write;

use irmut_machine::Call;

use super::caller::{Caller, ENTRY, escaped};

const PRINTING: &str = r#"
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
declare ptr @mmap(ptr, iWORD, i32, i32, i32, iWORD)
declare ptr @memcpy(ptr, ptr, iWORD)

@byte_format = private constant [5 x i8] c"%02x\00"

; Prints lanes in hexadecimal, each with its highest byte first.
define internal void @print(ptr %label, ptr %bytes, i32 %size, i32 %lane_size) {
entry:
  call i32 (ptr, ...) @printf(ptr %label)
  %last = sub i32 %lane_size, 1
  br label %next
next:
  %index = phi i32 [ 0, %entry ], [ %following, %byte ]
  %within = and i32 %index, %last
  %starts_lane = icmp eq i32 %within, 0
  br i1 %starts_lane, label %space, label %byte
space:
  call i32 @putchar(i32 32)
  br label %byte
byte:
  %reversed = xor i32 %index, %last
  %at = getelementptr i8, ptr %bytes, i32 %reversed
  %value = load i8, ptr %at
  %wide = zext i8 %value to i32
  call i32 (ptr, ...) @printf(ptr @byte_format, i32 %wide)
  %following = add i32 %index, 1
  %is_done = icmp eq i32 %following, %size
  br i1 %is_done, label %done, label %next
done:
  call i32 @putchar(i32 10)
  ret void
}
"#;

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
    pub call: &'a Call,
    pub globals: &'a [Placed],
    pub word_bytes: usize,
}

impl Repeat<'_> {
    /// The IR, to be linked with the function's code.
    pub fn text(&self) -> String {
        let (mut head, mut main) = (String::new(), String::new());
        for Placed { name, size, is_declared, .. } in self.globals {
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
                "  call ptr @mmap(ptr {}, iWORD 65536, i32 3, i32 50, i32 -1, iWORD 0)",
                self.pointer(page << 16)
            );
        }
        for (number, region) in self.call.memory.iter().enumerate() {
            let Some(bytes) = &region.bytes else { continue };
            let given = format!("@memory{number}");
            self.define(&given, bytes, &mut head, &mut main);
            _ = writeln!(
                main,
                "  call ptr @memcpy(ptr {}, ptr {given}, iWORD {})",
                self.pointer(region.address),
                bytes.len()
            );
        }
        self.define("@buffer", &self.caller.buffer(&self.call.buffer), &mut head, &mut main);
        _ = writeln!(main, "  call void @{ENTRY}(ptr {}, ptr @buffer)", symbol(self.function));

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
            let label = label.replace('%', "%%") + ":\0";
            _ = writeln!(
                head,
                "@label{number} = private constant [{} x i8] c\"{}\"",
                label.len(),
                escaped(label.as_bytes())
            );
            _ = writeln!(
                main,
                "  call void @print(ptr @label{number}, ptr {pointer}, i32 {size}, i32 {lane})"
            );
        }
        let word = format!("i{}", 8 * self.word_bytes);
        format!(
            "{head}\ndeclare void {}()\n\ndefine i32 @main() {{\n{}  ret i32 0\n}}\n\n{}{}",
            symbol(self.function),
            main.replace(", iWORD", &format!(", {word}")),
            self.caller.text,
            PRINTING.replace("iWORD", &word)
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
            let address = word.iter().rev().fold(0, |address, &byte| address << 8 | u64::from(byte));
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
