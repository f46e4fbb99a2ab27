; RUN: opt -passes=vector-combine -mtriple=x86_64-- -mattr=avx2 -S %s
define i8 @f(i8 %x) {
  ret i8 %x
}
