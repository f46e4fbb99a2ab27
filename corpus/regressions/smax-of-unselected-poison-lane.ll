; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A `select` becomes `smax`, which is poison in a lane that was not selected
; witness: <0.0, -9.0> -> <1, -1> vs <1, poison>
target triple = "x86_64-pc-linux-gnu"

define <2 x i32> @f(<2 x half> %x) {
  %fptosi = fptosi <2 x half> %x to <2 x i32>
  %add = add <2 x i32> %fptosi, <i32 1, i32 poison>
  %cmp = icmp sge <2 x i32> %fptosi, splat (i32 -1)
  %sel = select <2 x i1> %cmp, <2 x i32> %add, <2 x i32> splat (i32 -1)
  ret <2 x i32> %sel
}
