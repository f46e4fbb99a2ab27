; A loop of unknown length that asks to be unrolled.
define i32 @f(ptr %p, i64 %n, i32 %x) {
entry:
  %last = and i64 %n, 15
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %x, %entry ], [ %next.sum, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %v = load i32, ptr %at
  %scaled = mul i32 %sum, 3
  %next.sum = add i32 %scaled, %v
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %i, %last
  br i1 %more, label %loop, label %done, !llvm.loop !0

done:
  ret i32 %next.sum
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 4}
