; A cleanup pad that just ends a local's lifetime and resumes does nothing visible; a plain call unwinds the same way.
declare void @consume(ptr captures(none))
declare i32 @__gxx_personality_v0(...)
define i32 @src(i32 noundef %x) personality ptr @__gxx_personality_v0 {
entry:
  %a = alloca i32, align 4
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 %x, ptr %a, align 4
  invoke void @consume(ptr %a) to label %ok unwind label %pad
ok:
  %r = load i32, ptr %a, align 4
  call void @llvm.lifetime.end.p0(ptr %a)
  ret i32 %r
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @llvm.lifetime.end.p0(ptr %a)
  resume { ptr, i32 } %e
}
define i32 @tgt(i32 noundef %x) personality ptr @__gxx_personality_v0 {
  %a = alloca i32, align 4
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 %x, ptr %a, align 4
  call void @consume(ptr %a)
  %r = load i32, ptr %a, align 4
  call void @llvm.lifetime.end.p0(ptr %a)
  ret i32 %r
}
