; passes: require<profile-summary>,codegenprepare
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: The fast path for `smul.with.overflow` on `i128` branches on operands that are not frozen
; witness: 0, poison -> poison vs undefined behaviour: branch on poison or undef
target triple = "aarch64-unknown-linux-gnu"

define i1 @f(i128 %x, i128 %y) {
  %overflow = call { i128, i1 } @llvm.smul.with.overflow.i128(i128 %x, i128 %y)
  %extract = extractvalue { i128, i1 } %overflow, 1
  ret i1 %extract
}
