; A carried store and an independent one, which ask for a loop each.
@a = global [40 x i32] zeroinitializer
@b = global [40 x i32] zeroinitializer

define void @f(ptr %p, i32 %x) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds i32, ptr @a, i64 %i
  %ahead = getelementptr inbounds i32, ptr @a, i64 %next
  %old = load i32, ptr %here
  %new = mul i32 %old, %x
  store i32 %new, ptr %ahead
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %to = getelementptr inbounds i32, ptr @b, i64 %i
  %v = load i32, ptr %from
  %sum = add i32 %v, %x
  store i32 %sum, ptr %to
  %more = icmp ult i64 %next, 24
  br i1 %more, label %loop, label %done, !llvm.loop !0

done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 true}
