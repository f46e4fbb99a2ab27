; A loop whose load, store and call could all leave it, as far as the callee's attributes allow.
declare i32 @ext(ptr) nounwind willreturn memory(argmem: read)

define void @f(ptr noalias %sum, ptr %p, i8 %n) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %v = call i32 @ext(ptr %p)
  %old = load i32, ptr %sum
  %new = add i32 %old, %v
  store i32 %new, ptr %sum
  %next = add i8 %i, 1
  %last = and i8 %n, 7
  %more = icmp ult i8 %i, %last
  br i1 %more, label %loop, label %done

done:
  ret void
}
