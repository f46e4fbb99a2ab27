; codegen: -mtriple=s390x-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A loaded value that is also tested as a float is read again by a sum, after a store to its memory
; witness: %p = m0, %x = 22347775, %y = -1 -> 22347776 vs 5570560
define i32 @f(ptr %p, i32 %x, i8 %y) {
  %load = load i32, ptr %p, align 4
  store i8 %y, ptr %p, align 1
  %bitcast = bitcast i32 %load to float
  %fpclass = call i1 @llvm.is.fpclass.f32(float %bitcast, /* (pinf) */ i32 512)
  %xor = xor i1 %fpclass, true
  %add = add i32 %load, %x
  %sel = select i1 %xor, i32 %add, i32 0
  ret i32 %sel
}
