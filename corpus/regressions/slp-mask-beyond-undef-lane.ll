; passes: slp-vectorizer
; options: -slp-threshold=-10
; kind: invalid-ir
; severity: crash
; live: 22.1.8 23.1.3
; what: A reused lane of an `undef` vector gets a mask index that the shuffle's operands lack
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i1 @f(<2 x i1> %x) {
  %extract = extractelement <2 x i1> %x, i64 0
  %extract2 = extractelement <2 x i1> undef, i64 0
  %extract3 = extractelement <2 x i1> %x, i64 0
  %extract4 = extractelement <2 x i1> %x, i64 0
  %sel = select i1 %extract4, i1 true, i1 %extract3
  %sel2 = select i1 %sel, i1 true, i1 %extract2
  %sel3 = select i1 %extract, i1 true, i1 %sel2
  ret i1 %sel3
}
