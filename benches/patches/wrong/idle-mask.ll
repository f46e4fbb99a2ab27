; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i8 @plain(i8 %x) {
  %s = lshr i8 %x, 4
  %r = and i8 %s, 15
  ret i8 %r
}

define i32 @needed(i32 %x) {
  %s = lshr i32 %x, 8
  %r = and i32 %s, 255
  ret i32 %r
}
