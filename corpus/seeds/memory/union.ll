; A slot written as one type and read as others.
define float @f(i64 %x, i8 %y) {
  %slot = alloca i64, align 8
  store i64 %x, ptr %slot, align 8
  %byte = getelementptr inbounds i8, ptr %slot, i64 5
  store i8 %y, ptr %byte
  %upper = getelementptr inbounds i8, ptr %slot, i64 4
  %r = load float, ptr %upper
  ret float %r
}
