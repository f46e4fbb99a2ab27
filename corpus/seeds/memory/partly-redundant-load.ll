; A load that is known on one path only.
define i32 @f(ptr %p, i1 %c, i32 %x) {
entry:
  br i1 %c, label %write, label %read

write:
  store i32 %x, ptr %p
  br label %read

read:
  %r = load i32, ptr %p
  ret i32 %r
}
