; passes: function-attrs
; kind: miscompile
; live: 22.1.8
; witness: no input -> poison vs undefined behaviour
; note: The result is marked noundef, although nofpclass makes it poison.
define nofpclass(zero) double @f() {
  ret double 0.0
}
