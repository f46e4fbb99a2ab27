; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i8 @plain(i8 %x, i8 %y) {
  %a = add i8 %x, %y
  %r = sub i8 %a, %y
  ret i8 %r
}

define i32 @constant(i32 %x) {
  %a = add nsw i32 %x, 6
  %r = sub i32 %a, 6
  ret i32 %r
}
