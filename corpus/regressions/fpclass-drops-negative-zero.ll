; passes: instcombine
; kind: miscompile
; severity: fine-print
; live: 22.1.8
; legal: 23
; thread: https://github.com/llvm/llvm-project/issues/180906
; what: `is.fpclass` stops testing for -0.0 after `fsub nsz`, which may give it
; witness: x=1.0 -> true vs true or false
define i1 @f(float %x) {
  %difference = fsub nsz float 1.0, %x
  %r = call i1 @llvm.is.fpclass.f32(float %difference, i32 224)
  ret i1 %r
}
