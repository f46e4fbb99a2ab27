; Address arithmetic in several steps.
define i8 @f(ptr %p, i32 %i) {
  %small = and i32 %i, 3
  %next = add nuw nsw i32 %small, 1
  %index = sext i32 %next to i64
  %row = getelementptr inbounds [2 x i8], ptr %p, i64 %index
  %cell = getelementptr inbounds nuw i8, ptr %row, i64 1
  %r = load i8, ptr %cell
  ret i8 %r
}
