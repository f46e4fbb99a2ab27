//! Each test runs one module's code as if it had been made from another, so none needs a bug in LLVM.

use std::io::Write;

use irmut_ir::Target;
use irmut_oracle::Verdict;

use super::*;

const TARGETS: [(&str, &str); 12] = [
    ("x86_64-unknown-linux-gnu", ""),
    ("aarch64-unknown-linux-gnu", "+sve"),
    ("riscv64-unknown-linux-gnu", "+m,+a,+f,+d,+c,+v"),
    ("armv7-unknown-linux-gnueabihf", ""),
    ("i686-unknown-linux-gnu", "+sse2"),
    ("powerpc64le-unknown-linux-gnu", ""),
    (
        "powerpc64le-unknown-linux-gnu",
        "+isa-v31-instructions,+power10-vector,+prefix-instrs,+pcrelative-memops",
    ),
    ("s390x-unknown-linux-gnu", ""),
    ("thumbv7-unknown-linux-gnueabihf", ""),
    // These cannot call the libraries with floats.
    ("thumbv7em-none-eabihf", "+vfp4"),
    ("thumbv6m-none-eabi", ""),
    ("aarch64_be-unknown-linux-gnu", ""),
];

struct Bench {
    stage: Stage,
    executor: Executor,
}

impl Bench {
    /// One for each of the targets that can be run here.
    fn all(targets: &[(&str, &str)]) -> impl Iterator<Item = Self> {
        targets.iter().filter_map(|&(triple, features)| {
            let codegen = Codegen { features: features.to_owned(), ..Codegen::default() };
            let job = Job { triple: Some(triple.to_owned()), ..Job::default().with_codegen(codegen) };
            let mut executor = Executor::new(&job, triple).unwrap();
            match executor.machine(triple) {
                Err(obstacle @ (Obstacle::Missing { .. } | Obstacle::Target(_))) => {
                    writeln!(std::io::stderr(), "skipped {triple}: {obstacle}").ok().and(None)
                }
                machine => {
                    machine.map(|_| Self { stage: Stage::new(&job).unwrap(), executor }).map(Some).unwrap()
                }
            }
        })
    }

    fn triple(&self) -> String {
        self.stage.target().triple().to_owned()
    }

    /// The verdict in a few words.
    fn judge(&mut self, source: &str, compiled: &str, inputs: usize) -> String {
        let target = Target::forced(&self.triple()).unwrap();
        let [source, compiled] =
            [source, compiled].map(|text| Module::parse_for(text.as_bytes(), Some(&target)).unwrap());
        let source = match self.executor.take_down(&source) {
            Ok(source) => source,
            Err(reason) => return reason.to_string(),
        };
        let object = self.stage.emit(compiled, Form::Object, &mut ()).unwrap();
        let mut settings = irmut_oracle::Settings::thorough();
        settings.inputs = inputs;
        match self
            .executor
            .judge(&Compiled { source, object }, &settings, &mut ())
            .0
            .report()
            .unwrap()
            .verdict
        {
            Verdict::Ok => "ok".to_owned(),
            Verdict::Miscompile(found) => {
                format!("{} in {}: {}", found.fault.name(), found.place, found.target)
            }
            Verdict::Inconclusive(reason) => reason.to_string(),
            other => format!("{other:?}"),
        }
    }
}

#[test]
fn right_code_is_ok_with_every_kind_of_relocation_and_argument() {
    let text = include_str!("right.ll");
    let (start, end) = (text.find("define half @libraries").unwrap(), text.find("define { i65").unwrap());
    let without_half = text.replace("half", "float");
    let without_libraries = [&text[..start], &text[end..]].concat();
    // SystemZ's back end passes an `i32` length to `memmove` without extending it.
    let without_copies = without_half.replace("byval(%pair) ", "").replace("i32 %few, i1", "i32 7, i1");
    for (targets, text) in [
        (0..5, text),
        (5..7, &without_half),
        (7..8, &without_copies),
        (8..9, text),
        (9..12, &without_libraries),
    ] {
        for mut bench in Bench::all(&TARGETS[targets]) {
            assert_eq!(bench.judge(text, text, 64), "ok", "{}", bench.triple());
        }
    }
}

