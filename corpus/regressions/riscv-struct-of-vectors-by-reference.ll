; codegen: -mtriple=riscv64-unknown-linux-gnu -O2 -mattr=+m,+a,+f,+d
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: The second vector of a struct argument is read where the first one is
; witness: %x = {<7, 1, 0, 8>, <5, 5, 8, 5>} -> <5, 5, 8, 5> vs <7, 1, 0, 8>
define <4 x i8> @f({ <4 x i8>, <4 x i8> } %x) {
  %extract = extractvalue { <4 x i8>, <4 x i8> } %x, 1
  ret <4 x i8> %extract
}
