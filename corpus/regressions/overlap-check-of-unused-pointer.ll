; passes: loop-vectorize
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: The run-time check for overlap branches on a poison pointer that the loop never uses
; witness: to=poison, no element is wanted -> returns vs undefined behaviour
target triple = "x86_64-unknown-linux-gnu"

define void @f(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %source = getelementptr inbounds i32, ptr %from, i64 %i
  %value = load i32, ptr %source
  %wanted = icmp eq i32 %value, 1234567
  br i1 %wanted, label %copy, label %latch

copy:
  %place = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %value, ptr %place
  br label %latch

latch:
  %next = add nuw nsw i64 %i, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop, !llvm.loop !0

done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 2}
