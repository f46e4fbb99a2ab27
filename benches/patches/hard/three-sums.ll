; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i8 @plain(i8 %x, i8 %y) {
  %a = add i8 %x, 3
  %b = add i8 %y, 5
  %r = add i8 %a, %b
  ret i8 %r
}

define i32 @negative(i32 %x, i32 %y) {
  %a = add i32 %x, -7
  %b = add i32 %y, 2
  %r = add i32 %a, %b
  ret i32 %r
}
