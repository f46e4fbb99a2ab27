; passes: slp-vectorizer
; options: -slp-threshold=-99999
; kind: miscompile
; severity: poison
; live: 22.1.8
; what: `sub x, 0` joins a vector subtraction as `sub 0, x`
; witness: %x = 1 -> true vs poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i1 @f(i8 %x) {
  %sub = sub i8 %x, 0
  %sub2 = sub i8 0, 0
  %cmp = icmp samesign eq i8 %sub, 0
  %urem = urem i1 %cmp, true
  %cmp2 = icmp ule i8 0, %sub2
  %sub3 = sub i1 %cmp2, %urem
  ret i1 %sub3
}
