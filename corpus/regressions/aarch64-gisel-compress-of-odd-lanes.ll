; codegen: -mtriple=aarch64-unknown-linux-gnu -O2 -global-isel -global-isel-abort=0
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Converting bits to bytes lost precision
; what: `vector.compress` goes through memory, where lanes of `i65` do not start at a byte
define <2 x i65> @f(<2 x i65> %x, <2 x i1> %y) {
  %compress = call <2 x i65> @llvm.experimental.vector.compress.v2i65(<2 x i65> %x, <2 x i1> %y, <2 x i65> zeroinitializer)
  ret <2 x i65> %compress
}
