@digits = private constant [16 x i8] c"0123456789abcdef"
@spoilt = private constant [38 x i8] c"a callee-saved register has changed.\0A\00"

define internal void @put(i8 %character) {
  %place = alloca i8
  store i8 %character, ptr %place
  call iWORD @write(iWORD 1, ptr %place, iWORD 1)
  ret void
}

define internal void @put_digit(i8 %bits) {
  %index = and i8 %bits, 15
  %at = getelementptr i8, ptr @digits, i8 %index
  %digit = load i8, ptr %at
  call void @put(i8 %digit)
  ret void
}

; Prints lanes in hexadecimal. The bytes of each come in the order of their index, with the bits of `turn` inverted.
define internal void @print(ptr %bytes, i32 %size, i32 %lane_size, i32 %turn) {
entry:
  %last = sub i32 %lane_size, 1
  br label %next
next:
  %index = phi i32 [ 0, %entry ], [ %following, %byte ]
  %within = and i32 %index, %last
  %starts_lane = icmp eq i32 %within, 0
  br i1 %starts_lane, label %space, label %byte
space:
  call void @put(i8 32)
  br label %byte
byte:
  %turned = xor i32 %index, %turn
  %at = getelementptr i8, ptr %bytes, i32 %turned
  %value = load i8, ptr %at
  %high = lshr i8 %value, 4
  call void @put_digit(i8 %high)
  call void @put_digit(i8 %value)
  %following = add i32 %index, 1
  %is_done = icmp eq i32 %following, %size
  br i1 %is_done, label %done, label %next
done:
  call void @put(i8 10)
  ret void
}