#[test]
fn long_doubles_are_passed_stored_and_compared_to_their_last_bit() {
    let text = "define x86_fp80 @f(x86_fp80 %x, x86_fp80 %y, ptr %p) {
        store x86_fp80 %x, ptr %p
        %r = fmul x86_fp80 %y, 0xK3FFF8000000000000001
        %s = fadd x86_fp80 %r, %x
        ret x86_fp80 %s }";
    for mut bench in Bench::all(&[TARGETS[0], TARGETS[4]]) {
        assert_eq!(bench.judge(text, text, 256), "ok", "{}", bench.triple());
        assert!(bench.judge(text, &text.replace("0001", "0000"), 256).starts_with("value in its result"));
    }
}

#[test]
fn scalable_vectors_have_the_machines_length() {
    let text = "define <vscale x 4 x i32> @f(<vscale x 4 x i32> %x, <vscale x 4 x i1> %m) {
        %r = call <vscale x 4 x i32> @llvm.vector.reverse.nxv4i32(<vscale x 4 x i32> %x)
        %s = select <vscale x 4 x i1> %m, <vscale x 4 x i32> %r, <vscale x 4 x i32> %x
        ret <vscale x 4 x i32> %s }
        declare <vscale x 4 x i32> @llvm.vector.reverse.nxv4i32(<vscale x 4 x i32>)";
    for mut bench in Bench::all(&TARGETS[1..3]) {
        assert_eq!(bench.judge(text, text, 64), "ok");
        assert!(bench.judge(text, &text.replace("%r, <", "%x, <"), 64).starts_with("value in its result"));
    }
}

#[test]
fn our_conversions_round_as_the_interpreter_does() {
    let cast = |cast, from, to| {
        format!("define {to} @{from}.{to}({from} %x) {{ %r = {cast} {from} %x to {to}\n ret {to} %r }}\n")
    };
    let narrowing =
        ["float", "double", "fp128"].map(|from| ["half", "bfloat"].map(|to| cast("fptrunc", from, to)));
    let text = narrowing.as_flattened().concat() + &cast("fpext", "half", "float");
    // At `-O2` this goes through `float`, and it is the library's part to keep a signalling NaN.
    let text = text + "define bfloat @moved(bfloat %x) { br label %b\n b: ret bfloat %x }";
    for mut bench in Bench::all(&TARGETS[..1]) {
        assert_eq!(bench.judge(&text, &text, 8192), "ok");
    }
}

#[test]
fn each_way_of_being_wrong_is_seen() {
    let function = |body: &str| {
        format!("@g = global i8 5\ndefine i8 @f(i8 %x, ptr %p) {{ {} }}", body.replace(';', "\n"))
    };
    let load = function("%v = load i8, ptr @g; ret i8 %v");
    let logged = |arguments: &str| {
        format!("declare void @g(i32, i32)\ndefine void @f() {{ call void @g({arguments})\n ret void }}")
    };
    let nan = |value: &str| format!("define float @f() {{ %r = fdiv float 0.0, {value}\n ret float %r }}");
    let cases = [
        (function("ret i8 1"), function("ret i8 2"), "value in its result: 2"),
        (load.clone(), load.replace("i8 5", "i8 6"), "value in byte 0 of @g: 6|value in its result: 6"),
        (
            function("store <2 x i8> <i8 poison, i8 4>, ptr @g2; ret i8 0") + "\n@g2 = global i16 0",
            function("store <2 x i8> <i8 0, i8 5>, ptr @g2; ret i8 0") + "\n@g2 = global i16 0",
            "value in byte 1 of @g2: 5",
        ),
        (nan("0.0"), nan("1.0"), "value in its result: 0.0"),
        (
            function("ret i8 1"),
            function("store volatile i8 0, ptr inttoptr (i32 8 to ptr); ret i8 1"),
            "undefined-behaviour in its behaviour: SIGSEGV",
        ),
        (
            function("ret i8 1"),
            function("br label %l; l: br label %l"),
            "undefined-behaviour in its behaviour: does not return",
        ),
        (logged("i32 1, i32 2"), logged("i32 2, i32 1"), "value in byte"),
    ];
    for mut bench in Bench::all(&TARGETS) {
        for (source, compiled, expected) in &cases {
            let verdict = bench.judge(source, compiled, 32);
            assert!(
                expected.split('|').any(|expected| verdict.starts_with(expected)),
                "{}: {verdict}\n{compiled}",
                bench.triple()
            );
        }
    }
}

