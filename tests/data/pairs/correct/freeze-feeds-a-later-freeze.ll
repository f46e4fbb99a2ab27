; Whether a later round has poison to freeze depends on what an earlier one chose.
define void @src(ptr %p, i16 %x) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add, %bb2 ]
  %cmp = icmp ugt i8 %phi, 16
  br i1 %cmp, label %bb3, label %bb2

bb2:
  %and = and i8 %phi, 3
  %gep = getelementptr i32, ptr %p, i8 %and
  %load = load i16, ptr %gep, align 1
  %sub = sub nuw i16 %x, %load
  %freeze = freeze i16 %sub
  %gep2 = getelementptr i32, ptr %p, i8 %phi
  store i16 %freeze, ptr %gep2, align 1
  %add = add i8 %phi, 1
  br label %bb1

bb3:
  ret void
}

define void @tgt(ptr %p, i16 %x) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add, %bb2 ]
  %cmp = icmp ugt i8 %phi, 16
  br i1 %cmp, label %bb3, label %bb2

bb2:
  %and = and i8 %phi, 3
  %gep = getelementptr i32, ptr %p, i8 %and
  %load = load i16, ptr %gep, align 1
  %sub = sub nuw i16 %x, %load
  %freeze = freeze i16 %sub
  %gep2 = getelementptr i32, ptr %p, i8 %phi
  store i16 %freeze, ptr %gep2, align 1
  %add = add i8 %phi, 1
  br label %bb1

bb3:
  ret void
}
