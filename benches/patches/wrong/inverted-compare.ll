; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i1 @plain(i8 %x, i8 %y) {
  %c = icmp ult i8 %x, %y
  %r = xor i1 %c, true
  ret i1 %r
}

define i1 @equal(i32 %x) {
  %c = icmp eq i32 %x, 5
  %r = xor i1 %c, true
  ret i1 %r
}
