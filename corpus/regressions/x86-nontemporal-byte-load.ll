; codegen: -mtriple=x86_64-pc-linux-gnu -O2
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Unsupported store size
; what: A `!nontemporal` load of one byte is not among the sizes that are expected
define i1 @f(ptr %p, i1 %x) {
  %load = load i1, ptr %p, align 1, !nontemporal !0
  %or = or i1 %load, %x
  ret i1 %or
}

!0 = !{i32 1}
