; codegen: -mtriple=riscv64-unknown-linux-gnu -O2 -mattr=+m,+a,+f,+d -global-isel -global-isel-abort=0
; kind: crash
; severity: crash
; live: 23.1.3
; what: An argument of `<8 x float>` is made by truncating a scalar
define <8 x float> @f(<8 x float> %x, <8 x float> %y) {
  %shuffle = shufflevector <8 x float> %x, <8 x float> %y, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
  ret <8 x float> %shuffle
}
