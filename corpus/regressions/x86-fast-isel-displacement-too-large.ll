; codegen: -mtriple=x86_64-pc-linux-gnu -O1
; options: -fast-isel
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: FastISel leaves -1 as an unsigned number, which becomes a displacement that does not fit
define i32 @f(i1 %x) {
entry:
  br label %bb1

bb1:
  %phi = phi i32 [ 0, %entry ], [ %add, %bb1 ]
  %add = add i32 -1, 0
  br i1 %x, label %bb1, label %bb2

bb2:
  ret i32 %phi
}
