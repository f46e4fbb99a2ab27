; passes: attributor
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A function that invokes an endless one is marked `willreturn`
; witness: %x = 0 -> does not return vs undefined behaviour: a willreturn call does not return
define i8 @f(i8 %x, i8 %y) {
entry:
  br label %bb1

bb1:
  br label %bb1
}

define void @f2(i8 %x) personality ptr @callee {
entry:
  %invoke = invoke i8 @f(i8 %x, i8 0)
          to label %bb2 unwind label %bb1

bb1:
  %landingpad = landingpad { ptr, i8 }
          cleanup
  resume { ptr, i8 } %landingpad

bb2:
  ret void
}

declare i8 @callee(...)
