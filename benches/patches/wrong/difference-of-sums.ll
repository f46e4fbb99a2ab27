; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i8 @plain(i8 %x, i8 %y, i8 %z) {
  %a = add i8 %x, %y
  %b = add i8 %x, %z
  %r = sub i8 %a, %b
  ret i8 %r
}

define i32 @constant(i32 %x, i32 %y) {
  %a = add i32 %x, %y
  %b = add i32 %x, 9
  %r = sub i32 %a, %b
  ret i32 %r
}
