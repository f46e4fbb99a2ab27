; passes: mldst-motion
; kind: miscompile
; severity: fine-print
; live: 22.1.8 23.1.3
; what: Two stores are sunk through a bitcast, so one poison lane spoils the other
; witness: c=true, v=<-3, poison> -> byte 0 is -3 vs poison
define void @f(ptr %p, i1 %c, <2 x i32> %v, i64 %x) {
entry:
  br i1 %c, label %vector, label %scalar

vector:
  store <2 x i32> %v, ptr %p, align 4
  br label %done

scalar:
  store i64 %x, ptr %p, align 4
  br label %done

done:
  ret void
}
