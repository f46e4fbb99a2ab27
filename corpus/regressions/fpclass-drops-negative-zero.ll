; passes: instcombine
; kind: miscompile
; what: `is.fpclass` stops testing for -0.0 after `fsub nsz`, which may give it
; thread: https://github.com/llvm/llvm-project/issues/180906
; legal: 23
; live: 22.1.8
; witness: x=1.0 -> true vs true or false
; note: The test for -0.0 is dropped as impossible, although nsz lets the difference be -0.0.
define i1 @f(float %x) {
  %difference = fsub nsz float 1.0, %x
  %r = call i1 @llvm.is.fpclass.f32(float %difference, i32 224)
  ret i1 %r
}
