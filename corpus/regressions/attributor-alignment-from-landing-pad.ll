; passes: attributor
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A store gets the alignment of an access that only a landing pad makes
; witness: %p = m2, %q = m2+2, %r = m3 -> void vs undefined behaviour: misaligned access
declare ptr @strcpy(ptr, ptr)

define void @f(ptr %p, ptr %q, ptr %r) personality ptr @callee {
entry:
  store [16 x i16] zeroinitializer, ptr %q, align 2
  %invoke = invoke ptr @strcpy(ptr %p, ptr %r)
          to label %bb2 unwind label %bb1

bb1:
  %landingpad = landingpad { ptr, i8 }
          cleanup
  %call = call i8 @f2(ptr %q)
  ret void

bb2:
  ret void
}

declare i8 @callee(...)

define i8 @f2(ptr %p) {
  %load = load i8, ptr %p, align 4
  ret i8 %load
}
