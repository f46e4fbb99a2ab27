; passes: instcombine
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: An unsigned comparison of an address's lowest bit is folded to its opposite
; witness: none -> false vs true
@g = global [16 x i32] zeroinitializer

define i1 @f() {
  %cmp = icmp ugt i1 ptrtoint (ptr @g to i1), false
  ret i1 %cmp
}
