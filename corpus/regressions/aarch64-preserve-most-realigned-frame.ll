; codegen: -mtriple=aarch64-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A `preserve_mostcc` function spoils a register that it must save when it realigns its frame
define i8 @f(i8 %x, i8 %y, float %z) {
  %call = call preserve_mostcc i8 @f2(i8 %x, <4 x i32> zeroinitializer, float %z)
  ret i8 %y
}

define preserve_mostcc i8 @f2(i8 %x, <4 x i32> %y, float %z) {
  %alloca = alloca [300 x i8], align 32
  call void @llvm.lifetime.start.p0(ptr %alloca)
  ret i8 0
}
