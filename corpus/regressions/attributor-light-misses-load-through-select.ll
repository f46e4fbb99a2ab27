; passes: attributor-light
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A function that loads through a `select` of its arguments is marked `memory(none)`
; witness: %x = false, %p = m0, %q = null -> 0 vs poison
define i8 @f(i1 %x, ptr %p, ptr %q) {
  %sel = select i1 %x, ptr %q, ptr %p
  %load = load i8, ptr %sel, align 1
  ret i8 %load
}
