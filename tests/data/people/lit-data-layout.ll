; RUN: opt -passes=gvn -data-layout=E -S %s
define i8 @f(ptr %p) {
  store i16 258, ptr %p
  %b = load i8, ptr %p
  ret i8 %b
}
