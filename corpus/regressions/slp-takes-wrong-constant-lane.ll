; passes: slp-vectorizer
; options: -slp-threshold=-100
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A lane of a constant vector is taken for poison, since another lane is
; witness: %x = 0, %y = false, %z = 0 -> true vs poison
target triple = "x86_64-pc-linux-gnu"

define i1 @f(i8 %x, i1 %y, i8 %z) {
  %extract = extractelement <4 x i8> <i8 poison, i8 0, i8 0, i8 0>, i64 1
  %xor = xor i8 %z, 0
  %xor2 = xor i8 %x, 0
  %cmp = icmp uge i8 %xor, %xor2
  %cmp2 = icmp ne i8 %z, %extract
  %or = or i1 %y, %cmp2
  %or2 = or i1 %or, %cmp
  ret i1 %or2
}
