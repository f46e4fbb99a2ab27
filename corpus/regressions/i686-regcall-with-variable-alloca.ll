; codegen: -mtriple=i686-unknown-linux-gnu -O0 -mcpu=pentium4
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A `regcall` call in a frame of variable size dies of SIGSEGV
; witness: %x = -1, %y = 0.0, %z = -9223372036854775808, %w = -126, %x4 = 0 -> -1 vs SIGSEGV
define i64 @f(i64 %x, float %y, i64 %z, i8 %w, i8 %x4) {
  %alloca = alloca i8, i8 %x4, align 32
  call void @llvm.memset.p0.i8(ptr %alloca, i8 %w, i8 0, i1 false)
  %call = call x86_regcallcc i64 @callee(i64 %z, i64 %z, float %y, i64 0)
  ret i64 %x
}

declare x86_regcallcc i64 @callee(i64, i64, float, i64)
