; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i1 @equal(i8 %x, i8 %y, i8 %z) {
  %a = sub i8 %x, %z
  %b = sub i8 %y, %z
  %r = icmp eq i8 %a, %b
  ret i1 %r
}

define i1 @may_wrap(i8 %x, i8 %y, i8 %z) {
  %a = sub i8 %x, %z
  %b = sub i8 %y, %z
  %r = icmp ult i8 %a, %b
  ret i1 %r
}
