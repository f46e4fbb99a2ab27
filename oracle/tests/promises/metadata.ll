;; alias.scope instruction wrong
; The added list declares the load apart from the store whose value it reads.
define i32 @src(ptr %p) {
  store i32 1, ptr %p, !noalias !2
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  store i32 1, ptr %p, !noalias !2
  %v = load i32, ptr %p, !alias.scope !2
  ret i32 %v
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}

;; alias.scope instruction correct
; The second store is declared apart from the accesses around it, so the load folds.
define i32 @src(ptr %p, ptr %q) {
  store i32 2, ptr %p, !noalias !2
  store i32 1, ptr %q, !alias.scope !2
  %v = load i32, ptr %p, !noalias !2
  ret i32 %v
}
define i32 @tgt(ptr %p, ptr %q) {
  store i32 2, ptr %p, !noalias !2
  store i32 1, ptr %q, !alias.scope !2
  ret i32 2
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}

;; alias.scope call wrong
; The added list declares the call apart from the load that reads what it wrote.
define void @set(ptr %p) {
  store i32 1, ptr %p
  ret void
}
define i32 @src(ptr %p) {
  call void @set(ptr %p)
  %v = load i32, ptr %p, !noalias !2
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  call void @set(ptr %p), !alias.scope !2
  %v = load i32, ptr %p, !noalias !2
  ret i32 %v
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}

;; alias.scope call correct
; The call is declared apart from the accesses around it, so the load folds.
define void @set(ptr %p) {
  store i32 1, ptr %p
  ret void
}
define i32 @src(ptr %p, ptr %q) {
  store i32 2, ptr %p, !noalias !2
  call void @set(ptr %q), !alias.scope !2
  %v = load i32, ptr %p, !noalias !2
  ret i32 %v
}
define i32 @tgt(ptr %p, ptr %q) {
  store i32 2, ptr %p, !noalias !2
  call void @set(ptr %q), !alias.scope !2
  ret i32 2
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}

;; noalias instruction wrong
; The added list declares the load apart from the store whose value it reads.
define i32 @src(ptr %p) {
  store i32 1, ptr %p, !alias.scope !2
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  store i32 1, ptr %p, !alias.scope !2
  %v = load i32, ptr %p, !noalias !2
  ret i32 %v
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}

;; noalias instruction correct
; The second store is declared apart from the accesses around it, so the load folds.
define i32 @src(ptr %p, ptr %q) {
  store i32 2, ptr %p, !alias.scope !2
  store i32 1, ptr %q, !noalias !2
  %v = load i32, ptr %p, !alias.scope !2
  ret i32 %v
}
define i32 @tgt(ptr %p, ptr %q) {
  store i32 2, ptr %p, !alias.scope !2
  store i32 1, ptr %q, !noalias !2
  ret i32 2
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}

;; noalias call wrong
; The added list declares the call apart from the load that reads what it wrote.
define void @set(ptr %p) {
  store i32 1, ptr %p
  ret void
}
define i32 @src(ptr %p) {
  call void @set(ptr %p)
  %v = load i32, ptr %p, !alias.scope !2
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  call void @set(ptr %p), !noalias !2
  %v = load i32, ptr %p, !alias.scope !2
  ret i32 %v
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}

;; noalias call correct
; The call is declared apart from the accesses around it, so the load folds.
define void @set(ptr %p) {
  store i32 1, ptr %p
  ret void
}
define i32 @src(ptr %p, ptr %q) {
  store i32 2, ptr %p, !alias.scope !2
  call void @set(ptr %q), !noalias !2
  %v = load i32, ptr %p, !alias.scope !2
  ret i32 %v
}
define i32 @tgt(ptr %p, ptr %q) {
  store i32 2, ptr %p, !alias.scope !2
  call void @set(ptr %q), !noalias !2
  ret i32 2
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}

;; align instruction wrong
; An odd address is loaded, which @tgt turns into poison.
@g = global [8 x i8] zeroinitializer, align 8
define ptr @src() {
  %q = alloca ptr
  store ptr getelementptr (i8, ptr @g, i64 1), ptr %q
  %p = load ptr, ptr %q
  ret ptr %p
}
define ptr @tgt() {
  %q = alloca ptr
  store ptr getelementptr (i8, ptr @g, i64 1), ptr %q
  %p = load ptr, ptr %q, !align !0
  ret ptr %p
}
!0 = !{i64 8}

