; passes: attributor-light
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A pointer that is passed `byval` is marked `readnone`, though the copy reads it
; witness: %p = m0 -> 0 vs undefined behaviour: an access that attributes forbid
define i8 @f(ptr byval(i32) %p) {
  store i8 0, ptr %p, align 4
  ret i8 0
}

define i8 @f2(ptr %p) {
  %call = call i8 @f(ptr byval(i32) %p)
  ret i8 %call
}
