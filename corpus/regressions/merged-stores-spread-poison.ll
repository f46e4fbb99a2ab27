; passes: instcombine
; kind: miscompile
; what: Two stores are merged through a bitcast, so one poison lane spoils the others
; live: 22.1.8
; witness: c=true, v=<2, poison, 0, 0> -> byte 0 is 2 vs poison
; note: The stores are merged through a bitcast, so one poison lane spoils the others.
define void @f(ptr %p, i1 %c, <4 x i8> %v) {
entry:
  br i1 %c, label %vector, label %scalar

vector:
  store <4 x i8> %v, ptr %p
  br label %done

scalar:
  store i32 0, ptr %p
  br label %done

done:
  ret void
}
