; Values from before a profiled loop that only its cold block needs.
define i32 @f(ptr noalias %p, ptr %q, i32 %x, i8 %rare) !prof !0 {
entry:
  %loaded = load i32, ptr %p
  %scaled = mul i32 %loaded, %x
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %is.rare = icmp eq i8 %i, %rare
  br i1 %is.rare, label %cold, label %latch, !prof !1

cold:
  store i32 %scaled, ptr %q
  br label %latch

latch:
  %next = add nuw i8 %i, 1
  %more = icmp ult i8 %next, 4
  br i1 %more, label %loop, label %done, !prof !2

done:
  ret i32 %x
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 1, i32 2000}
!2 = !{!"branch_weights", i32 3, i32 1}
