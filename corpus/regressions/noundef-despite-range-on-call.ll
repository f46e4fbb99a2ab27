; passes: function-attrs
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A result is marked `noundef`, though the `range` of the call that it returns makes it poison
; witness: none -> poison vs undefined behaviour: a noundef value is poison or undef
target triple = "x86_64-pc-linux-gnu"

define i1 @f() {
  %call = call range(i1 -1, 0) i1 @f2()
  ret i1 %call
}

define i1 @f2() {
  ret i1 false
}
