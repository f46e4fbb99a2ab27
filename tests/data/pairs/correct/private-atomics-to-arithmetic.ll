; No other thread can reach the alloca, so relaxed atomics on it are ordinary arithmetic.
define i8 @src(i8 noundef %x, i8 noundef %mask, i8 noundef %want) {
  %a = alloca i8, align 1
  store i8 %x, ptr %a, align 1
  %old = atomicrmw nand ptr %a, i8 %mask monotonic, align 1
  %pair = cmpxchg ptr %a, i8 %want, i8 %old monotonic monotonic, align 1
  %r = load atomic i8, ptr %a monotonic, align 1
  ret i8 %r
}
define i8 @tgt(i8 noundef %x, i8 noundef %mask, i8 noundef %want) {
  %both = and i8 %x, %mask
  %n = xor i8 %both, -1
  %hit = icmp eq i8 %n, %want
  %r = select i1 %hit, i8 %x, i8 %n
  ret i8 %r
}
