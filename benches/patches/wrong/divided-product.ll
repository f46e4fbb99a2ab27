; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i8 @plain(i8 %x) {
  %m = mul nuw i8 %x, 6
  %r = udiv i8 %m, 6
  ret i8 %r
}

define i8 @may_wrap(i8 %x) {
  %m = mul i8 %x, 6
  %r = udiv i8 %m, 6
  ret i8 %r
}
