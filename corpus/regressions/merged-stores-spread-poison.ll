; passes: instcombine
; kind: miscompile
; severity: fine-print
; live: 22.1.8 23.1.3
; what: Two stores are merged through a bitcast, so one poison lane spoils the others
; witness: c=true, v=<2, poison, 0, 0> -> byte 0 is 2 vs poison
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
