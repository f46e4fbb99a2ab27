; passes: require<profile-summary>,codegenprepare
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A `switch` is given the `trunc` of a `zext nneg`, which may be poison
; witness: %x = -1 -> poison vs undefined behaviour: branch on poison or undef
target triple = "x86_64-pc-linux-gnu"

define i16 @f(i16 %x) {
entry:
  %trunc = trunc i16 %x to i8
  %zext = zext nneg i8 %trunc to i16
  br label %bb1

bb1:
  switch i8 %trunc, label %bb3 [
    i8 1, label %bb2
  ]

bb2:
  br label %bb3

bb3:
  %phi = phi i16 [ %x, %bb2 ], [ %zext, %bb1 ]
  ret i16 %phi
}
