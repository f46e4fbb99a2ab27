; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i8 @plain(i8 %x) {
  %a = shl nuw i8 %x, 3
  %r = lshr i8 %a, 3
  ret i8 %r
}

define i32 @may_lose_bits(i32 %x) {
  %a = shl i32 %x, 5
  %r = ashr i32 %a, 5
  ret i32 %r
}