#[test]
fn what_only_the_abi_shows_is_seen() {
    let narrow =
        |attribute| format!("define {attribute} i8 @f(i32 %x) {{ %r = trunc i32 %x to i8\n ret i8 %r }}");
    for mut bench in Bench::all(&TARGETS[2..4]) {
        assert_eq!(bench.judge(&narrow("signext"), &narrow("signext"), 32), "ok");
        assert!(bench.judge(&narrow("signext"), &narrow("zeroext"), 32).starts_with("value in its result"));
    }
    let plain = "define void @f() { ret void }";
    let spoiling = "define void @f() { call void asm sideeffect \"incq %r13\", \"\"()\n ret void }";
    let reading = |ty| format!("define void @f(ptr %p) {{ load volatile {ty}, ptr %p, align 1\n ret void }}");
    for mut bench in Bench::all(&TARGETS[..1]) {
        assert!(bench.judge(plain, spoiling, 32).ends_with("changes a callee-saved register"));
        assert_eq!(bench.judge(&reading("i56"), &reading("i56"), 64), "ok");
        assert!(bench.judge(&reading("i56"), &reading("i64"), 64).ends_with("SIGSEGV"));
    }
}

#[test]
fn a_declared_function_sees_the_arguments_that_it_is_given() {
    let text = "@sum = global i32 0\n declare i32 @g(i32, i8 signext)\n define i32 @f(i32 %x, i8 %y) {
        %r = call i32 @g(i32 %x, i8 signext %y)\n store i32 %r, ptr @sum\n ret i32 %x }";
    for mut bench in Bench::all(&TARGETS) {
        assert_eq!(bench.judge(text, text, 16), "ok", "{}", bench.triple());
        assert!(bench.judge(text, &text.replace("signext %y", "signext 0"), 16).starts_with("value"));
    }
    let copied_by_one_end = "declare i8 @g(ptr, i8)\n define i8 @f(ptr %p) { %r = call i8 @g(ptr byval([64 x i8]) %p, i8 1)\n ret i8 %r }";
    for mut bench in Bench::all(&TARGETS[4..5]) {
        assert!(bench.judge(copied_by_one_end, copied_by_one_end, 16).contains("undefined"));
        let aligned_by_one_end = copied_by_one_end.replace("@g(ptr,", "@g(ptr byval([64 x i8]) align 16,");
        assert!(
            bench.judge(&aligned_by_one_end, &aligned_by_one_end, 16).contains("another type or alignment")
        );
    }
}

/// It keeps `%x` across a call that throws through a frame with a cleanup.
const CATCHING: &str =
    "@cleaned = global i32 0\n declare void @g(i32)\n declare i32 @__gxx_personality_v0(...)
    define internal void @inner(i32 %x) noinline personality ptr @__gxx_personality_v0 {
    invoke void @g(i32 %x) to label %done unwind label %pad\n done: ret void
    pad: %e = landingpad { ptr, i32 } cleanup\n store i32 7, ptr @cleaned\n resume { ptr, i32 } %e }
    define i32 @f(i32 %x, i32 %y) personality ptr @__gxx_personality_v0 {
    invoke void @inner(i32 %y) to label %done unwind label %pad\n done: ret i32 0
    pad: %e = landingpad { ptr, i32 } catch ptr null\n ret i32 %x }";

#[test]
fn an_exception_runs_each_landing_pad_on_its_way() {
    let unwinding = TARGETS[..8].iter().filter(|it| !it.0.starts_with("arm"));
    let unwinding =
        Vec::from_iter(unwinding.map(|&(triple, features)| (triple, features.trim_end_matches(",+v"))));
    for mut bench in Bench::all(&unwinding) {
        assert_eq!(bench.judge(CATCHING, CATCHING, 32), "ok", "{}", bench.triple());
        for (right, wrong) in [("ret i32 %x", "ret i32 %y"), ("store i32 7", "store i32 8")] {
            let verdict = bench.judge(CATCHING, &CATCHING.replace(right, wrong), 32);
            assert!(verdict.starts_with("value"), "{}: {verdict}", bench.triple());
        }
    }
}

