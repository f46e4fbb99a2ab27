; codegen: -mtriple=x86_64-pc-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `uitofp` of `i256` to `fp128` takes the top bit for a sign
; witness: %x = -57896044618658097711785492504343953926634992332820282019728792003956564819968 -> 5.78960446186581e76 vs -5.78960446186581e76
define fp128 @f(i256 %x) {
  %uitofp = uitofp i256 %x to fp128
  ret fp128 %uitofp
}
