; A tail call may not touch the caller's allocas, even by way of a global. Input: %x = 1; the source returns 1 and the target is UB.
@slot = internal global ptr null, align 8
define internal i32 @peek() {
  %p = load ptr, ptr @slot, align 8
  %v = load i32, ptr %p, align 4
  store ptr null, ptr @slot, align 8
  ret i32 %v
}
define i32 @src(i32 %x) {
  %a = alloca i32, align 4
  store i32 %x, ptr %a, align 4
  store ptr %a, ptr @slot, align 8
  %r = call i32 @peek()
  ret i32 %r
}
define i32 @tgt(i32 %x) {
  %a = alloca i32, align 4
  store i32 %x, ptr %a, align 4
  store ptr %a, ptr @slot, align 8
  %r = tail call i32 @peek()
  ret i32 %r
}
