; passes: typepromotion
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A comparison is widened by zero extension, and keeps `samesign`
; witness: %x = -1 -> true vs poison
target triple = "aarch64-unknown-linux-gnu"

define i1 @f(i8 %x) {
  %add = add i8 %x, -1
  %cmp = icmp samesign ugt i8 -1, %add
  ret i1 %cmp
}
