; A float sum that may be reordered.
define float @f(float %x, i64 %n) {
entry:
  %last = and i64 %n, 31
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %total, %loop ]
  %narrow = trunc i64 %i to i32
  %index = sitofp i32 %narrow to float
  %term = fmul float %index, %x
  %total = fadd reassoc nsz float %sum, %term
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %i, %last
  br i1 %more, label %loop, label %done

done:
  ret float %total
}
