; passes: separate-const-offset-from-gep
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; thread: https://github.com/llvm/llvm-project/pull/221381
; what: A constant moves out of an index through a `trunc` that wraps
; witness: %x = 127, %p = null -> 0xffffffffffffff80 vs 0x80
target triple = "x86_64-pc-linux-gnu"

define ptr @f(i8 %x, ptr %p) {
  %sext = sext i8 %x to i16
  %add = add nsw i16 %sext, 1
  %trunc = trunc i16 %add to i8
  %gep = getelementptr i8, ptr %p, i8 %trunc
  ret ptr %gep
}
