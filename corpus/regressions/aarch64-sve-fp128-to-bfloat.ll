; codegen: -mtriple=aarch64-unknown-linux-gnu -O2 -mattr=+sve2
; kind: crash
; severity: crash
; live: 23.1.3
; what: `fptrunc` of `fp128` to `bfloat` leaves a node that cannot be selected
define bfloat @f(fp128 %x) {
  %fptrunc = fptrunc fp128 %x to bfloat
  ret bfloat %fptrunc
}
