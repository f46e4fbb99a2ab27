; RUN: env X=1 opt -S -passes=gvn %s
; RUN: %llc_dwarf -O0 < %s
; RUN: opt -S -passes=sccp<%s
define i8 @f(i8 %x) { %y = mul i8 %x, 2
 ret i8 %y }
