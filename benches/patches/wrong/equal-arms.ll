; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i8 @plain(i1 %c) {
  %r = select i1 %c, i8 7, i8 7
  ret i8 %r
}

define <4 x i8> @vector(i1 %c) {
  %r = select i1 %c, <4 x i8> splat (i8 3), <4 x i8> splat (i8 3)
  ret <4 x i8> %r
}
