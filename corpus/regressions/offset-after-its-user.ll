; passes: instcombine
; kind: invalid-ir
; severity: crash
; live: 22.1.8 23.1.3
; what: A comparison of addresses computes part of an offset after the sum that uses it
; witness: any x -> an i1 vs a use before its definition
target triple = "x86_64-pc-linux-gnu"

@g = global [64 x i8] zeroinitializer

define i1 @f(i8 %x) {
  %gep = getelementptr inbounds [2 x i128], ptr @g, i64 ptrtoint (ptr @g to i64), i8 %x
  %cmp = icmp ule ptr @g, %gep
  ret i1 %cmp
}
