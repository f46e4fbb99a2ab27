; passes: slp-vectorizer
; options: -slp-threshold=-10
; kind: crash
; severity: crash
; live: 23.1.3
; what: A sum of `phi`s with an edge from an unreachable block dies of SIGSEGV while its vector is built
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define float @f(float %x) {
entry:
  br label %bb2

bb1:                                              ; No predecessors!
  br label %bb2

bb2:
  %phi = phi float [ 0.000000e+00, %bb1 ], [ %x, %entry ]
  %phi2 = phi float [ %x, %bb1 ], [ %x, %entry ]
  %fadd = fadd float %phi, undef
  %fadd2 = fadd float %fadd, %phi
  %fadd3 = fadd float %fadd2, poison
  %fadd4 = fadd float %fadd3, %phi2
  ret float %fadd4
}
