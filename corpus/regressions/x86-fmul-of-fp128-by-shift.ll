; codegen: -mtriple=x86_64-unknown-linux-gnu -O2 -mattr=+avx512f
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: A product of `<1 x fp128>` with a power of two becomes an `i128` addition after types are legalised

define <1 x fp128> @f(<1 x i64> %x) {
  %shl = shl nsw <1 x i64> splat (i64 -9223372036854775808), %x
  %trunc = trunc <1 x i64> %shl to <1 x i8>
  %uitofp = uitofp <1 x i8> %trunc to <1 x fp128>
  %fmul = fmul <1 x fp128> %uitofp, splat (fp128 0xL000000000000000040066E0000000000)
  ret <1 x fp128> %fmul
}