;; align instruction correct
; A misaligned pointer is loaded as poison, so the low three bits fold to zero.
define i64 @src(ptr %q) {
  %p = load ptr, ptr %q, !align !0
  %i = ptrtoint ptr %p to i64
  %r = and i64 %i, 7
  ret i64 %r
}
define i64 @tgt(ptr %q) {
  ret i64 0
}
!0 = !{i64 8}

;; callees instruction wrong
; The added list leaves out a function that is called.
define internal i32 @one() {
  ret i32 1
}
define internal i32 @two() {
  ret i32 2
}
define i32 @src(i1 %c) {
  %callee = select i1 %c, ptr @one, ptr @two
  %v = call i32 %callee()
  ret i32 %v
}
define i32 @tgt(i1 %c) {
  %callee = select i1 %c, ptr @one, ptr @two
  %v = call i32 %callee(), !callees !0
  ret i32 %v
}
!0 = !{ptr @one}

;; callees instruction correct
; The list has one function, so that is the callee.
define internal i32 @one() {
  ret i32 1
}
define internal i32 @two() {
  ret i32 2
}
define i32 @src(i1 %c) {
  %callee = select i1 %c, ptr @one, ptr @two
  %v = call i32 %callee(), !callees !0
  ret i32 %v
}
define i32 @tgt(i1 %c) {
  ret i32 1
}
!0 = !{ptr @one}

;; dereferenceable instruction wrong
; load: the loaded pointer has two bytes behind it, and @tgt promises four.
@small = global [2 x i8] zeroinitializer
define ptr @src() {
  %q = alloca ptr
  store ptr @small, ptr %q
  %p = load ptr, ptr %q
  ret ptr %p
}
define ptr @tgt() {
  %q = alloca ptr
  store ptr @small, ptr %q
  %p = load ptr, ptr %q, !dereferenceable !0
  ret ptr %p
}
!0 = !{i64 4}

;; dereferenceable instruction correct
; load: four bytes can be read behind the pointer, so the second load can be speculated.
define i32 @src(ptr %q, i1 %c) {
  %p = load ptr, ptr %q, !dereferenceable !0
  br i1 %c, label %read, label %skip
read:
  %v = load i32, ptr %p, align 1
  ret i32 %v
skip:
  ret i32 0
}
define i32 @tgt(ptr %q, i1 %c) {
  %p = load ptr, ptr %q, !dereferenceable !0
  %v = load i32, ptr %p, align 1
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}
!0 = !{i64 4}

;; dereferenceable instruction wrong
; inttoptr: most integers are not the address of four readable bytes, which is undefined only in @tgt.
define ptr @src(i64 %x) {
  %p = inttoptr i64 %x to ptr
  ret ptr %p
}
define ptr @tgt(i64 %x) {
  %p = inttoptr i64 %x to ptr, !dereferenceable !0
  ret ptr %p
}
!0 = !{i64 4}

;; dereferenceable instruction correct
; inttoptr: four bytes can be read behind the pointer, so the load can be speculated.
define i32 @src(ptr %q, i1 %c) {
  %x = ptrtoint ptr %q to i64
  %p = inttoptr i64 %x to ptr, !dereferenceable !0
  br i1 %c, label %read, label %skip
read:
  %v = load i32, ptr %p, align 1
  ret i32 %v
skip:
  ret i32 0
}
define i32 @tgt(ptr %q, i1 %c) {
  %x = ptrtoint ptr %q to i64
  %p = inttoptr i64 %x to ptr, !dereferenceable !0
  %v = load i32, ptr %p, align 1
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}
!0 = !{i64 4}

;; dereferenceable_or_null instruction wrong
; load: the loaded pointer has two bytes behind it, and @tgt promises four.
@small = global [2 x i8] zeroinitializer
define ptr @src() {
  %q = alloca ptr
  store ptr @small, ptr %q
  %p = load ptr, ptr %q
  ret ptr %p
}
define ptr @tgt() {
  %q = alloca ptr
  store ptr @small, ptr %q
  %p = load ptr, ptr %q, !dereferenceable_or_null !0
  ret ptr %p
}
!0 = !{i64 4}

