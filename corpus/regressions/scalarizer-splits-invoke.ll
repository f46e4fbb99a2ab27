; passes: scalarizer
; kind: invalid-ir
; severity: crash
; live: 22.1.8 23.1.3
; what: The lanes of an `invoke`'s result are extracted after it, in its own block
target triple = "x86_64-pc-linux-gnu"

define <2 x i16> @f(i16 %x, <2 x i8> %y) personality ptr @callee2 {
entry:
  %invoke = invoke <2 x i8> @callee(<2 x i8> %y, i16 %x, <2 x i8> %y)
          to label %bb2 unwind label %bb1

bb1:
  %landingpad = landingpad { ptr, i32 }
          cleanup
  resume { ptr, i32 } %landingpad

bb2:
  %sext = sext <2 x i8> %invoke to <2 x i16>
  ret <2 x i16> %sext
}

declare <2 x i8> @callee(<2 x i8>, i16, <2 x i8>)

declare i32 @callee2(...)
