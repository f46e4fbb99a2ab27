; codegen: -mtriple=aarch64-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A value that is live across a `tailcc` call in a realigned frame comes back changed
; witness: %p = m0, %x = 9, %y = -128, %z = -49, %w = 33, %x4 = 0, %x5 = -16, %x6 = -16, %x7 = -17, %x8 = -8, %q = m0+1, %r = m1, %p3 = m2, %p4 = m0, %p5 = m3+8, %x9 = 33, %x10 = true, %x11 = -17, %x12 = 0, %p6 = m3+12 -> 33 vs 64
define void @f(ptr %p, i8 %x, i8 %y, i8 %z, i8 %w, i8 %x4, i8 %x5, i8 %x6, i8 %x7, i8 %x8, ptr %q, ptr %r, ptr %p3, ptr %p4, ptr %p5, i8 %x9, i1 %x10, i8 %x11, i8 %x12, ptr %p6) #0 {
entry:
  br i1 %x10, label %bb1, label %bb2

bb1:
  call tailcc void @callee(i8 zeroext %x6, i8 %x8, i8 0, i8 %x7, ptr %r, i8 %x5, i8 %x4, i8 %x11, i8 %z, ptr %q, i8 zeroext 0)
  br label %bb2

bb2:
  %add = add i8 %x9, %x12
  store i8 %x, ptr %p6, align 1
  store i8 %y, ptr %p, align 1
  store i8 %x11, ptr %p5, align 1
  store i8 %w, ptr %p4, align 1
  store i8 %add, ptr %p3, align 1
  ret void
}

declare tailcc void @callee(i8 zeroext, i8, i8, i8, ptr, i8, i8, i8, i8, ptr, i8 zeroext)

attributes #0 = { "stackrealign" }
