; Adjacent fields compared one by one, as for a defaulted equality.
define i1 @f(ptr dereferenceable(8) %p, ptr dereferenceable(8) %q) nofree nosync {
entry:
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %first = icmp eq i32 %a, %b
  br i1 %first, label %next, label %done

next:
  %p.4 = getelementptr inbounds i8, ptr %p, i64 4
  %q.4 = getelementptr inbounds i8, ptr %q, i64 4
  %c = load i32, ptr %p.4
  %d = load i32, ptr %q.4
  %second = icmp eq i32 %c, %d
  br label %done

done:
  %equal = phi i1 [ false, %entry ], [ %second, %next ]
  ret i1 %equal
}
