; passes: memcpyopt
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A load and a store become a `memcpy` in front of a call that may unwind
; witness: m0, m1, 0 -> 2 vs 0
target triple = "x86_64-pc-linux-gnu"

define void @f(ptr noalias %p, ptr %q, i8 %x) {
  %load = load { i32, i8, i8 }, ptr %q, align 4
  %and = and i8 %x, 0
  call void @callee(i8 %and, i8 %x, ptr %q)
  store { i32, i8, i8 } %load, ptr %p, align 4
  ret void
}

declare void @callee(i8, i8, ptr)
