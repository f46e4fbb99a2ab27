; RUN: opt -passes=dse -S %s
define void @fill(ptr byval(i32) initializes((0, 4)) %copy) nounwind memory(argmem: write) {
  store i32 0, ptr %copy
  ret void
}

define i32 @f() {
  %slot = alloca i32
  store i32 77, ptr %slot
  call void @fill(ptr byval(i32) %slot)
  %back = load i32, ptr %slot
  ret i32 %back
}