;; dereferenceable_or_null instruction correct
; load: four bytes can be read behind the pointer unless it is null, so the second load can be speculated.
define i32 @src(ptr %q, i1 %c) {
  %p = load ptr, ptr %q, !dereferenceable_or_null !0
  %z = icmp eq ptr %p, null
  br i1 %z, label %none, label %some
none:
  ret i32 0
some:
  br i1 %c, label %read, label %skip
read:
  %v = load i32, ptr %p, align 1
  ret i32 %v
skip:
  ret i32 0
}
define i32 @tgt(ptr %q, i1 %c) {
  %p = load ptr, ptr %q, !dereferenceable_or_null !0
  %z = icmp eq ptr %p, null
  br i1 %z, label %none, label %some
none:
  ret i32 0
some:
  %v = load i32, ptr %p, align 1
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}
!0 = !{i64 4}

;; dereferenceable_or_null instruction wrong
; inttoptr: most integers are not the address of four readable bytes, which is undefined only in @tgt.
define ptr @src(i64 %x) {
  %p = inttoptr i64 %x to ptr
  ret ptr %p
}
define ptr @tgt(i64 %x) {
  %p = inttoptr i64 %x to ptr, !dereferenceable_or_null !0
  ret ptr %p
}
!0 = !{i64 4}

;; dereferenceable_or_null instruction correct
; inttoptr: four bytes can be read behind the pointer unless it is null, so the load can be speculated.
define i32 @src(ptr %q, i1 %c) {
  %x = ptrtoint ptr %q to i64
  %p = inttoptr i64 %x to ptr, !dereferenceable_or_null !0
  %z = icmp eq ptr %p, null
  br i1 %z, label %none, label %some
none:
  ret i32 0
some:
  br i1 %c, label %read, label %skip
read:
  %v = load i32, ptr %p, align 1
  ret i32 %v
skip:
  ret i32 0
}
define i32 @tgt(ptr %q, i1 %c) {
  %x = ptrtoint ptr %q to i64
  %p = inttoptr i64 %x to ptr, !dereferenceable_or_null !0
  %z = icmp eq ptr %p, null
  br i1 %z, label %none, label %some
none:
  ret i32 0
some:
  %v = load i32, ptr %p, align 1
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}
!0 = !{i64 4}

;; fpmath instruction unchecked
; The quotient of @src is rounded correctly, and that of @tgt may be off by 2.5 ULPs.
define float @src(float %x, float %y) {
  %r = fdiv float %x, %y
  ret float %r
}
define float @tgt(float %x, float %y) {
  %r = fdiv float %x, %y, !fpmath !0
  ret float %r
}
!0 = !{float 2.5}

;; fpmath instruction correct
; Multiplying by the rounded third stays within the error allowed for the division.
define float @src(float %x) {
  %r = fdiv float %x, 3.0, !fpmath !0
  ret float %r
}
define float @tgt(float %x) {
  %r = fmul float %x, 0x3FD5555560000000
  ret float %r
}
!0 = !{float 2.5}

;; fpmath call unchecked
; The root of @src is rounded correctly, and that of @tgt may be off by 2.5 ULPs.
declare float @llvm.sqrt.f32(float)
define float @src(float %x) {
  %r = call float @llvm.sqrt.f32(float %x)
  ret float %r
}
define float @tgt(float %x) {
  %r = call float @llvm.sqrt.f32(float %x), !fpmath !0
  ret float %r
}
!0 = !{float 2.5}

;; fpmath call correct
; The float just above three is one ULP from the exact root, which is allowed.
declare float @llvm.sqrt.f32(float)
define float @src() {
  %r = call float @llvm.sqrt.f32(float 9.0), !fpmath !0
  ret float %r
}
define float @tgt() {
  ret float 0x4008000020000000
}
!0 = !{float 2.5}

;; invariant.load instruction wrong
; The place holds a one and then a two, while @tgt claims that it never changes.
define i32 @src(ptr %p) {
  store i32 1, ptr %p
  %v = load i32, ptr %p
  store i32 2, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  store i32 1, ptr %p
  %v = load i32, ptr %p, !invariant.load !0
  store i32 2, ptr %p
  ret i32 %v
}
!0 = !{}

;; invariant.load instruction correct
; The callee may not change the place, so the first load serves for the second.
declare void @use(ptr)
define i32 @src(ptr %p) {
  %a = load i32, ptr %p, !invariant.load !0
  call void @use(ptr %p)
  %b = load i32, ptr %p
  ret i32 %b
}
define i32 @tgt(ptr %p) {
  %a = load i32, ptr %p, !invariant.load !0
  call void @use(ptr %p)
  ret i32 %a
}
!0 = !{}

