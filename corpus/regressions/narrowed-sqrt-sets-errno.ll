; passes: instcombine
; kind: miscompile
; severity: fine-print
; live: 22.1.8
; what: `sqrt` that touches no memory becomes a call of `sqrtf` that may set `errno`
; witness: %x = -1.0 -> leaves errno as it is vs sets errno
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(float %x) {
  %fpext = fpext float %x to double
  %call = call double @sqrt(double %fpext) #0
  ret void
}

declare double @sqrt(double)

attributes #0 = { memory(none) }