#[test]
fn nothing_throws_where_the_machine_would_unwind_in_another_way() {
    let others = [
        CATCHING.replace(" cleanup", " catch ptr null"),
        CATCHING.replace("resume { ptr, i32 } %e", "resume { ptr, i32 } zeroinitializer"),
        CATCHING.replace("void @inner", "preserve_allcc void @inner"),
    ];
    for mut bench in Bench::all(&TARGETS[..2]) {
        for text in &others {
            assert_eq!(bench.judge(text, text, 32), "ok", "{}: {text}", bench.triple());
        }
    }
}

#[test]
fn nothing_throws_through_a_frame_that_holds_riscv_vectors() {
    let text = CATCHING
        .replace("declare void @g", "declare <2 x i32> @g")
        .replace("invoke void @g", "invoke <2 x i32> @g");
    for mut bench in Bench::all(&TARGETS[2..3]) {
        assert_eq!(bench.judge(&text, &text, 32), "ok");
    }
}

#[test]
fn a_long_jump_returns_from_setjmp_again() {
    let text = "@buffer = internal global [96 x i64] zeroinitializer, align 16
        declare i32 @_setjmp(ptr) returns_twice\n declare void @_longjmp(ptr, i32 signext) noreturn
        define internal void @leave(i32 %x) noinline { call void @_longjmp(ptr @buffer, i32 %x)\n unreachable }
        define i32 @f(i32 %x) { %r = call i32 @_setjmp(ptr @buffer)\n %first = icmp eq i32 %r, 0
        br i1 %first, label %set, label %back\n set: call void @leave(i32 %x)\n unreachable\n back: ret i32 %r }";
    for mut bench in Bench::all(&TARGETS[..8]) {
        assert_eq!(bench.judge(text, text, 32), "ok", "{}", bench.triple());
        assert!(
            bench
                .judge(text, &text.replace("ret i32 %r", "ret i32 %x"), 64)
                .starts_with("value in its result")
        );
    }
}

#[test]
fn a_variadic_function_is_run_if_it_takes_its_arguments_as_they_were_passed() {
    let text = "declare void @llvm.va_start.p0(ptr)
        define internal i64 @second(i32 %n, ...) noinline { %list = alloca [32 x i8], align 16
        call void @llvm.va_start.p0(ptr %list)\n %a = va_arg ptr %list, double\n %b = va_arg ptr %list, i64\n ret i64 %b }
        define i64 @f(i64 %x, i64 %y) { %r = call i64 (i32, ...) @second(i32 0, double 1.0, i64 %x)\n ret i64 %r }";
    let looking = text.replace("va_arg ptr %list, i64", "load i64, ptr %list");
    let mistyped = text.replace("%list, double", "%list, i64");
    for mut bench in Bench::all(&[TARGETS[0], TARGETS[2], TARGETS[4]]) {
        assert_eq!(bench.judge(text, text, 32), "ok", "{}", bench.triple());
        assert!(
            bench.judge(text, &text.replace("0, i64 %x", "0, i64 %y"), 32).starts_with("value in its result")
        );
        assert!([&looking, &mistyped].iter().all(|text| bench.judge(text, text, 32).contains("va_list")));
    }
}

#[test]
fn a_stack_protector_has_its_guard() {
    let text = "define i8 @f(i8 %x) sspreq { %slot = alloca [16 x i8]\n store volatile i8 %x, ptr %slot\n ret i8 %x }";
    for mut bench in Bench::all(&TARGETS[..9]) {
        assert_eq!(bench.judge(text, text, 16), "ok", "{}", bench.triple());
    }
}

#[test]
fn a_library_function_is_only_called_with_the_targets_long() {
    let call = |name: &str, from: &str, to: &str| {
        format!(
            "declare {to} @{name}({from})\n define {to} @f({from} %x) {{ %r = call {to} @{name}({from} %x)\n ret {to} %r }}"
        )
    };
    for (target, long, other) in [(0, "i64", "i32"), (4, "i32", "i64")] {
        for mut bench in Bench::all(&[TARGETS[target]]) {
            let mut judge = |text: String| bench.judge(&text, &text, 64);
            assert_eq!(judge(call("ffsl", long, "i32")), "ok");
            assert_eq!(judge(call("ceill", "x86_fp80", "x86_fp80")), "ok");
            for text in
                [call("ffsl", other, "i32"), call("labs", other, other), call("floorl", "fp128", "fp128")]
            {
                assert!(judge(text.clone()).contains("another long"), "{text}");
            }
        }
    }
}

