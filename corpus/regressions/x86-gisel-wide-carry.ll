; codegen: -mtriple=x86_64-pc-linux-gnu -O2 -global-isel -global-isel-abort=0
; kind: miscompile
; severity: wrong-value
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/issues/199261
; what: The carry between the halves of an `i128` sum is inverted
; witness: (8588079348323210513528878620737535, 11394553134156989615247942294469345279) -> 11403141213505312825761471173090082814 vs 11403141213505312807314727099380531198
define i128 @f(i128 %x, i128 %y) {
  %add = add i128 %y, %x
  ret i128 %add
}
