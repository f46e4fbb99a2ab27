; codegen: -mtriple=aarch64-unknown-linux-gnu -O3 -mattr=+fullfp16,+bf16,+dotprod,+i8mm,+lse
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: `fpext` of `bfloat` to `fp128` cannot be selected
define fp128 @f(bfloat %x) {
  %fpext = fpext bfloat %x to fp128
  ret fp128 %fpext
}
