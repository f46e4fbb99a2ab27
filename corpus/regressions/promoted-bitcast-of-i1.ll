; passes: typepromotion
; kind: invalid-ir
; severity: crash
; live: 22.1.8 23.1.3
; what: A `bitcast` of a condition is widened with the values that it selects
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define i8 @f(i32 %x) {
  %trunc = trunc i32 %x to i8
  %cmp = icmp ugt i8 %trunc, 0
  %bitcast = bitcast i1 %cmp to i1
  %sel = select i1 %bitcast, i8 0, i8 %trunc
  ret i8 %sel
}