;; llvm.loop instruction wrong
; Spinning without effects is defined in @src and breaks the mustprogress mark in @tgt.
define void @src(i1 %c) {
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}
define void @tgt(i1 %c) {
  br label %loop
loop:
  br i1 %c, label %loop, label %done, !llvm.loop !0
done:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}

;; llvm.loop instruction correct
; The loop is marked mustprogress and has no effects, so it can go.
define void @src(i1 %c) {
  br label %loop
loop:
  br i1 %c, label %loop, label %done, !llvm.loop !0
done:
  ret void
}
define void @tgt(i1 %c) {
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}



;; nonnull instruction wrong
; A null pointer is loaded, which @tgt turns into poison.
define ptr @src() {
  %q = alloca ptr
  store ptr null, ptr %q
  %p = load ptr, ptr %q
  ret ptr %p
}
define ptr @tgt() {
  %q = alloca ptr
  store ptr null, ptr %q
  %p = load ptr, ptr %q, !nonnull !0
  ret ptr %p
}
!0 = !{}

;; nonnull instruction correct
; A null pointer is loaded as poison, so the test for one folds to false.
define i1 @src(ptr %q) {
  %p = load ptr, ptr %q, !nonnull !0
  %r = icmp eq ptr %p, null
  ret i1 %r
}
define i1 @tgt(ptr %q) {
  ret i1 false
}
!0 = !{}

;; noundef instruction wrong
; Poison is loaded and ignored, which is undefined only in @tgt.
define void @src() {
  %p = alloca i8
  store i8 poison, ptr %p
  %x = load i8, ptr %p
  ret void
}
define void @tgt() {
  %p = alloca i8
  store i8 poison, ptr %p
  %x = load i8, ptr %p, !noundef !0
  ret void
}
!0 = !{}

;; noundef instruction correct
; The loaded value is well defined, so the freeze can go.
define i8 @src(ptr %p) {
  %x = load i8, ptr %p, !noundef !0
  %f = freeze i8 %x
  ret i8 %f
}
define i8 @tgt(ptr %p) {
  %x = load i8, ptr %p
  ret i8 %x
}
!0 = !{}

;; range instruction wrong
; A five falls between the two intervals, so @tgt loads poison.
define i8 @src() {
  %p = alloca i8
  store i8 5, ptr %p
  %x = load i8, ptr %p
  ret i8 %x
}
define i8 @tgt() {
  %p = alloca i8
  store i8 5, ptr %p
  %x = load i8, ptr %p, !range !0
  ret i8 %x
}
!0 = !{i8 0, i8 4, i8 8, i8 12}

;; range instruction correct
; No value in either interval has the bit worth four.
define i8 @src(ptr %p) {
  %x = load i8, ptr %p, !range !0
  %r = and i8 %x, 4
  ret i8 %r
}
define i8 @tgt(ptr %p) {
  ret i8 0
}
!0 = !{i8 0, i8 4, i8 8, i8 12}

;; range call wrong
; The callee may return a value outside both intervals, which only @tgt turns into poison.
declare i8 @get()
define i8 @src() {
  %x = call i8 @get()
  ret i8 %x
}
define i8 @tgt() {
  %x = call i8 @get(), !range !0
  ret i8 %x
}
!0 = !{i8 0, i8 4, i8 8, i8 12}

;; range call correct
; No result in either interval has the bit worth four.
declare i8 @get()
define i8 @src() {
  %x = call i8 @get(), !range !0
  %r = and i8 %x, 4
  ret i8 %r
}
define i8 @tgt() {
  %x = call i8 @get()
  ret i8 0
}
!0 = !{i8 0, i8 4, i8 8, i8 12}

;; tbaa instruction wrong
; The added tag gives the store a type unrelated to that of the load which reads it.
define i32 @src(ptr %p) {
  store i32 1, ptr %p
  %v = load i32, ptr %p, !tbaa !3
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  store i32 1, ptr %p, !tbaa !4
  %v = load i32, ptr %p, !tbaa !3
  ret i32 %v
}
!0 = !{!"root"}
!1 = !{!"apple", !0, i64 0}
!2 = !{!"pear", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}

;; tbaa instruction correct
; Accesses of unrelated types do not overlap, so the load folds.
define i32 @src(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  store i32 2, ptr %q, !tbaa !4
  %v = load i32, ptr %p, !tbaa !3
  ret i32 %v
}
define i32 @tgt(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  store i32 2, ptr %q, !tbaa !4
  ret i32 1
}
!0 = !{!"root"}
!1 = !{!"apple", !0, i64 0}
!2 = !{!"pear", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}

