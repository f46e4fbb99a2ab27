; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i8 @plain(i8 %x, i8 %y) {
  %a = xor i8 %x, -1
  %b = xor i8 %y, -1
  %r = and i8 %a, %b
  ret i8 %r
}

define i1 @bits(i1 %x, i1 %y) {
  %a = xor i1 %x, true
  %b = xor i1 %y, true
  %r = and i1 %a, %b
  ret i1 %r
}
