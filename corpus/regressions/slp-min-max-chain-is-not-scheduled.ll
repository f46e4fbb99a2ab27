; passes: slp-vectorizer
; options: -slp-threshold=-99999
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: must be scheduled at this point
; what: A bundle of copied lanes in a chain of maxima is left out of the block's schedule
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i8 @f(i8 %x, i8 %y, i8 %z, i8 %w, i8 %x4, i8 %x5) {
  %or = or i8 0, %x
  %or2 = or i8 0, %or
  %or3 = or i8 %x4, %x5
  %add = add i8 %z, 0
  %add2 = add i8 %z, %y
  %cmp = icmp uge i8 %add2, %add
  %sel = select i1 %cmp, i8 %add2, i8 %add
  %cmp2 = icmp uge i8 %or2, %or3
  %sel2 = select i1 %cmp2, i8 %or2, i8 %or3
  %cmp3 = icmp uge i8 %w, %or2
  %sel3 = select i1 %cmp3, i8 %w, i8 %or2
  %cmp4 = icmp uge i8 %or, %sel
  %sel4 = select i1 %cmp4, i8 %or, i8 %sel
  %cmp5 = icmp uge i8 %sel4, %z
  %sel5 = select i1 %cmp5, i8 %sel4, i8 %z
  %cmp6 = icmp uge i8 %sel5, %sel2
  %sel6 = select i1 %cmp6, i8 %sel5, i8 %sel2
  %cmp7 = icmp uge i8 %sel3, %sel6
  %sel7 = select i1 %cmp7, i8 %sel3, i8 %sel6
  ret i8 %sel7
}
