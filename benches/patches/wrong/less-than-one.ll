; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i1 @plain(i8 %x) {
  %r = icmp slt i8 %x, 1
  ret i1 %r
}

define <2 x i1> @vector(<2 x i32> %x) {
  %r = icmp slt <2 x i32> %x, splat (i32 1)
  ret <2 x i1> %r
}
