; reassoc lets the two x be added first. That sum may overflow, and has only the flags that all the parts had.
define float @src(float %x) {
  %a = fadd ninf float %x, 0xC7EFFFFFE0000000
  %b = fadd ninf float %x, 1.0
  %r = fadd reassoc ninf nsz float %b, %a
  ret float %r
}

define float @tgt(float %x) {
  %twice = fadd ninf float %x, %x
  %r = fadd reassoc ninf nsz float %twice, 0xC7EFFFFFE0000000
  ret float %r
}
