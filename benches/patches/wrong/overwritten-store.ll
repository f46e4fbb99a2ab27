; RUN: opt -passes=peephole -S < %s | FileCheck %s

define void @plain(ptr %p, i8 %x) {
  store i8 0, ptr %p
  store i8 %x, ptr %p
  ret void
}

define void @other_pointer(ptr %p, ptr %q) {
  store i8 0, ptr %p
  store i8 1, ptr %q
  ret void
}
