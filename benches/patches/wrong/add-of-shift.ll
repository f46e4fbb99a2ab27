; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i8 @plain(i8 %x) {
  %s = shl i8 %x, 2
  %r = add i8 %s, %x
  ret i8 %r
}

define i32 @commuted(i32 %x) {
  %s = shl i32 %x, 4
  %r = add i32 %x, %s
  ret i32 %r
}
