; passes: function(loop(loop-idiom))
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: The table's index is not frozen, so poison becomes undefined behaviour
; witness: x=poison -> poison vs undefined behaviour
define i8 @f(i8 %x) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %crc = phi i8 [ %x, %entry ], [ %new, %loop ]
  %shifted = shl i8 %crc, 1
  %reduced = xor i8 %shifted, 7
  %top = icmp slt i8 %crc, 0
  %new = select i1 %top, i8 %reduced, i8 %shifted
  %next = add nuw nsw i8 %i, 1
  %more = icmp ult i8 %i, 7
  br i1 %more, label %loop, label %done

done:
  ret i8 %new
}
