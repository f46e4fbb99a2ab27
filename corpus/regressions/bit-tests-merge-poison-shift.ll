; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: Two bit tests become one mask, though one shift's amount has a poison lane that was not selected
; witness: %x = <-1, 0>, %y = <1, 0> -> <1, 0> vs <poison, 0>
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define <2 x i8> @f(<2 x i8> %x, <2 x i8> %y) {
  %and = and <2 x i8> %x, %y
  %cmp = icmp eq <2 x i8> %and, zeroinitializer
  %lshr = lshr <2 x i8> %x, <i8 poison, i8 1>
  %and2 = and <2 x i8> %lshr, splat (i8 1)
  %sel = select <2 x i1> %cmp, <2 x i8> %and2, <2 x i8> splat (i8 1)
  ret <2 x i8> %sel
}
