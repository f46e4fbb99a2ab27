; Two equal pure calls around one with effects.
declare i32 @pure(i32) nounwind willreturn memory(none)
declare void @effect(i32)

define i32 @f(i32 %x) {
  %a = call i32 @pure(i32 %x)
  call void @effect(i32 %a)
  %b = call i32 @pure(i32 %x)
  %r = add i32 %a, %b
  ret i32 %r
}
