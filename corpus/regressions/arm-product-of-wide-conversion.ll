; codegen: -mtriple=armv7-unknown-linux-gnueabihf -O2
; kind: crash
; severity: crash
; live: 23.1.3
; what: A product of a conversion from `<3 x i128>` is combined as if its type were simple
define <3 x float> @f(<3 x i128> %x) {
  %sitofp = sitofp <3 x i128> %x to <3 x float>
  %fmul = fmul <3 x float> %sitofp, zeroinitializer
  ret <3 x float> %fmul
}
