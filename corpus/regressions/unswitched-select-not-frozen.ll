; passes: function(loop-mssa(simple-loop-unswitch<nontrivial>))
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A `select` becomes a branch on a condition that is only partly frozen
; witness: a=poison, b=false -> stores poison vs undefined behaviour
define void @f(ptr %p, i8 %a, i1 %b, i8 %x, i1 %more) {
entry:
  br label %loop

loop:
  %zero = icmp eq i8 %a, 0
  %either = select i1 %zero, i1 true, i1 %b
  %value = select i1 %either, i8 %x, i8 0
  store i8 %value, ptr %p
  br i1 %more, label %loop, label %done

done:
  ret void
}
