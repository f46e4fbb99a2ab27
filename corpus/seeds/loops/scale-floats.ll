; A vectorisable loop over a global array of floats.
@samples = global [32 x float] zeroinitializer

define void @f(float %x, i64 %n) {
entry:
  %last = and i64 %n, 31
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds float, ptr @samples, i64 %i
  %index = uitofp i64 %i to float
  %old = load float, ptr %at
  %scaled = fmul float %index, %x
  %new = fadd float %old, %scaled
  store float %new, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %i, %last
  br i1 %more, label %loop, label %done

done:
  ret void
}
