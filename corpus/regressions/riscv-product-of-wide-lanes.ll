; codegen: -mtriple=riscv64-unknown-linux-gnu -O2 -mattr=+m,+a,+f,+d,+v,+zba,+zbb,+zbs,+zfh
; kind: crash
; severity: crash
; live: 23.1.3
; what: The combiner dies of SIGSEGV on `vector.reduce.mul` of `<2 x i256>`
define i256 @f(<2 x i256> %x) {
  %mul = call i256 @llvm.vector.reduce.mul.v2i256(<2 x i256> %x)
  ret i256 %mul
}
