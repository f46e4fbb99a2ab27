; codegen: -mtriple=x86_64-pc-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `coldcc` saves and restores the register in which it returns a vector
; witness: none -> <1, 1> vs <0, 0>
define coldcc <2 x i32> @f() {
  ret <2 x i32> splat (i32 1)
}
