; passes: require<profile-summary>,codegenprepare
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: The test for a narrow division branches on a dividend that is not frozen
; witness: %x = 1, %y = poison -> poison vs undefined behaviour: branch on poison or undef
target triple = "x86_64-pc-linux-gnu"

define i64 @f(i64 %x, i64 %y) #0 {
  %srem = srem i64 %y, %x
  ret i64 %srem
}

attributes #0 = { "target-cpu"="znver4" }
