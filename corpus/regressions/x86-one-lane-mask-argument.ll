; codegen: -mtriple=x86_64-pc-linux-gnu -O3 -mcpu=x86-64-v4 -mattr=+avx512vbmi,+avx512vbmi2,+avx512vnni,+avx512bitalg,+avx512vpopcntdq,+gfni
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: An argument of `<1 x i1>` is extended from `i32` to `i8`, which cannot be selected
define i1 @f(<1 x i1> %x) {
  %bitcast = bitcast <1 x i1> %x to i1
  ret i1 %bitcast
}
