; passes: require<profile-summary>,codegenprepare
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A value's other use reads it back from its `zext nneg`, which is poison for a negative value
; witness: %x = -1, %y = 0, %p = m1 -> 0 vs poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i16 @f(i8 %x, i8 %y, ptr %p) {
entry:
  %mul = mul i8 %x, 1
  %zext = zext nneg i8 %mul to i16
  br label %bb1

bb1:
  %fshl = call i8 @llvm.fshl.i8(i8 %y, i8 %y, i8 %mul)
  store i8 %fshl, ptr %p, align 4
  ret i16 %zext
}
