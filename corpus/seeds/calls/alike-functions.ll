; Two functions with one body, which may be merged or outlined.
define internal i8 @one(i8 %x, ptr %p) {
  %loaded = load i8, ptr %p
  %sum = add i8 %loaded, %x
  %scaled = mul i8 %sum, 3
  ret i8 %scaled
}

define internal i8 @other(i8 %x, ptr %p) {
  %loaded = load i8, ptr %p
  %sum = add i8 %loaded, %x
  %scaled = mul i8 %sum, 3
  ret i8 %scaled
}

define i8 @f(i8 %x, i8 %y, ptr %p) {
  %a = call i8 @one(i8 %x, ptr %p)
  %b = call i8 @other(i8 %y, ptr %p)
  %result = xor i8 %a, %b
  ret i8 %result
}
