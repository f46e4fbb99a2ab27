; RUN: opt -passes=debugify,instsimplify -S %s
define i8 @f(i8 %x) {
  %y = add i8 %x, 0
  ret i8 %y
}
