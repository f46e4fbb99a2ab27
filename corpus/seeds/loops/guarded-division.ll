; A division that only some rounds may do.
@a = global [64 x i32] zeroinitializer
@b = global [64 x i32] zeroinitializer

define void @f(i32 %x) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %from = getelementptr inbounds i32, ptr @a, i64 %i
  %v = load i32, ptr %from
  %zero = icmp eq i32 %v, 0
  br i1 %zero, label %latch, label %divide

divide:
  %quotient = udiv i32 %x, %v
  br label %latch

latch:
  %q = phi i32 [ %x, %loop ], [ %quotient, %divide ]
  %twice = shl i32 %q, 1
  %mixed = xor i32 %twice, %v
  %to = getelementptr inbounds i32, ptr @b, i64 %i
  store i32 %mixed, ptr %to
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 64
  br i1 %more, label %loop, label %done, !llvm.loop !0

done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.interleave.count", i32 2}
