; passes: slp-vectorizer
; options: -slp-threshold=-100
; kind: miscompile
; severity: wrong-value
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/pull/180457
; what: `or 0, x` joins a vector `and` as `and 0, x`
; witness: %x = 1, %y = 0 -> 1 vs 0
target triple = "x86_64-pc-linux-gnu"

define i8 @f(i8 %x, i8 %y) {
  %or = or i8 0, %x
  %and = and i8 %y, %x
  %sub = sub i8 %or, %and
  ret i8 %sub
}
