; passes: attributor
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A load gets `!invariant.load`, though an earlier call may write there through another pointer
; witness: %p = m0 -> 0 vs poison
declare i8 @callee(ptr byval(i32))

define i8 @f(ptr %p) {
  %call = call i8 @callee(ptr %p)
  %gep = getelementptr i32, ptr %p, i64 0
  %load = load i8, ptr %gep, align 4
  ret i8 %load
}
