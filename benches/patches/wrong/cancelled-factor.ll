; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i8 @plain(i8 %x, i8 %y, i8 %z) {
  %a = mul nuw i8 %x, %y
  %b = mul nuw i8 %x, %z
  %r = udiv i8 %a, %b
  ret i8 %r
}

define i8 @may_wrap(i8 %x, i8 %y, i8 %z) {
  %a = mul i8 %x, %y
  %b = mul i8 %x, %z
  %r = udiv i8 %a, %b
  ret i8 %r
}
