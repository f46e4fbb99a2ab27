; codegen: -mtriple=x86_64-pc-linux-gnu -O2 -mcpu=x86-64-v4 -mattr=+avx512fp16,+avx512bf16
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: A `preserve_nonecc` call that fills every argument register crashes the back end
define float @f() {
  %alloca = alloca [80 x i8], align 4
  %alloca2 = alloca [64 x i8], align 1
  %alloca3 = alloca [64 x i8], align 8
  %call = call preserve_nonecc float @callee(ptr %alloca, <8 x i16> zeroinitializer, i32 0, ptr %alloca2, <8 x i16> zeroinitializer, i32 0, i32 0, i128 0, ptr %alloca3, i128 0, i32 0, i128 0)
  ret float %call
}

declare preserve_nonecc float @callee(ptr, <8 x i16>, i32, ptr, <8 x i16>, i32, i32, i128, ptr, i128, i32, i128)
