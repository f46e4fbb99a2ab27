; RUN: opt -passes=peephole -S < %s | FileCheck %s

define i8 @plain(i8 %x, i8 %y, i8 %z) {
  %a = mul i8 %x, %z
  %b = mul i8 %y, %z
  %r = sub i8 %a, %b
  ret i8 %r
}

define i8 @no_common_factor(i8 %x, i8 %y, i8 %z, i8 %w) {
  %a = mul i8 %x, %z
  %b = mul i8 %y, %w
  %r = sub i8 %a, %b
  ret i8 %r
}
