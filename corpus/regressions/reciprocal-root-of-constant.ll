; passes: instcombine
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: cast<Ty>() argument of incompatible type!
; what: The rewrite of `1 / sqrt(x)` takes its new operations for instructions, though they fold to constants
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define bfloat @f() {
  %sqrt = call reassoc nnan ninf nsz bfloat @llvm.sqrt.bf16(bfloat 0xR0000)
  %fdiv = fdiv reassoc ninf arcp bfloat 0xR3F80, %sqrt
  %fmul = fmul reassoc bfloat %fdiv, %fdiv
  %fdiv2 = fdiv reassoc bfloat 0xR0000, %sqrt
  %fadd = fadd bfloat %fmul, %fdiv2
  ret bfloat %fadd
}
