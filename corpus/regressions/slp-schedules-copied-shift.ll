; passes: slp-vectorizer
; options: -slp-threshold=-100
; kind: crash
; severity: crash
; live: 23.1.3
; what: The scheduler dies of SIGSEGV on two comparisons of shifts by 0
target triple = "x86_64-pc-linux-gnu"

define i1 @f(i8 %x) {
  %lshr = lshr i8 %x, 0
  %cmp = icmp uge i8 %lshr, 0
  %shl = shl i8 0, 0
  %add = add i8 %shl, 0
  %cmp2 = icmp slt i8 %add, %add
  ret i1 %cmp2
}
