; codegen: -mtriple=s390x-unknown-linux-gnu -O0 -mcpu=z14
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: A stored `bswap` of `<1 x i16>` leaves a `bitcast` between two widths
define void @f(<1 x i16> %x, ptr %p) {
  %bswap = call <1 x i16> @llvm.bswap.v1i16(<1 x i16> %x)
  store <1 x i16> %bswap, ptr %p, align 2
  ret void
}
