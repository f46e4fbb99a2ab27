; RUN: opt -passes=instsimplify -mtriple=x86_64-- -mattr=-avx512pf,+avx2 -S %s
define i8 @f(i8 %x) {
  ret i8 %x
}
