; passes: attributor
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: An address before a global is marked as dereferenceable
; witness: none -> @g-1 vs undefined behaviour: a pointer is not dereferenceable as promised
@g = constant [3 x i8] zeroinitializer

define ptr @f() {
  %gep = getelementptr i8, ptr @g, i64 -1
  ret ptr %gep
}
