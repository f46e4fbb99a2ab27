//! The C library as the oracle runs it, against what instcombine folds the same calls to.

use irmut_ir::{Module, Pipeline, Target};
use irmut_oracle::{Settings, Verdict, check};

/// `@buffer` is visible, so what a call writes there is compared too.
const GLOBALS: &str = r#"
@hello = constant [6 x i8] c"hello\00"
@help = constant [5 x i8] c"help\00"
@lo = constant [3 x i8] c"lo\00"
@number = constant [7 x i8] c" -0x1f\00"
@buffer = global [16 x i8] c"ab\00xxxxxxxxxxxxx", align 8
"#;

const CALLS: &str = "
i64 @strlen(ptr @hello)
i64 @strnlen(ptr @hello, i64 3)
i32 @strcmp(ptr @hello, ptr @help)
i32 @strncmp(ptr @hello, ptr @help, i64 3)
i32 @memcmp(ptr @help, ptr @hello, i64 4)
i32 @bcmp(ptr @help, ptr @hello, i64 4)
ptr @strchr(ptr @hello, i32 108)
ptr @strrchr(ptr @hello, i32 108)
ptr @memchr(ptr @hello, i32 111, i64 4)
ptr @memrchr(ptr @hello, i32 108, i64 5)
ptr @strstr(ptr @hello, ptr @lo)
ptr @strpbrk(ptr @hello, ptr @lo)
i64 @strspn(ptr @hello, ptr @help)
i64 @strcspn(ptr @hello, ptr @lo)
ptr @stpcpy(ptr @buffer, ptr @hello)
ptr @strncpy(ptr @buffer, ptr @lo, i64 7)
ptr @stpncpy(ptr @buffer, ptr @hello, i64 3)
ptr @strcat(ptr @buffer, ptr @lo)
ptr @strncat(ptr @buffer, ptr @lo, i64 5)
ptr @mempcpy(ptr @buffer, ptr @hello, i64 3)
ptr @memccpy(ptr @buffer, ptr @hello, i32 108, i64 5)
ptr @__strcpy_chk(ptr @buffer, ptr @hello, i64 16)
ptr @__memset_chk(ptr @buffer, i32 263, i64 5, i64 -1)
i64 @strtol(ptr @number, ptr @buffer, i32 0)
i64 @strtoul(ptr @number, ptr null, i32 16)
i32 @abs(i32 %x)
i32 @ffs(i32 %x)
i32 @isdigit(i32 %x)
i32 @isascii(i32 %x)
i32 @toascii(i32 %x)
double @fmin(double %y, double 1.0)
double @round(double %y)
double @ceil(double %y)
";

#[test]
fn folded_calls_keep_their_meaning() {
    let mut pipeline = Pipeline::new("instcombine", &Target::host(), &[], ["", ""]).unwrap();
    for call in CALLS.trim().lines() {
        let ((head, arguments), result) = (call.split_once('(').unwrap(), call.split(' ').next().unwrap());
        let types: Vec<_> =
            arguments.split(", ").map(|argument| argument.split(' ').next().unwrap()).collect();
        let text = format!(
            "{GLOBALS}declare {head}({})\ndefine {result} @f(i32 %x, double %y) {{ %r = call {call}\n ret {result} %r }}",
            types.join(", ")
        );
        let [source, mut target] =
            [(); 2].map(|()| Module::parse_for(text.as_bytes(), Some(&Target::host())).unwrap());
        pipeline.run(&mut target, |_, _, _| {}).unwrap();
        let callee = head.split('@').nth(1).unwrap();
        assert!(target.function(callee).is_none_or(|function| !function.is_used()), "{call} was not folded");
        assert_eq!(check(&source, &target, &Settings::quick()).verdict, Verdict::Ok, "{call}");
    }
}
