; passes: slp-vectorizer
; kind: miscompile
; severity: poison
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/issues/198543
; what: A copied lane joins a vector `fadd nnan`
; witness: a NaN behind %p4 -> stores a NaN vs poison
target triple = "x86_64-pc-linux-gnu"

define void @f(ptr %p, ptr %q, ptr %r, ptr %p3, float %x, float %y, float %z, float %w, ptr %p4) {
  %load = load float, ptr %r, align 16
  %load2 = load float, ptr %p4, align 8
  %load3 = load float, ptr %p3, align 4
  %fadd = fadd nnan float %load, %x
  %fadd2 = fadd float %load2, %load2
  %fadd3 = fadd float %y, %load3
  %load4 = load float, ptr %q, align 4
  %fdiv = fdiv float %z, %fadd
  %fdiv2 = fdiv float %w, %load4
  %gep = getelementptr i8, ptr %p, i64 16
  %gep2 = getelementptr i8, ptr %p, i64 20
  %gep3 = getelementptr i8, ptr %p, i64 24
  %gep4 = getelementptr i8, ptr %p, i64 28
  store float %fdiv, ptr %gep, align 4
  store float %fdiv2, ptr %gep2, align 4
  store float %fadd2, ptr %gep3, align 4
  store float %fadd3, ptr %gep4, align 4
  ret void
}
