; Read-modify-write operations around a fence.
define i32 @f(ptr %p, i32 %x) {
  %a = atomicrmw add ptr %p, i32 %x monotonic
  fence acquire
  %b = atomicrmw or ptr %p, i32 0 acquire
  %c = load atomic i32, ptr %p unordered, align 4
  %r = xor i32 %a, %b
  store atomic i32 %c, ptr %p release, align 4
  ret i32 %r
}
