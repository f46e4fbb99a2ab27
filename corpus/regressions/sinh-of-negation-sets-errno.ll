; passes: instcombine
; kind: miscompile
; severity: fine-print
; live: 23.1.3
; what: `sinh` of a negation is made again without the attribute that says that it touches no memory
; witness: %x = -1.4562302210418065e168 -> leaves errno as it is vs sets errno
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define double @f(double %x) {
  %fneg = fneg double %x
  %call = call double @sinh(double %fneg) #0
  ret double %call
}

declare double @sinh(double)

attributes #0 = { memory(none) }
