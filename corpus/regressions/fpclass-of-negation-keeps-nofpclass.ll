; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8
; what: A negation is folded into `is.fpclass`, whose argument keeps its `nofpclass`
; witness: %x = -0.0 -> false vs poison
define i1 @f(float %x) {
  %fneg = fneg float %x
  %fpclass = call i1 @llvm.is.fpclass.f32(float nofpclass(nzero) %fneg, i32 144)
  ret i1 %fpclass
}
