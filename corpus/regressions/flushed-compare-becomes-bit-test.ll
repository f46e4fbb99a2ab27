; passes: instcombine
; kind: miscompile
; severity: wrong-value
; live: 22.1.8
; what: Under a flushing mode `is.fpclass` of zeros and subnormals becomes `fcmp`, and that a test for the bits of zero
; witness: 1 -> true vs false
target triple = "x86_64-pc-linux-gnu"

define i1 @f(i64 %x) #0 {
  %bitcast = bitcast i64 %x to <2 x float>
  %extract = extractelement <2 x float> %bitcast, i64 0
  %fpclass = call i1 @llvm.is.fpclass.f32(float %extract, i32 240)
  ret i1 %fpclass
}

attributes #0 = { "denormal-fp-math"="positive-zero,positive-zero" }
