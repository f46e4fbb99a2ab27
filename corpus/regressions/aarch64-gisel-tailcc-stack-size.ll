; codegen: -mtriple=aarch64-unknown-linux-gnu -O0
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: GlobalISel and a `tailcc` callee disagree on how many bytes of arguments it pops
; witness: %x = -1, %y = 0, %z = 127, %w = 16, %x4 = 72.296875, %x5 = 0, %x6 = 127, %x7 = 127, %x8 = 0 -> 78 vs -93
define i8 @f(i8 %x, i8 %y, i8 %z, i8 %w, float %x4, i8 %x5, i8 %x6, i8 %x7, i8 %x8) {
  %call = call tailcc i8 @callee(float %x4, i8 %x5, i8 %x6, i8 %w, i8 %y, i8 0, i8 %x7, i8 %z, i8 %y, i8 %x8, i8 %x)
  %add = add i8 %y, %call
  ret i8 %add
}

declare tailcc i8 @callee(float, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8)
