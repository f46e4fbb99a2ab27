; codegen: -mtriple=armv7-unknown-linux-gnueabihf -O3 -mcpu=cortex-a55
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: A `bitcast` of `half` to `<2 x i8>` leaves an extension that cannot be selected
define <2 x i8> @f(float %x) {
  %fptrunc = fptrunc float %x to half
  %bitcast = bitcast half %fptrunc to <2 x i8>
  ret <2 x i8> %bitcast
}
