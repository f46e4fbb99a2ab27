; passes: attributor
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A recursive call's result is replaced by one of its arguments
; witness: %x = 1, %y = -1 -> 0 vs 1
define i8 @f(i8 %x, i8 %y) {
entry:
  %cmp = icmp eq i8 %y, 0
  br i1 %cmp, label %bb2, label %bb1

bb1:
  %urem = urem i8 %x, %y
  %call = call i8 @f(i8 %y, i8 %urem)
  ret i8 %call

bb2:
  ret i8 %y
}
