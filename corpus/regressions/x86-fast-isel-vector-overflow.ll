; codegen: -mtriple=x86_64-pc-linux-gnu -O0 -mcpu=x86-64-v3
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Overflow value expected to be an i1
; what: FastISel takes the flag of `umul.with.overflow` on vectors for an `i1`
define <4 x i32> @f(<4 x i32> %x) {
  %overflow = call { <4 x i32>, <4 x i1> } @llvm.umul.with.overflow.v4i32(<4 x i32> %x, <4 x i32> zeroinitializer)
  %extract = extractvalue { <4 x i32>, <4 x i1> } %overflow, 0
  ret <4 x i32> %extract
}
