; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i8 @plain(i8 %x, i8 %y, i8 %z) {
  %a = mul i8 %x, %y
  %b = mul i8 %x, %z
  %r = add i8 %a, %b
  ret i8 %r
}

define i32 @constant(i32 %x, i32 %y) {
  %a = mul i32 %x, %y
  %b = mul i32 %x, 5
  %r = add i32 %a, %b
  ret i32 %r
}
