; A nested aggregate, taken apart and put together.
define { i32, [2 x i8] } @f({ i32, [2 x i8] } %s, i8 %x) {
  %count = extractvalue { i32, [2 x i8] } %s, 0
  %first = extractvalue { i32, [2 x i8] } %s, 1, 0
  %sum = add i8 %first, %x
  %a = insertvalue { i32, [2 x i8] } zeroinitializer, i32 %count, 0
  %r = insertvalue { i32, [2 x i8] } %a, i8 %sum, 1, 1
  ret { i32, [2 x i8] } %r
}
