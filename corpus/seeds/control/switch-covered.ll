; A switch whose cases cover its masked condition.
define i32 @f(i32 %op, i32 %x) {
entry:
  %kind = and i32 %op, 6
  switch i32 %kind, label %never [
    i32 0, label %add
    i32 2, label %shift
    i32 4, label %done
    i32 6, label %done
  ]

add:
  %a = add i32 %x, %kind
  br label %done

shift:
  %b = shl i32 %x, %kind
  br label %done

never:
  unreachable

done:
  %r = phi i32 [ %a, %add ], [ %b, %shift ], [ %x, %entry ], [ %x, %entry ]
  ret i32 %r
}
