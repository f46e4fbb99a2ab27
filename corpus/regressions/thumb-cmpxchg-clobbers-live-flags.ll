; codegen: -mtriple=thumbv7em-unknown-none-eabihf -O0
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: The loop of a `cmpxchg` is expanded while the carry of an earlier sum is live
define i32 @f(i32 %x, i8 %y, i8 %z, i32 %w, i32 %x4, ptr %p) {
  %overflow = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %x4, i32 %w)
  %extract = extractvalue { i32, i1 } %overflow, 1
  %zext = zext i1 %extract to i32
  %cmpxchg = cmpxchg ptr %p, i8 %y, i8 %z monotonic monotonic, align 16
  %add = add i32 %x, %zext
  ret i32 %add
}
