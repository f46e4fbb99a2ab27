; passes: slp-vectorizer
; options: -slp-threshold=-10
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A copied lane of `i1` joins `sdiv` as a division by 1, which is -1 and overflows
; witness: %x = true, %y = false, %z = false, %w = false, %x4 = false, %x5 = false, %x6 = false -> true vs undefined behaviour: signed division overflows
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i1 @f(i1 %x, i1 %y, i1 %z, i1 %w, i1 %x4, i1 %x5, i1 %x6) {
  %add = add i1 %x6, %w
  %sdiv = sdiv i1 %x5, true
  %sdiv2 = sdiv i1 %x4, true
  %add2 = add i1 %x, %z
  %sel = select i1 %y, i1 true, i1 %add2
  %sel2 = select i1 %sdiv2, i1 true, i1 %sel
  %sel3 = select i1 %sel2, i1 true, i1 %sdiv
  %sel4 = select i1 %add, i1 true, i1 %sel3
  ret i1 %sel4
}
