; passes: loop-reduce
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A comparison is rewritten to count down, and keeps `samesign`
; witness: %p = m0, %x = false -> 0 vs poison
target triple = "x86_64-pc-linux-gnu"

define void @f(ptr %p, i1 %x) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add, %bb1 ]
  %add = add i8 %phi, 1
  %cmp = icmp samesign eq i8 %add, 0
  store i1 %cmp, ptr %p, align 1
  br i1 %x, label %bb1, label %bb2

bb2:
  ret void
}
