; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: `stpncpy` becomes a `memcpy` from a new, padded string, and keeps the `align` of the old one
; witness: m0+64 -> m0+65 vs undefined behaviour: a noundef value breaks its attributes
target triple = "x86_64-pc-linux-gnu"

@g = constant [17 x i8] c"b\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00"

define ptr @f(ptr %p) {
  %call = call ptr @stpncpy(ptr %p, ptr align 2 @g, i64 3)
  ret ptr %call
}

declare ptr @stpncpy(ptr, ptr, i64)
