; qemu 7.2's `xscvsxdsp` rounds to a double first. That makes a tie of 2^60 + 2^36 + 1, which then goes down.
define <4 x i32> @f(i64 %number) {
  %rounded = sitofp i64 %number to float
  %bits = bitcast float %rounded to i32
  %r = insertelement <4 x i32> zeroinitializer, i32 %bits, i32 0
  ret <4 x i32> %r
}
