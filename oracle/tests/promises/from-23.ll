;; dereferenceable parameter wrong
; The promise holds on entry only, and the callee may free the object before the load.
declare void @use(ptr)
define i8 @src(ptr dereferenceable(1) %p, i1 %c) {
  call void @use(ptr %p)
  br i1 %c, label %read, label %skip
read:
  %v = load i8, ptr %p
  ret i8 %v
skip:
  ret i8 0
}
define i8 @tgt(ptr dereferenceable(1) %p, i1 %c) {
  call void @use(ptr %p)
  %v = load i8, ptr %p
  %r = select i1 %c, i8 %v, i8 0
  ret i8 %r
}
;; dereferenceable parameter correct
; Nothing can free the object between the entry and the load.
define i8 @src(ptr dereferenceable(1) %p, i1 %c) {
  br i1 %c, label %read, label %skip
read:
  %v = load i8, ptr %p
  ret i8 %v
skip:
  ret i8 0
}
define i8 @tgt(ptr dereferenceable(1) %p, i1 %c) {
  %v = load i8, ptr %p
  %r = select i1 %c, i8 %v, i8 0
  ret i8 %r
}
;; volatile instruction wrong
; The run may end at the load, before the division.
define i8 @src(ptr %p, i8 %x) {
  %v = load volatile i8, ptr %p
  %r = udiv i8 1, %x
  ret i8 %r
}
define i8 @tgt(ptr %p, i8 %x) {
  %r = udiv i8 1, %x
  %v = load volatile i8, ptr %p
  ret i8 %r
}
;; nosync function correct
; A volatile access does not synchronise.
define i8 @src(ptr %p) {
  %v = load volatile i8, ptr %p
  ret i8 %v
}
define i8 @tgt(ptr %p) nosync {
  %v = load volatile i8, ptr %p
  ret i8 %v
}
;; nsz instruction wrong
; The flag frees only the sign of an operand that is zero, and here none is.
define float @src() {
  %r = fsub nsz float 1.0, 1.0
  ret float %r
}
define float @tgt() {
  ret float -0.0
}
