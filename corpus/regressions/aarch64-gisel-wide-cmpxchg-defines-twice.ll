; codegen: -mtriple=aarch64-unknown-linux-gnu -O0
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: A `cmpxchg` of `i128` after a variable `alloca` defines one virtual register twice
define { i128, i1 } @f(i128 %x, i8 %y, ptr %p, i8 %z, i128 %w, i32 %x4, ptr %q, ptr %r) {
  %load = load i8, ptr %p, align 1
  %add = add i8 %z, %load
  %trunc = trunc i128 %x to i32
  %alloca = alloca i8, i32 %trunc, align 1
  call void @llvm.memset.p0.i32(ptr %r, i8 %y, i32 0, i1 false)
  store i8 %add, ptr %alloca, align 1
  %sext = sext i32 %x4 to i128
  %cmpxchg = cmpxchg ptr %q, i128 %w, i128 %sext seq_cst monotonic, align 16
  ret { i128, i1 } %cmpxchg
}
