; passes: attributor
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: An argument becomes `undef`, and its parameter `dereferenceable`
; witness: %x = 0, %y = false -> 1 vs undefined behaviour: a noundef value is poison or undef
@g = global [16 x i32] zeroinitializer

define i8 @f(i8 %x, i1 %y) {
  %call = call i8 @f2(i8 %x, i1 %y, ptr @g)
  ret i8 %call
}

define i8 @f2(i8 %x, i1 %y, ptr %p) {
  %shl = shl i8 1, %x
  ret i8 %shl
}
