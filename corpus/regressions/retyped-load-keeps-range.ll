; passes: vector-combine
; kind: invalid-ir
; severity: crash
; live: 22.1.8 23.1.3
; what: A vector load that is only bitcast is loaded as `float`, and keeps its `!range`
target triple = "x86_64-pc-linux-gnu"

define float @f(ptr %p) {
  %load = load <4 x i8>, ptr %p, align 4, !range !0
  %bitcast = bitcast <4 x i8> %load to float
  ret float %bitcast
}

!0 = !{i8 1, i8 2}
