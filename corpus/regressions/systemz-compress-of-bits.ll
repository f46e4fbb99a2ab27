; codegen: -mtriple=s390x-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `vector.compress` of `i1` lanes goes through memory, where they do not start at a byte
define <32 x i1> @f(<32 x i1> %x) {
  %compress = call <32 x i1> @llvm.experimental.vector.compress.v32i1(<32 x i1> %x, <32 x i1> %x, <32 x i1> zeroinitializer)
  ret <32 x i1> %compress
}