#[test]
fn a_fault_of_powerpcs_emulator_is_no_finding() {
    let class = "declare i1 @llvm.is.fpclass.f32(float, i32)
        define i1 @f(float %x) { %r = call i1 @llvm.is.fpclass.f32(float %x, i32 504)\n ret i1 %r }";
    let rounding =
        "define float @f(i1 %x) { %n = select i1 %x, i64 u0x1000001000000001, i64 u0x1000001000000002
        %m = freeze i64 %n\n %r = sitofp i64 %m to float\n ret float %r }";
    let in_the_library = "define void @f(ptr %p) { store atomic i64 0, ptr %p seq_cst, align 4\n ret void }";
    for mut bench in Bench::all(&TARGETS[6..7]) {
        for text in [class, rounding, in_the_library] {
            let verdict = bench.judge(text, text, 512);
            assert!(verdict == "ok" || verdict.contains("is known to get"), "{verdict}");
        }
    }
}

#[test]
fn arm_may_assume_any_alignment_of_a_copy_that_has_none() {
    let text = "define i8 @f(ptr byval([64 x i8]) %p) { %r = load i8, ptr %p\n ret i8 %r }";
    let aligned = text.replace(") %p", ") align 4 %p");
    for mut bench in Bench::all(&TARGETS[9..10]) {
        assert!(bench.judge(text, text, 256).contains("without an alignment"));
        assert_eq!(bench.judge(&aligned, &aligned, 256), "ok");
    }
}

#[test]
fn a_triple_without_its_vendor_is_not_run_where_that_changes_the_abi() {
    for (triple, is_run) in
        [("armv7-linux-gnueabihf", false), ("i686-linux-gnu", false), ("x86_64-linux-gnu", true)]
    {
        let job = Job::default().with_codegen(Codegen::default());
        let text = format!("target triple = \"{triple}\"\n define i8 @f(i8 %x) {{ ret i8 %x }}");
        let module = crate::Harness::new(&job).unwrap().load(text.as_bytes()).unwrap();
        let flaw = fitness::flaw(&module, &job, Processor::new(triple, &[]).unwrap());
        assert_eq!(flaw.is_none(), is_run, "{triple}: {flaw:?}");
    }
}

#[test]
fn what_the_source_leaves_open_is_no_alarm() {
    let function = |ty: &str, body: &str| {
        format!("define {ty} @f(double %x, ptr %p) {{ {}\n ret {ty} %r }}", body.replace(';', "\n"))
    };
    let product = |name| {
        function("double", &format!("%r = call double @llvm.{name}.f64(double %x, double 10.0, double -1.0)"))
    };
    let unfused = function("double", "%m = fmul double %x, 10.0; %r = fadd double %m, -1.0");
    let byte = "%b = load i1, ptr %p; %r = zext i1 %b to i8";
    let cases = [
        (product("fmuladd"), product("fma")),
        (product("fmuladd"), unfused),
        (
            function("i64", "%n = fdiv double 0.0, 0.0; %r = bitcast double %n to i64"),
            function("i64", "%r = add i64 0, -1"),
        ),
        (
            function("<2 x i8>", "%r = add <2 x i8> <i8 poison, i8 1>, zeroinitializer"),
            function("<2 x i8>", "%r = add <2 x i8> <i8 9, i8 1>, zeroinitializer"),
        ),
        (function("i8", byte), function("i8", "%r = load i8, ptr %p")),
    ];
    for mut bench in Bench::all(&TARGETS[..1]) {
        for (source, compiled) in &cases {
            assert_eq!(bench.judge(source, compiled, 256), "ok", "{source}");
        }
        // Only `fmuladd` has the choice.
        assert!(bench.judge(&product("fma"), &cases[1].1, 256).starts_with("value"));
    }
}

