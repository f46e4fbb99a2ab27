//! The interpreter against the processor: generated functions, compiled at -O0 and run, must give
//! the same bits wherever the LangRef allows only one result.
//!
//! `IRMUT_NATIVE_RUNS` sets how many runs are compared.

mod generate;

use std::fmt::Write;
use std::process::Command;

use generate::{Function, Type, struct_of};
use irmut_ir::{Module, llvm_tool};
use irmut_oracle::{Execution, Interpreter, Settings};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

const FUNCTIONS_PER_PROGRAM: usize = 250;
const INPUTS_PER_FUNCTION: usize = 32;
/// Each lane crosses to and from the native program as an `i128`.
const LANE_BYTES: usize = 16;

/// `void @NAME.run(ptr %in, ptr %out)`, which calls the function on lanes from memory.
fn wrapper(name: &str, function: &Function) -> String {
    let mut text = format!("define void @{name}.run(ptr %in, ptr %out) {{\n");
    let mut names = 0..;
    let mut emit = |instruction: String| {
        if instruction.starts_with("store") {
            writeln!(text, "  {instruction}").unwrap();
            return String::new();
        }
        let name = format!("%w{}", names.next().unwrap());
        writeln!(text, "  {name} = {instruction}").unwrap();
        name
    };
    let (mut places, mut arguments) = (0.., Vec::new());
    for ty @ &Type { scalar, bits, lanes } in &function.parameters {
        let mut value = "poison".to_owned();
        for lane in 0..lanes {
            let place = emit(format!("getelementptr i128, ptr %in, i32 {}", places.next().unwrap()));
            let wide = emit(format!("load i128, ptr {place}"));
            let narrow =
                emit(format!("{} i128 {wide} to i{bits}", if bits < 128 { "trunc" } else { "bitcast" }));
            let typed = emit(format!("bitcast i{bits} {narrow} to {scalar}"));
            value = if lanes == 1 {
                typed
            } else {
                emit(format!("insertelement {ty} {value}, {scalar} {typed}, i32 {lane}"))
            };
        }
        arguments.push(format!("{ty} {value}"));
    }
    let (mut places, whole) = (0.., struct_of(&function.results));
    let result = emit(format!("call {whole} @{name}({})", arguments.join(", ")));
    for (index, ty @ &Type { scalar, bits, lanes }) in function.results.iter().enumerate() {
        let member = emit(format!("extractvalue {whole} {result}, {index}"));
        for lane in 0..lanes {
            let typed = if lanes == 1 {
                member.clone()
            } else {
                emit(format!("extractelement {ty} {member}, i32 {lane}"))
            };
            let narrow = emit(format!("bitcast {scalar} {typed} to i{bits}"));
            let wide =
                emit(format!("{} i{bits} {narrow} to i128", if bits < 128 { "zext" } else { "bitcast" }));
            let place = emit(format!("getelementptr i128, ptr %out, i32 {}", places.next().unwrap()));
            emit(format!("store i128 {wide}, ptr {place}"));
        }
    }
    text + "  ret void\n}\n"
}

fn output_of(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(
        output.status.success(),
        "{command:?}: {}: {}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

/// The lanes of each run's result, one after another.
fn run_natively(functions: &[Function], runs: &[(usize, Execution)]) -> Vec<u128> {
    let mut text: String = functions
        .iter()
        .enumerate()
        .map(|(index, function)| function.text.clone() + &wrapper(&format!("f{index}"), function))
        .collect();
    let mut main =
        "declare i64 @write(i32, ptr, i64)\ndefine i32 @main() {\n  %out = alloca [64 x i128]\n".to_owned();
    for (number, (index, run)) in runs.iter().enumerate() {
        let lanes: Vec<_> =
            run.argument_bits.iter().flatten().map(|lane| format!("i128 {}", *lane as i128)).collect();
        writeln!(text, "@in{number} = constant [{} x i128] [{}]", lanes.len(), lanes.join(", ")).unwrap();
        let size = run.result_bits.iter().flatten().count() * LANE_BYTES;
        writeln!(main, "  call void @f{index}.run(ptr @in{number}, ptr %out)\n  call i64 @write(i32 1, ptr %out, i64 {size})").unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("all.ll"), text + &main + "  ret i32 0\n}\n").unwrap();
    output_of(
        Command::new(llvm_tool("llc"))
            .args(["-O0", "-relocation-model=pic", "-filetype=obj", "all.ll"])
            .current_dir(&folder),
    );
    output_of(Command::new("cc").args(["all.o", "-lm", "-o", "all"]).current_dir(&folder));
    let bytes = output_of(&mut Command::new(folder.path().join("all")));
    bytes.chunks(LANE_BYTES).map(|lane| u128::from_ne_bytes(lane.try_into().unwrap())).collect()
}

#[test]
fn the_interpreter_agrees_with_the_processor() {
    let wanted: usize = std::env::var("IRMUT_NATIVE_RUNS").map_or(4000, |runs| runs.parse().unwrap());
    let (mut compared, mut programs, mut disagreements) = (0, 0, Vec::new());
    while compared < wanted {
        let mut rng = ChaCha8Rng::seed_from_u64(programs);
        let functions: Vec<_> = (0..FUNCTIONS_PER_PROGRAM)
            .map(|index| generate::function(&format!("f{index}"), &mut rng))
            .collect();
        let mut runs = Vec::new();
        for (index, function) in functions.iter().enumerate() {
            let module =
                Module::parse(&function.text).unwrap_or_else(|error| panic!("{error}\n{}", function.text));
            let mut settings = Settings::quick();
            (settings.seed, settings.inputs) = (programs << 16 | index as u64, INPUTS_PER_FUNCTION);
            let sampled = Interpreter::new(&module, settings).sample(&format!("f{index}")).unwrap();
            let is_exact = |run: &Execution| {
                run.is_determined && run.argument_bits.is_some() && run.result_bits.is_some()
            };
            runs.extend(sampled.into_iter().filter(is_exact).map(|run| (index, run)));
        }
        let mut native = run_natively(&functions, &runs).into_iter();
        for (index, run) in &runs {
            let expected = run.result_bits.as_ref().unwrap();
            let found: Vec<_> = native.by_ref().take(expected.len()).collect();
            if found != *expected {
                disagreements.push(format!(
                    "{}({})\ninterpreted {expected:x?}\nnative      {found:x?}",
                    functions[*index].text, run.arguments
                ));
            }
        }
        compared += runs.len();
        programs += 1;
    }
    println!("compared {compared} runs of {} functions", programs as usize * FUNCTIONS_PER_PROGRAM);
    assert!(disagreements.is_empty(), "{} disagree:\n{}", disagreements.len(), disagreements.join("\n\n"));
}
