; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i8 @plain(i8 %x, i8 %y) {
  %a = shl i8 %x, 1
  %b = shl i8 %y, 2
  %r = mul i8 %a, %b
  ret i8 %r
}

define i16 @too_far(i16 %x, i16 %y) {
  %a = shl i16 %x, 9
  %b = shl i16 %y, 9
  %r = mul i16 %a, %b
  ret i16 %r
}
