; Attributes of a result and an argument that decide a comparison.
define internal range(i8 0, 16) i8 @nibble(i8 noundef %x) noinline {
  %r = lshr i8 %x, 4
  ret i8 %r
}

define i1 @f(i8 noundef %x, ptr nonnull %p) {
  %n = call i8 @nibble(i8 %x)
  %small = icmp ult i8 %n, 20
  %valid = icmp ne ptr %p, null
  %r = and i1 %small, %valid
  ret i1 %r
}
