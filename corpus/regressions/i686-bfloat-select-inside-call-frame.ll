; codegen: -mtriple=i686-unknown-linux-gnu -O2
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: A `select` inside a library call's frame is split into blocks that forget the frame's size
define <2 x bfloat> @f(<2 x bfloat> %x, <2 x bfloat> %y) {
  %maximum = call <2 x bfloat> @llvm.maximum.v2bf16(<2 x bfloat> %x, <2 x bfloat> %y)
  ret <2 x bfloat> %maximum
}
