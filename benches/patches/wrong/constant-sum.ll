; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i8 @plain(i8 %x) {
  %a = add i8 %x, 3
  %r = add i8 %a, 4
  ret i8 %r
}

define i32 @negative(i32 %x) {
  %a = add i32 %x, 10
  %r = add i32 %a, -4
  ret i32 %r
}
