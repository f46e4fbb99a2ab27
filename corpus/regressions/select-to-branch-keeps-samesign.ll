; passes: require<profile-summary>,codegenprepare
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; thread: https://github.com/llvm/llvm-project/issues/222309
; what: A `select` becomes a branch, and only the operand of its `icmp samesign` is frozen
; witness: %x = true -> poison vs undefined behaviour: branch on poison or undef
target triple = "x86_64-pc-linux-gnu"

define i1 @f(i1 %x) {
  %cmp = icmp samesign ult i1 %x, false
  %umin = call i1 @llvm.umin.i1(i1 %x, i1 false)
  %sel = select i1 %cmp, i1 false, i1 %umin
  ret i1 %sel
}
