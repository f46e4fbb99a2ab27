//! How each transform's CPU time grows from 10,000 to 100,000 instructions, beside the time that
//! LLVM takes to read the same text.

use cpu_time::ProcessTime;
use irmut_ir::Module;
use irmut_strategies::Transform;

const RUNS: usize = 5;

/// One function of `size` instructions, each of which the transform has to rewrite.
fn input(transform: Transform, size: usize) -> String {
    let line = |n: usize| match transform {
        Transform::Printf => "call i32 (ptr, ...) @printf(ptr @format, i8 %x, float 1.0)\n".to_owned(),
        _ => format!("%a{} = fadd double %a{n}, 1.0\n", n + 1),
    };
    let last = if transform == Transform::Printf { 0 } else { size };
    format!(
        "@format = constant [5 x i8] c\"%d%f\\00\"
        declare i32 @printf(ptr, ...)
        define i32 @f(i8 %x) {{
          %a0 = sitofp i8 %x to double
          {}
          %r = fptosi double %a{last} to i32
          ret i32 %r
        }}",
        (0..size).map(line).collect::<String>()
    )
}

/// The least seconds that reading took, and that transforming took.
fn measure(transform: Transform, size: usize) -> (f64, f64) {
    let text = input(transform, size);
    let run = |_| {
        let start = ProcessTime::now();
        let mut module = Module::parse(&text).expect("the input is valid");
        let (reading, before) = (start.elapsed(), module.fingerprint());
        let start = ProcessTime::now();
        transform.apply(&mut module);
        let transforming = start.elapsed();
        assert_ne!(module.fingerprint(), before);
        (reading.as_secs_f64(), transforming.as_secs_f64())
    };
    (0..RUNS).map(run).fold((f64::MAX, f64::MAX), |best, new| (best.0.min(new.0), best.1.min(new.1)))
}

fn main() {
    println!("transform  ms at 10,000  ms at 100,000  growth  reader's growth  time / reader's");
    for transform in [Transform::DeNan, Transform::Float2Int, Transform::Printf] {
        let [(read_small, small), (read_large, large)] =
            [10_000, 100_000].map(|size| measure(transform, size));
        println!(
            "{:9}  {:12.1}  {:13.1}  {:6.1}  {:15.1}  {:15.2}",
            transform.name(),
            small * 1e3,
            large * 1e3,
            large / small,
            read_large / read_small,
            large / read_large
        );
    }
}
