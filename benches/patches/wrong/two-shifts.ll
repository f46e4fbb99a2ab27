; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i8 @plain(i8 %x) {
  %a = shl i8 %x, 1
  %r = shl i8 %a, 2
  ret i8 %r
}

define i32 @too_far(i32 %x) {
  %a = shl i32 %x, 20
  %r = shl i32 %a, 20
  ret i32 %r
}
