; passes: attributor
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: An indirect call that may reach an endless function is removed
; witness: %x = false, %y = 0 -> does not return vs void
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i16 @f(i16 %x) {
  ret i16 0
}

define i16 @f2(i16 %x) {
entry:
  br label %bb1

bb1:
  br label %bb1
}

define void @f3(i1 %x, i16 %y) {
  %sel = select i1 %x, ptr @f, ptr @f2
  %call = call i16 %sel(i16 %y)
  ret void
}
