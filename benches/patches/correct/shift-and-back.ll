; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i8 @plain(i8 %x) {
  %a = lshr exact i8 %x, 2
  %r = shl i8 %a, 2
  ret i8 %r
}

define i8 @inexact(i8 %x, i8 %n) {
  %a = ashr i8 %x, %n
  %r = shl i8 %a, %n
  ret i8 %r
}
