; passes: default<O2>
; kind: crash
; live: 22.1.8
; witness: any v -> the exponents vs SIGSEGV in EVT::getExtendedVectorVT
target triple = "x86_64-unknown-linux-gnu"

define <2 x i32> @exponents(<2 x double> %v) {
  %swapped = shufflevector <2 x double> %v, <2 x double> poison, <2 x i32> <i32 1, i32 0>
  %parts = call { <2 x double>, <2 x i32> } @llvm.frexp.v2f64.v2i32(<2 x double> %swapped)
  %out = extractvalue { <2 x double>, <2 x i32> } %parts, 1
  ret <2 x i32> %out
}
