; codegen: -mtriple=x86_64-pc-linux-gnu -O2 -mcpu=x86-64-v4 -mattr=+avx512fp16,+avx512bf16
; kind: crash
; severity: crash
; live: 22.1.8
; what: A conversion of the exponents of `frexp` on `<2 x double>` cannot be selected with AVX-512
define <2 x double> @f(<2 x double> %x) {
  %frexp = call { <2 x double>, <2 x i32> } @llvm.frexp.v2f64.v2i32(<2 x double> %x)
  %extract = extractvalue { <2 x double>, <2 x i32> } %frexp, 1
  %uitofp = uitofp <2 x i32> %extract to <2 x double>
  ret <2 x double> %uitofp
}
