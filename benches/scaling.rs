//! Time and memory of `irmut mutate` from 10,000 to 100,000 instructions, beside `opt`, which only
//! reads, verifies and writes the same file. Needs GNU time.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

/// One function of integer and float work, in blocks of `block_length` instructions.
fn module(instructions: usize, block_length: usize) -> String {
    let mut text = "define i32 @f(i32 %v0, float %w0) {\n".to_owned();
    for n in 1..=instructions / 2 {
        let p = n - 1;
        writeln!(text, "  %v{n} = add nsw i32 %v{p}, {n}\n  %w{n} = fmul float %w{p}, 2.0").unwrap();
        if (2 * n).is_multiple_of(block_length) {
            writeln!(text, "  br label %b{n}\nb{n}:").unwrap();
        }
    }
    text + &format!("  ret i32 %v{}\n}}\n", instructions / 2)
}

/// Processor seconds and peak MiB.
fn measure(program: &str, arguments: &[&str], file: &Path) -> (f64, f64) {
    let mut time = Command::new("time");
    let output = time
        .args(["-f", "%U %S %M", program])
        .args(arguments)
        .arg(file)
        .output()
        .expect("GNU time is needed");
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{log}");
    let figures: Vec<f64> =
        log.lines().last().unwrap().split(' ').map(|figure| figure.parse().unwrap()).collect();
    (figures[0] + figures[1], figures[2] / 1024.0)
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("big.ll");
    println!("blocks of  instructions  seconds  us/instruction   MiB  time/opt  memory/opt");
    for block_length in [10, usize::MAX] {
        for instructions in [10_000, 30_000, 100_000] {
            std::fs::write(&file, module(instructions, block_length)).unwrap();
            let ours = measure(
                env!("CARGO_BIN_EXE_irmut"),
                &["mutate", "--seed=1", "--steps=50", "-o", "/dev/null"],
                &file,
            );
            let peer =
                measure(&irmut::ir::llvm_tool("opt"), &["-passes=verify", "-S", "-o", "/dev/null"], &file);
            let (block, each) = (block_length.min(instructions), ours.0 * 1e6 / instructions as f64);
            println!(
                "{block:>9} {instructions:>13} {:>8.2} {each:>15.1} {:>5.0} {:>9.1} {:>11.2}",
                ours.0,
                ours.1,
                ours.0 / peer.0,
                ours.1 / peer.1
            );
        }
    }
}
