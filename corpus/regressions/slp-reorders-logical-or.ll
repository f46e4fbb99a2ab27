; passes: slp-vectorizer
; options: -mcpu=x86-64-v4
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A chain of logical `or` is reordered, so that an operand that may be poison comes first
; witness: %x = poison, %y = false, %z = true, %w = poison, %x4 = 0.0, %p = m0 -> true vs poison
target triple = "x86_64-pc-linux-gnu"

define i1 @f(i1 %x, i1 %y, i1 %z, i1 %w, float %x4, ptr %p) {
  %sel = select i1 %z, i1 true, i1 %y
  %sel2 = select i1 %sel, i1 true, i1 %z
  store float %x4, ptr %p, align 4
  %sel3 = select i1 %x, i1 true, i1 %w
  %sel4 = select i1 %sel2, i1 true, i1 %sel3
  ret i1 %sel4
}
