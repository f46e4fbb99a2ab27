; codegen: -mtriple=aarch64-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A function with a variable `alloca` dies after it calls a `preserve_nonecc` function with seven arguments
; witness: %x = -1, %y = 0, %z = -126 -> -1 vs SIGSEGV
define i8 @f(i8 %x, i8 %y, i8 %z) {
  %alloca = alloca i8, i8 %y, align 64
  call void @llvm.memset.p0.i8(ptr %alloca, i8 0, i8 0, i1 false)
  %call = call preserve_nonecc i8 @callee(i64 0, i8 0, i64 0, i8 %z, i8 0, i8 %z, i8 %z)
  ret i8 %x
}

declare preserve_nonecc i8 @callee(i64, i8, i64, i8, i8, i8, i8)
