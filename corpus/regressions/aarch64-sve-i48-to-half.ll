; codegen: -mtriple=aarch64-unknown-linux-gnu -O2 -mattr=+sve2
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Bad bit width!
; what: `sitofp` of `i48` lanes asks for a float type of 48 bits
define <4 x half> @f(<4 x i48> %x) {
  %sitofp = sitofp <4 x i48> %x to <4 x half>
  ret <4 x half> %sitofp
}
