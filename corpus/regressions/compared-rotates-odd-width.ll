; passes: instcombine
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; thread: https://github.com/llvm/llvm-project/issues/223262
; what: Two compared rotations become one by the difference, which needs a width that is a power of two
; witness: x=2, y=1, n=1, m=0 -> false vs true
define i1 @f(i3 %x, i3 %y, i3 %n, i3 %m) {
  %a = call i3 @llvm.fshr.i3(i3 %y, i3 %y, i3 %m)
  %b = call i3 @llvm.fshr.i3(i3 %x, i3 %x, i3 %n)
  %r = icmp ne i3 %a, %b
  ret i1 %r
}
