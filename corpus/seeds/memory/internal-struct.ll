; An internal structure whose fields can be split.
@pair = internal global { i32, float } { i32 3, float 1.5 }

define float @f(i32 %x) {
  %count = load i32, ptr @pair
  %scale = load float, ptr getelementptr inbounds (i8, ptr @pair, i64 4)
  store i32 %x, ptr @pair
  %value = sitofp i32 %count to float
  %r = fmul float %value, %scale
  ret float %r
}
