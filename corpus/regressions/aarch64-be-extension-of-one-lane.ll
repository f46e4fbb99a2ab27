; codegen: -mtriple=aarch64_be-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `zext` of `<1 x i16>` leaves the value in the upper half
; witness: %x = <26893> -> <26893> vs <1762459648>
define <1 x i32> @f(<1 x i16> %x) {
  %zext = zext <1 x i16> %x to <1 x i32>
  ret <1 x i32> %zext
}
