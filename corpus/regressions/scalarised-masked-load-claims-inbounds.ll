; passes: scalarize-masked-mem-intrin
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: The lanes of a masked load get `inbounds` addresses, though its first lane may lie in front of the object
; witness: %p = m0-1, %x = <false, true>, %y = <0, 0> -> <0, 0> vs undefined behaviour: access through poison or undef
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define <2 x i8> @f(ptr %p, <2 x i1> %x, <2 x i8> %y) {
  %load = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> %x, <2 x i8> %y)
  ret <2 x i8> %load
}
