; passes: instcombine
; kind: miscompile
; severity: fine-print
; live: 22.1.8 23.1.3
; what: `cos` of `fabs` is made again without the attribute that says that it touches no memory
; witness: %x = inf -> leaves errno as it is vs sets errno
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define double @f(double %x) {
  %fabs = call double @llvm.fabs.f64(double %x)
  %call = call double @cos(double %fabs) #1
  ret double %call
}

declare double @cos(double)

attributes #1 = { memory(none) }
