; The cleanup writes a dying local and resumes the same exception, so a plain call behaves alike.
declare i32 @work(i32)
declare i32 @__gxx_personality_v0(...)
define i32 @src(i32 %x) personality ptr @__gxx_personality_v0 {
entry:
  %flag = alloca i8
  %r = invoke i32 @work(i32 %x) to label %ok unwind label %pad
ok:
  ret i32 %r
pad:
  %e = landingpad { ptr, i32 } cleanup
  store i8 1, ptr %flag
  resume { ptr, i32 } %e
}
define i32 @tgt(i32 %x) personality ptr @__gxx_personality_v0 {
  %r = call i32 @work(i32 %x)
  ret i32 %r
}