#[test]
fn what_a_machine_cannot_show_is_inconclusive_with_its_reason() {
    let digit =
        "declare i32 @isdigit(i32)\n define i32 @f(i32 %x) { %r = call i32 @isdigit(i32 %x) ret i32 %r }";
    let length = "define i8 @f() { %r = call i8 @llvm.vscale.i8() ret i8 %r }";
    for mut bench in Bench::all(&TARGETS[..1]) {
        assert!(bench.judge(digit, digit, 16).contains("isdigit"));
        assert!(bench.judge(length, length, 16).contains("vscale on a processor without"));
    }
    let cases = [
        (
            "define float @f(float %x) \"denormal-fp-math\"=\"preserve-sign\" { ret float %x }",
            "denormal mode",
        ),
        (
            "declare void @g() noreturn\n define void @f() { call void @g()\n ret void }",
            "calls a declared function",
        ),
        ("define void @f() prologue i8 244 { ret void }", "prologue"),
        ("@g = global <3 x i8> <i8 1, i8 1, i8 1>\n define void @f() { ret void }", "padding"),
    ];
    for mut bench in Bench::all(&TARGETS[..1]) {
        for (text, reason) in cases {
            let verdict = bench.judge(text, text, 16);
            assert!(verdict.starts_with("not supported") && verdict.contains(reason), "{verdict}");
        }
    }
    let soft = "define float @f(float %x) { %r = fadd float %x, %x\n ret float %r }";
    for mut bench in Bench::all(&[("riscv64-unknown-linux-gnu", "")]) {
        assert!(bench.judge(soft, soft, 16).ends_with("no suitable __addsf3"));
    }
}

#[test]
fn a_soft_sum_that_libgcc_misrounds_is_no_finding() {
    let code =
        "define double @f() { %slot = alloca double\n store volatile double 0x4410000000000002, ptr %slot
                %x = load volatile double, ptr %slot\n %r = fadd double %x, 0xC208000000000002\n ret double %r }";
    for mut bench in Bench::all(&[("thumbv7m-unknown-none-eabi", "")]) {
        assert_eq!(bench.judge(code, code, 1), "ok");
    }
}

#[test]
fn the_c_library_only_gets_ints_that_fill_their_register() {
    let code = |extension| {
        format!(
            "declare float @ldexpf(float, i32 {extension})
             define float @f(i64 %x) {{ %n = trunc i64 %x to i32
               %r = call float @ldexpf(float 1.0, i32 %n) memory(none)\n ret float %r }}"
        )
    };
    for mut bench in Bench::all(&[TARGETS[2]]) {
        let [bare, extended] = ["", "signext"].map(|it| bench.judge(&code(it), &code(it), 16));
        assert!(bare.contains("without signext") && extended == "ok", "{bare}, {extended}");
    }
}

#[test]
fn an_emulators_own_fault_is_no_finding() {
    let conversion =
        "define <4 x i32> @f(<4 x float> %x) { %r = fptosi <4 x float> %x to <4 x i32>\n ret <4 x i32> %r }";
    let count = "define i32 @f(i32 %x, i32 %y) { %p = mul i32 %y, 33\n %m = xor i32 %p, %x
                 %r = call i32 @llvm.cttz.i32(i32 %m, i1 false)\n ret i32 %r }";
    let product = "define fp128 @f(double %x, double %y) { %a = fpext double %x to fp128\n %b = fpext double %y to fp128
                   %r = fmul nnan fp128 %a, %b\n ret fp128 %r }";
    let exchange =
        "define i128 @f(ptr %p, i128 %x) { %r = atomicrmw xchg ptr %p, i128 %x monotonic\n ret i128 %r }";
    let riscv = (TARGETS[2].0, "+m,+a,+f,+d,+v,+zbb");
    let cases = [
        (riscv, conversion, "round towards zero"),
        (riscv, count, "trailing zeros"),
        (TARGETS[7], product, "long product"),
        ((TARGETS[5].0, "+quadword-atomics"), exchange, "128 bits"),
    ];
    for (target, code, fault) in cases {
        for mut bench in Bench::all(&[target]) {
            let is_faulty = bench.executor.limits(target.0).iter().any(|limit| limit.contains(fault));
            let verdict = bench.judge(code, code, 16);
            assert!(
                if is_faulty { verdict.contains("is known to get") } else { verdict == "ok" },
                "{verdict}"
            );
        }
    }
}