;; tbaa call wrong
; The added tag gives the memset a type unrelated to that of the load which reads it.
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define i32 @src(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  %v = load i32, ptr %p, !tbaa !3
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false), !tbaa !4
  %v = load i32, ptr %p, !tbaa !3
  ret i32 %v
}
!0 = !{!"root"}
!1 = !{!"apple", !0, i64 0}
!2 = !{!"pear", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}

;; tbaa call correct
; The memset writes an unrelated type, so the load folds.
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define i32 @src(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  call void @llvm.memset.p0.i64(ptr %q, i8 0, i64 4, i1 false), !tbaa !4
  %v = load i32, ptr %p, !tbaa !3
  ret i32 %v
}
define i32 @tgt(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  call void @llvm.memset.p0.i64(ptr %q, i8 0, i64 4, i1 false), !tbaa !4
  ret i32 1
}
!0 = !{!"root"}
!1 = !{!"apple", !0, i64 0}
!2 = !{!"pear", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}

;; tbaa.struct instruction no-wrong: it describes only a call to memcpy, so its pairs stand under the place call

;; tbaa.struct instruction no-correct: it describes only a call to memcpy, so its pairs stand under the place call

;; tbaa.struct call unchecked
; The middle byte is read after the copy, but @tgt calls it padding that need not be copied.
@from = constant [3 x i8] [i8 1, i8 2, i8 3]
@to = global [3 x i8] zeroinitializer
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define i8 @src() {
  call void @llvm.memcpy.p0.p0.i64(ptr @to, ptr @from, i64 3, i1 false)
  %p = getelementptr i8, ptr @to, i64 1
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt() {
  call void @llvm.memcpy.p0.p0.i64(ptr @to, ptr @from, i64 3, i1 false), !tbaa.struct !3
  %p = getelementptr i8, ptr @to, i64 1
  %v = load i8, ptr %p
  ret i8 %v
}
!0 = !{!"root"}
!1 = !{!"apple", !0, i64 0}
!2 = !{!1, !1, i64 0}
!3 = !{i64 0, i64 1, !2, i64 2, i64 1, !2}

;; tbaa.struct call correct
; The middle byte is padding, so writing the two fields is enough.
@from = constant [3 x i8] [i8 1, i8 2, i8 3]
@to = global [3 x i8] zeroinitializer
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define void @src() {
  call void @llvm.memcpy.p0.p0.i64(ptr @to, ptr @from, i64 3, i1 false), !tbaa.struct !3
  ret void
}
define void @tgt() {
  store i8 1, ptr @to
  %p = getelementptr i8, ptr @to, i64 2
  store i8 3, ptr %p
  ret void
}
!0 = !{!"root"}
!1 = !{!"apple", !0, i64 0}
!2 = !{!1, !1, i64 0}
!3 = !{i64 0, i64 1, !2, i64 2, i64 1, !2}
;; tbaa.struct call wrong
; The copy claims to write an apple where a pear is then read.
define i8 @src(ptr %to, ptr noalias %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 1, i1 false)
  %v = load i8, ptr %to, !tbaa !5
  ret i8 %v
}
define i8 @tgt(ptr %to, ptr noalias %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 1, i1 false), !tbaa.struct !3
  %v = load i8, ptr %to, !tbaa !5
  ret i8 %v
}
!0 = !{!"root"}
!1 = !{!"apple", !0, i64 0}
!2 = !{!1, !1, i64 0}
!3 = !{i64 0, i64 1, !2}
!4 = !{!"pear", !0, i64 0}
!5 = !{!4, !4, i64 0}
;; nofpclass instruction wrong
; Memory may hold a NaN, which is poison only in @tgt.
define float @src(ptr %p) {
  %v = load float, ptr %p
  ret float %v
}
define float @tgt(ptr %p) {
  %v = load float, ptr %p, !nofpclass !0
  ret float %v
}
!0 = !{i32 3}
;; nofpclass instruction correct
; What is loaded is no NaN, and so equals itself.
define i1 @src(ptr %p) {
  %v = load float, ptr %p, !nofpclass !0
  %r = fcmp oeq float %v, %v
  ret i1 %r
}
define i1 @tgt(ptr %p) {
  ret i1 true
}
!0 = !{i32 3}
