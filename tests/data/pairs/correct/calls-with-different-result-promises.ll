; Only the second call promises that its result is not poison.
declare i8 @callee(i8) memory(none)

define i8 @src(i8 %x, i1 %c) {
  %a = call i8 @callee(i8 %x)
  %b = call noundef i8 @callee(i8 %x)
  %r = select i1 %c, i8 %b, i8 %b
  ret i8 %r
}

define i8 @tgt(i8 %x, i1 %c) {
  %a = call i8 @callee(i8 %x)
  %b = call noundef i8 @callee(i8 %x)
  ret i8 %b
}
