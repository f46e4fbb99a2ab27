; RUN: opt -passes=sroa -S %s
target datalayout = "E-p:64:64:64-i64:64:64-n32:64-S128"
target triple = "sparcv9-unknown-linux"
define i8 @f(i8 %x) {
  ret i8 %x
}
