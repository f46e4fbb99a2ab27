; passes: slp-vectorizer
; options: -slp-threshold=-100 -mcpu=x86-64-v3
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A lane of a constant vector is taken from the other operand's vector in a reduction
; witness: %x = <0, 1> -> 0 vs 2
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i8 @f(<2 x i8> %x) {
  %extract = extractelement <2 x i8> %x, i64 0
  %extract2 = extractelement <2 x i8> <i8 poison, i8 0>, i64 1
  %add = add i8 %extract, %extract2
  %add2 = add i8 %add, %extract2
  %add3 = add i8 %add2, %extract
  ret i8 %add3
}
