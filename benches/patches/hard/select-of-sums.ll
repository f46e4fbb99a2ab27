; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i8 @plain(i1 %c, i8 %x, i8 %y, i8 %z) {
  %a = add i8 %x, %y
  %b = add i8 %x, %z
  %r = select i1 %c, i8 %a, i8 %b
  ret i8 %r
}

define i32 @constants(i1 %c, i32 %x) {
  %a = add i32 %x, 4
  %b = add i32 %x, 9
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}
