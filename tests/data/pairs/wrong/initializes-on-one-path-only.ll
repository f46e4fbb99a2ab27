; initializes makes unwritten bytes undef on return. With %n = 0 and 7 in the upper word, the 7 is lost.
define void @src(ptr %p, i32 noundef %n) {
entry:
  store i32 %n, ptr %p
  %z = icmp eq i32 %n, 0
  br i1 %z, label %done, label %more
more:
  %h = getelementptr i8, ptr %p, i64 4
  store i32 1, ptr %h
  br label %done
done:
  ret void
}
define void @tgt(ptr initializes((0, 8)) %p, i32 noundef %n) {
entry:
  store i32 %n, ptr %p
  %z = icmp eq i32 %n, 0
  br i1 %z, label %done, label %more
more:
  %h = getelementptr i8, ptr %p, i64 4
  store i32 1, ptr %h
  br label %done
done:
  ret void
}
