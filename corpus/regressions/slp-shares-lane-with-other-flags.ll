; passes: slp-vectorizer
; options: -slp-threshold=-100
; kind: miscompile
; severity: poison
; live: 23.1.3
; what: An `fadd` without flags takes its value from a vector that has its twin's `nnan`
; witness: %x = nan(0x7fc00000), %p = m3, %q = m4, %r = m2 -> 0 vs poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define void @f(float %x, ptr %p, ptr %q, ptr %r) {
  %fadd = fadd nnan float 0.000000e+00, %x
  %fdiv = fdiv float 0.000000e+00, %x
  %fadd2 = fadd float 0.000000e+00, %x
  %fdiv2 = fdiv float 0.000000e+00, %x
  %fpext = fpext float %fadd to double
  %fpext2 = fpext float %fdiv to double
  %fpext3 = fpext float %fadd2 to double
  %fpext4 = fpext float %fdiv2 to double
  %gep = getelementptr double, ptr %p, i64 1
  store double %fpext, ptr %p, align 4
  store double %fpext2, ptr %gep, align 4
  store double %fpext3, ptr %r, align 4
  store double %fpext4, ptr %q, align 4
  ret void
}
