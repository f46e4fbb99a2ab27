; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i8 @plain(i8 %x, i8 %y) {
  %a = lshr i8 %x, 3
  %b = lshr i8 %y, 3
  %r = and i8 %a, %b
  ret i8 %r
}

define i8 @unlike_shifts(i8 %x, i8 %y, i8 %c) {
  %a = lshr i8 %x, %c
  %b = ashr i8 %y, %c
  %r = xor i8 %a, %b
  ret i8 %r
}
