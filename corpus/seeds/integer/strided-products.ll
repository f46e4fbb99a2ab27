; Products and sums that each follow cheaply from the one before.
define i32 @f(i32 %base, i32 %stride, i32 %c, ptr %p) {
  %first = mul i32 %base, %stride
  %next = add nsw i32 %base, 1
  %second = mul nsw i32 %next, %stride
  %near = add i32 %base, %c
  store i32 %near, ptr %p
  %part = add nsw i32 %base, %stride
  %far = add nsw i32 %part, %c
  %mixed = xor i32 %first, %second
  %result = xor i32 %mixed, %far
  ret i32 %result
}
