; passes: function(loop(indvars))
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A sum becomes `n * step`, which is poison for a poison step that was never added
; witness: step=poison, n=0 -> 0 vs poison
define i8 @f(i8 %step, i8 noundef %n) {
entry:
  br label %loop

loop:
  %sum = phi i8 [ 0, %entry ], [ %added, %loop ]
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %added = add i8 %sum, %step
  %next = add i8 %i, 1
  %more = icmp ult i8 %i, %n
  br i1 %more, label %loop, label %done

done:
  ret i8 %sum
}
