; passes: slp-vectorizer
; options: -slp-threshold=-100
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A copied lane of `i1` joins `mul nsw` as a product with 1, which is -1
; witness: %x = true -> true vs poison
target triple = "x86_64-pc-linux-gnu"

define i1 @f(i1 %x) {
  %and = and i1 %x, true
  %mul = mul nsw i1 false, %x
  %cmp = icmp ne i1 %mul, %and
  ret i1 %cmp
}
