; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i8 @plain(ptr %p, i8 %x) {
  store i8 %x, ptr %p
  %r = load i8, ptr %p
  ret i8 %r
}

define i32 @past_a_slot(ptr %p, i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %p
  store i32 0, ptr %slot
  %r = load i32, ptr %p
  ret i32 %r
}
