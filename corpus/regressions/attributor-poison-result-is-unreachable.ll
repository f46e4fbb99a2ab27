; passes: attributor
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A function that returns poison becomes `unreachable`
; witness: none -> poison vs undefined behaviour: reached unreachable
target triple = "x86_64-pc-linux-gnu"

define i8 @f() {
  %sub = sub nuw i8 0, 1
  %sel = select i1 true, i8 %sub, i8 0
  ret i8 %sel
}
