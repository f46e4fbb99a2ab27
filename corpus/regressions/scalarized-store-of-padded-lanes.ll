; passes: scalarizer<load-store>
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: Lanes of `i24` are stored 4 bytes apart, where a vector has them 3 apart
; witness: %p = m0, %x = <0, 1> -> 1 vs 0
define void @f(ptr %p, <2 x i24> %x) {
  store <2 x i24> %x, ptr %p, align 8
  ret void
}
