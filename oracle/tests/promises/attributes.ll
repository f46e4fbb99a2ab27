;; align parameter wrong
; A misaligned pointer comes back unchanged from @src but enters @tgt as poison.
define ptr @src(ptr %p) {
  ret ptr %p
}
define ptr @tgt(ptr align 8 %p) {
  ret ptr %p
}

;; align parameter correct
; A misaligned pointer enters as poison, so the low three bits fold to zero.
define i64 @src(ptr align 8 %p) {
  %i = ptrtoint ptr %p to i64
  %r = and i64 %i, 7
  ret i64 %r
}
define i64 @tgt(ptr %p) {
  ret i64 0
}

;; align result wrong
; @tgt returns poison where @src returns a misaligned pointer.
define ptr @src(ptr %p) {
  ret ptr %p
}
define align 8 ptr @tgt(ptr %p) {
  ret ptr %p
}

;; align result correct
; The odd arm would be returned as poison, so the other arm can stand for both.
@g = global [8 x i8] zeroinitializer, align 8
define align 8 ptr @src(i1 %c) {
  %s = select i1 %c, ptr @g, ptr getelementptr (i8, ptr @g, i64 1)
  ret ptr %s
}
define ptr @tgt(i1 %c) {
  ret ptr @g
}

;; align call-argument wrong
; The callee gets poison from @tgt where it got a misaligned pointer from @src.
declare void @use(ptr)
define void @src(ptr %p) {
  call void @use(ptr %p)
  ret void
}
define void @tgt(ptr %p) {
  call void @use(ptr align 8 %p)
  ret void
}

;; align call-argument correct
; The odd arm would be passed as poison, so the other arm can stand for both.
@g = global [8 x i8] zeroinitializer, align 8
declare void @use(ptr)
define void @src(i1 %c) {
  %s = select i1 %c, ptr @g, ptr getelementptr (i8, ptr @g, i64 1)
  call void @use(ptr align 8 %s)
  ret void
}
define void @tgt(i1 %c) {
  call void @use(ptr @g)
  ret void
}

;; align call-result wrong
; The callee may return a misaligned pointer, which only @tgt turns into poison.
declare ptr @get()
define ptr @src() {
  %p = call ptr @get()
  ret ptr %p
}
define ptr @tgt() {
  %p = call align 8 ptr @get()
  ret ptr %p
}

;; align call-result correct
; A misaligned pointer from the callee becomes poison, so the low three bits fold to zero.
declare ptr @get()
define i64 @src() {
  %p = call align 8 ptr @get()
  %i = ptrtoint ptr %p to i64
  %r = and i64 %i, 7
  ret i64 %r
}
define i64 @tgt() {
  %p = call ptr @get()
  ret i64 0
}

;; allocalign parameter unchecked
; An odd address is returned whatever alignment is asked for, which breaks the promise of @tgt.
@g = global [8 x i8] zeroinitializer, align 8
define ptr @src(i64 %a) {
  %p = getelementptr i8, ptr @g, i64 1
  ret ptr %p
}
define ptr @tgt(i64 allocalign %a) {
  %p = getelementptr i8, ptr @g, i64 1
  ret ptr %p
}

;; allocalign parameter correct
; Three is no alignment, so the only result allowed for it is null.
declare ptr @get()
define ptr @src(i64 allocalign noundef %a) {
  %p = call ptr @get()
  ret ptr %p
}
define ptr @tgt(i64 noundef %a) {
  %p = call ptr @get()
  %bad = icmp eq i64 %a, 3
  %r = select i1 %bad, ptr null, ptr %p
  ret ptr %r
}

;; allocalign call-argument wrong
; The helper returns an odd address, while @tgt claims a multiple of eight.
@g = global [8 x i8] zeroinitializer, align 8
define ptr @odd(i64 %a) {
  ret ptr getelementptr (i8, ptr @g, i64 1)
}
define ptr @src() {
  %p = call ptr @odd(i64 8)
  ret ptr %p
}
define ptr @tgt() {
  %p = call ptr @odd(i64 allocalign 8)
  ret ptr %p
}

;; allocalign call-argument correct
; The result is null or a multiple of eight, and its low three bits are zero either way.
declare ptr @get(i64)
define i64 @src() {
  %p = call ptr @get(i64 allocalign 8)
  %i = ptrtoint ptr %p to i64
  %r = and i64 %i, 7
  ret i64 %r
}
define i64 @tgt() {
  %p = call ptr @get(i64 allocalign 8)
  ret i64 0
}

;; allockind function unchecked
; The block handed out holds a one, while @tgt claims to hand out zeros.
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
define ptr @src() {
  %p = call ptr @malloc(i64 1)
  store i8 1, ptr %p
  ret ptr %p
}
define ptr @tgt() allockind("alloc,zeroed") {
  %p = call ptr @malloc(i64 1)
  store i8 1, ptr %p
  ret ptr %p
}

;; allockind function correct
; The callee is declared to hand out zeros, so the first load folds.
declare ptr @get() allockind("alloc,zeroed")
define i8 @src() {
  %p = call ptr @get()
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt() {
  %p = call ptr @get()
  ret i8 0
}

;; allockind call unchecked
; The helper returns an old global that holds a one, not a new block of zeros.
@one = constant i8 1
define ptr @old() {
  ret ptr @one
}
define i8 @src() {
  %p = call ptr @old()
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt() {
  %p = call ptr @old() allockind("alloc,zeroed")
  %v = load i8, ptr %p
  ret i8 %v
}

;; allockind call correct
; This call hands out zeros, so the first load folds.
declare ptr @get()
define i8 @src() {
  %p = call ptr @get() allockind("alloc,zeroed")
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt() {
  %p = call ptr @get() allockind("alloc,zeroed")
  ret i8 0
}

;; allocptr parameter unchecked
; @src leaves the block alive, while the mark in @tgt says that the call ends its life.
define void @src(ptr %p) allockind("free") {
  ret void
}
define void @tgt(ptr allocptr %p) allockind("free") {
  ret void
}

;; allocptr parameter correct
; The declaration names the pointer that dies, so the path that reads it afterwards is undefined.
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare void @release(ptr allocptr) allockind("free") "alloc-family"="malloc"
define i32 @src(i1 %c) {
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p, align 1
  call void @release(ptr %p)
  br i1 %c, label %read, label %skip
read:
  %v = load i32, ptr %p, align 1
  ret i32 %v
skip:
  ret i32 0
}
define i32 @tgt(i1 %c) {
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p, align 1
  call void @release(ptr %p)
  ret i32 0
}

;; allocptr call-argument unchecked
; Only @tgt names this block as the one that dies, and it is read afterwards.
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare void @release(ptr) allockind("free") "alloc-family"="malloc"
define i32 @src() {
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p, align 1
  call void @release(ptr %p)
  %v = load i32, ptr %p, align 1
  ret i32 %v
}
define i32 @tgt() {
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p, align 1
  call void @release(ptr allocptr %p)
  %v = load i32, ptr %p, align 1
  ret i32 %v
}

;; allocptr call-argument correct
; The call names the pointer that dies, so the path that reads it afterwards is undefined.
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare void @release(ptr) allockind("free") "alloc-family"="malloc"
define i32 @src(i1 %c) {
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p, align 1
  call void @release(ptr allocptr %p)
  br i1 %c, label %read, label %skip
read:
  %v = load i32, ptr %p, align 1
  ret i32 %v
skip:
  ret i32 0
}
define i32 @tgt(i1 %c) {
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p, align 1
  call void @release(ptr allocptr %p)
  ret i32 0
}

;; allocsize function unchecked
; Two bytes are returned however many @tgt promises.
@small = global [2 x i8] zeroinitializer
define ptr @src(i64 %n) {
  ret ptr @small
}
define ptr @tgt(i64 %n) allocsize(0) {
  ret ptr @small
}

;; allocsize function correct
; The declaration promises four bytes behind a result that is not null, so the load can be speculated.
declare ptr @get(i64) allocsize(0)
define i32 @src(i1 %c) {
  %p = call ptr @get(i64 4)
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
define i32 @tgt(i1 %c) {
  %p = call ptr @get(i64 4)
  %z = icmp eq ptr %p, null
  br i1 %z, label %none, label %some
none:
  ret i32 0
some:
  %v = load i32, ptr %p, align 1
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}

;; allocsize call unchecked
; The helper returns two bytes where @tgt claims eight.
@small = global [2 x i8] zeroinitializer
define ptr @two(i64 %n) {
  ret ptr @small
}
define ptr @src() {
  %p = call ptr @two(i64 8)
  ret ptr %p
}
define ptr @tgt() {
  %p = call ptr @two(i64 8) allocsize(0)
  ret ptr %p
}

;; allocsize call correct
; Two times two bytes lie behind a result that is not null, so the load can be speculated.
declare ptr @get(i64, i64)
define i32 @src(i1 %c) {
  %p = call ptr @get(i64 2, i64 2) allocsize(0, 1)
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
define i32 @tgt(i1 %c) {
  %p = call ptr @get(i64 2, i64 2) allocsize(0, 1)
  %z = icmp eq ptr %p, null
  br i1 %z, label %none, label %some
none:
  ret i32 0
some:
  %v = load i32, ptr %p, align 1
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}

;; builtin call wrong
; This strlen is the program's own and may do anything, but @tgt lets it be taken for the library's.
@text = constant [4 x i8] c"abc\00"
declare i64 @strlen(ptr) nobuiltin
define i64 @src() {
  %n = call i64 @strlen(ptr @text)
  ret i64 %n
}
define i64 @tgt() {
  %n = call i64 @strlen(ptr @text) builtin
  ret i64 %n
}

;; builtin call correct
; The call overrides the declaration and means the library function, so the length folds.
@text = constant [4 x i8] c"abc\00"
declare i64 @strlen(ptr) nobuiltin
define i64 @src() {
  %n = call i64 @strlen(ptr @text) builtin
  ret i64 %n
}
define i64 @tgt() {
  ret i64 3
}

;; byref parameter wrong
; Callers pass the argument as a reference to an i32 in memory, and @tgt no longer takes it that way.
define i32 @src(ptr byref(i32) %p) {
  %x = load i32, ptr %p, align 1
  %d = mul i32 %x, 2
  ret i32 %d
}
define i32 @tgt(ptr %p) {
  %x = load i32, ptr %p, align 1
  %d = mul i32 %x, 2
  ret i32 %d
}

;; byref parameter correct
; A doubling becomes a shift, and the parameter is passed as before.
define i32 @src(ptr byref(i32) %p) {
  %x = load i32, ptr %p, align 1
  %d = mul i32 %x, 2
  ret i32 %d
}
define i32 @tgt(ptr byref(i32) %p) {
  %x = load i32, ptr %p, align 1
  %d = shl i32 %x, 1
  ret i32 %d
}

;; byref call-argument wrong
; The callee takes the argument as a reference to an i32 in memory, and the call in @tgt no longer agrees.
@g = global i32 0, align 4
declare void @use(ptr byref(i32), i32)
define void @src(i32 %x) {
  %d = mul i32 %x, 2
  call void @use(ptr byref(i32) @g, i32 %d)
  ret void
}
define void @tgt(i32 %x) {
  %d = mul i32 %x, 2
  call void @use(ptr @g, i32 %d)
  ret void
}

;; byref call-argument correct
; A doubling becomes a shift, and the call still agrees with the declaration.
@g = global i32 0, align 4
declare void @use(ptr byref(i32), i32)
define void @src(i32 %x) {
  %d = mul i32 %x, 2
  call void @use(ptr byref(i32) @g, i32 %d)
  ret void
}
define void @tgt(i32 %x) {
  %d = shl i32 %x, 1
  call void @use(ptr byref(i32) @g, i32 %d)
  ret void
}

;; byval parameter wrong
; Callers pass the argument as a private copy, and @tgt no longer takes it that way.
define i32 @src(ptr byval(i32) %p, i32 %x) {
  %d = mul i32 %x, 2
  store i32 %d, ptr %p, align 1
  %v = load i32, ptr %p, align 1
  ret i32 %v
}
define i32 @tgt(ptr %p, i32 %x) {
  %d = mul i32 %x, 2
  store i32 %d, ptr %p, align 1
  %v = load i32, ptr %p, align 1
  ret i32 %v
}

;; byval parameter correct
; A doubling becomes a shift, and the parameter is passed as before.
define i32 @src(ptr byval(i32) %p, i32 %x) {
  %d = mul i32 %x, 2
  store i32 %d, ptr %p, align 1
  %v = load i32, ptr %p, align 1
  ret i32 %v
}
define i32 @tgt(ptr byval(i32) %p, i32 %x) {
  %d = shl i32 %x, 1
  store i32 %d, ptr %p, align 1
  %v = load i32, ptr %p, align 1
  ret i32 %v
}

;; byval call-argument wrong
; The callee takes the argument as a private copy, and the call in @tgt no longer agrees.
@g = global i32 0, align 4
declare void @use(ptr byval(i32), i32)
define void @src(i32 %x) {
  %d = mul i32 %x, 2
  call void @use(ptr byval(i32) @g, i32 %d)
  ret void
}
define void @tgt(i32 %x) {
  %d = mul i32 %x, 2
  call void @use(ptr @g, i32 %d)
  ret void
}

;; byval call-argument correct
; A doubling becomes a shift, and the call still agrees with the declaration.
@g = global i32 0, align 4
declare void @use(ptr byval(i32), i32)
define void @src(i32 %x) {
  %d = mul i32 %x, 2
  call void @use(ptr byval(i32) @g, i32 %d)
  ret void
}
define void @tgt(i32 %x) {
  %d = shl i32 %x, 1
  call void @use(ptr byval(i32) @g, i32 %d)
  ret void
}

;; captures parameter wrong
; The pointer outlives the call in a global, which @tgt promises it will not.
@slot = global ptr null
define void @src(ptr %p) {
  store ptr %p, ptr @slot
  ret void
}
define void @tgt(ptr captures(none) %p) {
  store ptr %p, ptr @slot
  ret void
}

;; captures parameter correct
; The path that leaves the pointer in a global breaks the promise, so it can go.
@slot = global ptr null
define void @src(ptr captures(none) %p, i1 %c) {
  br i1 %c, label %then, label %done
then:
  store ptr %p, ptr @slot
  br label %done
done:
  ret void
}
define void @tgt(ptr %p, i1 %c) {
  ret void
}

;; captures call-argument wrong
; The helper keeps the pointer and the kept copy is read through, which @tgt rules out.
@g = global i32 0, align 4
@slot = global ptr null
define void @keep(ptr %p) {
  store ptr %p, ptr @slot
  ret void
}
define i32 @src() {
  call void @keep(ptr @g)
  %q = load ptr, ptr @slot
  %v = load i32, ptr %q
  ret i32 %v
}
define i32 @tgt() {
  call void @keep(ptr captures(none) @g)
  %q = load ptr, ptr @slot
  %v = load i32, ptr %q
  ret i32 %v
}

;; captures call-argument correct
; The first callee keeps no copy, so the second cannot reach the local.
declare void @use(ptr)
declare void @ext()
define i32 @src() {
  %a = alloca i32
  call void @use(ptr captures(none) %a)
  store i32 1, ptr %a
  call void @ext()
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @tgt() {
  %a = alloca i32
  call void @use(ptr captures(none) %a)
  store i32 1, ptr %a
  call void @ext()
  ret i32 1
}

;; dead_on_return parameter wrong
; The caller of @src finds a one in memory, and the caller of @tgt finds poison.
define void @src(ptr %p) {
  store i32 1, ptr %p
  ret void
}
define void @tgt(ptr dead_on_return %p) {
  store i32 1, ptr %p
  ret void
}

;; dead_on_return parameter correct
; What is stored turns to poison on return, so the store can go.
define void @src(ptr dead_on_return %p) {
  store i32 1, ptr %p
  ret void
}
define void @tgt(ptr dead_on_return %p) {
  ret void
}

;; dead_on_return call-argument wrong
; What the helper wrote is read back, and in @tgt it has turned to poison.
define void @set(ptr %p) {
  store i32 1, ptr %p
  ret void
}
define i32 @src() {
  %a = alloca i32
  call void @set(ptr %a)
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @tgt() {
  %a = alloca i32
  call void @set(ptr dead_on_return %a)
  %v = load i32, ptr %a
  ret i32 %v
}

;; dead_on_return call-argument correct
; The helper's only write turns to poison when it returns, so the call can go.
define void @set(ptr %p) {
  store i32 1, ptr %p
  ret void
}
define void @src(ptr %p) {
  call void @set(ptr dead_on_return %p)
  ret void
}
define void @tgt(ptr %p) {
  ret void
}

;; dead_on_unwind parameter wrong
; When the callee throws, @src leaves a one in memory and @tgt leaves poison.
declare void @may_throw() willreturn memory(inaccessiblemem: readwrite)
define void @src(ptr %p) {
  store i32 1, ptr %p
  call void @may_throw()
  store i32 2, ptr %p
  ret void
}
define void @tgt(ptr dead_on_unwind %p) {
  store i32 1, ptr %p
  call void @may_throw()
  store i32 2, ptr %p
  ret void
}

;; dead_on_unwind parameter correct
; Only an exception could show the first store, and then it is poison.
declare void @may_throw() willreturn memory(inaccessiblemem: readwrite)
define void @src(ptr dead_on_unwind %p) {
  store i32 1, ptr %p
  call void @may_throw()
  store i32 2, ptr %p
  ret void
}
define void @tgt(ptr dead_on_unwind %p) {
  call void @may_throw()
  store i32 2, ptr %p
  ret void
}

;; dead_on_unwind call-argument wrong
; When the helper unwinds, @src leaves a one in memory and @tgt leaves poison.
declare void @may_throw() willreturn memory(inaccessiblemem: readwrite)
define void @work(ptr %p) {
  store i32 1, ptr %p
  call void @may_throw()
  store i32 2, ptr %p
  ret void
}
define void @src(ptr %p) {
  call void @work(ptr %p)
  ret void
}
define void @tgt(ptr %p) {
  call void @work(ptr dead_on_unwind %p)
  ret void
}

;; dead_on_unwind call-argument correct
; The helper is inlined without its first store, which an exception would turn to poison.
declare void @may_throw() willreturn memory(inaccessiblemem: readwrite)
define void @work(ptr %p) {
  store i32 1, ptr %p
  call void @may_throw()
  store i32 2, ptr %p
  ret void
}
define void @src(ptr %p) {
  call void @work(ptr dead_on_unwind %p)
  ret void
}
define void @tgt(ptr %p) {
  call void @may_throw()
  store i32 2, ptr %p
  ret void
}

;; dereferenceable parameter wrong
; A pointer with fewer than 64 bytes behind it is fine for @src and undefined for @tgt.
define ptr @src(ptr %p) {
  ret ptr %p
}
define ptr @tgt(ptr dereferenceable(64) %p) {
  ret ptr %p
}

;; dereferenceable parameter correct
; Four bytes can be read behind the parameter, so the load can be speculated.
define i32 @src(ptr dereferenceable(4) %p, i1 %c) {
  br i1 %c, label %read, label %skip
read:
  %v = load i32, ptr %p, align 1
  ret i32 %v
skip:
  ret i32 0
}
define i32 @tgt(ptr dereferenceable(4) %p, i1 %c) {
  %v = load i32, ptr %p, align 1
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}

;; dereferenceable result wrong
; The global has two bytes, and @tgt promises four.
@small = global [2 x i8] zeroinitializer
define ptr @src() {
  ret ptr @small
}
define dereferenceable(4) ptr @tgt() {
  ret ptr @small
}

;; dereferenceable result correct
; Returning the two-byte global is undefined, so only the other arm is left.
@small = global [2 x i8] zeroinitializer
@big = global [4 x i8] zeroinitializer
define dereferenceable(4) ptr @src(i1 %c) {
  %s = select i1 %c, ptr @big, ptr @small
  ret ptr %s
}
define ptr @tgt(i1 %c) {
  ret ptr @big
}

;; dereferenceable call-argument wrong
; The global has two bytes, and the call in @tgt promises four.
@small = global [2 x i8] zeroinitializer
declare void @use(ptr)
define void @src() {
  call void @use(ptr @small)
  ret void
}
define void @tgt() {
  call void @use(ptr dereferenceable(4) @small)
  ret void
}

;; dereferenceable call-argument correct
; Passing the two-byte global is undefined, so only the other arm is left.
@small = global [2 x i8] zeroinitializer
@big = global [4 x i8] zeroinitializer
declare void @use(ptr)
define void @src(i1 %c) {
  %s = select i1 %c, ptr @big, ptr @small
  call void @use(ptr dereferenceable(4) %s)
  ret void
}
define void @tgt(i1 %c) {
  call void @use(ptr @big)
  ret void
}

;; dereferenceable call-result wrong
; The helper returns two bytes, and the call in @tgt promises four.
@small = global [2 x i8] zeroinitializer
define ptr @two() {
  ret ptr @small
}
define ptr @src() {
  %p = call ptr @two()
  ret ptr %p
}
define ptr @tgt() {
  %p = call dereferenceable(4) ptr @two()
  ret ptr %p
}

;; dereferenceable call-result correct
; Four bytes can be read behind the result, so the load can be speculated.
declare ptr @get()
define i32 @src(i1 %c) {
  %p = call dereferenceable(4) ptr @get()
  br i1 %c, label %read, label %skip
read:
  %v = load i32, ptr %p, align 1
  ret i32 %v
skip:
  ret i32 0
}
define i32 @tgt(i1 %c) {
  %p = call dereferenceable(4) ptr @get()
  %v = load i32, ptr %p, align 1
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}

;; dereferenceable_or_null parameter wrong
; A pointer with fewer than 64 bytes behind it is fine for @src and undefined for @tgt.
define ptr @src(ptr %p) {
  ret ptr %p
}
define ptr @tgt(ptr dereferenceable_or_null(64) %p) {
  ret ptr %p
}

;; dereferenceable_or_null parameter correct
; Four bytes can be read behind a parameter that is not null, so the load can be speculated.
define i32 @src(ptr dereferenceable_or_null(4) %p, i1 %c) {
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
define i32 @tgt(ptr dereferenceable_or_null(4) %p, i1 %c) {
  %z = icmp eq ptr %p, null
  br i1 %z, label %none, label %some
none:
  ret i32 0
some:
  %v = load i32, ptr %p, align 1
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}

;; dereferenceable_or_null result wrong
; The global has two bytes, and @tgt promises four.
@small = global [2 x i8] zeroinitializer
define ptr @src() {
  ret ptr @small
}
define dereferenceable_or_null(4) ptr @tgt() {
  ret ptr @small
}

;; dereferenceable_or_null result correct
; Returning the two-byte global is undefined, so only the other arm is left.
@small = global [2 x i8] zeroinitializer
define dereferenceable_or_null(4) ptr @src(i1 %c) {
  %s = select i1 %c, ptr null, ptr @small
  ret ptr %s
}
define ptr @tgt(i1 %c) {
  ret ptr null
}

;; dereferenceable_or_null call-argument wrong
; The global has two bytes, and the call in @tgt promises four.
@small = global [2 x i8] zeroinitializer
declare void @use(ptr)
define void @src() {
  call void @use(ptr @small)
  ret void
}
define void @tgt() {
  call void @use(ptr dereferenceable_or_null(4) @small)
  ret void
}

;; dereferenceable_or_null call-argument correct
; Passing the two-byte global is undefined, so only the other arm is left.
@small = global [2 x i8] zeroinitializer
declare void @use(ptr)
define void @src(i1 %c) {
  %s = select i1 %c, ptr null, ptr @small
  call void @use(ptr dereferenceable_or_null(4) %s)
  ret void
}
define void @tgt(i1 %c) {
  call void @use(ptr null)
  ret void
}

;; dereferenceable_or_null call-result wrong
; The helper returns two bytes, and the call in @tgt promises four.
@small = global [2 x i8] zeroinitializer
define ptr @two() {
  ret ptr @small
}
define ptr @src() {
  %p = call ptr @two()
  ret ptr %p
}
define ptr @tgt() {
  %p = call dereferenceable_or_null(4) ptr @two()
  ret ptr %p
}

;; dereferenceable_or_null call-result correct
; Four bytes can be read behind a result that is not null, so the load can be speculated.
declare ptr @get()
define i32 @src(i1 %c) {
  %p = call dereferenceable_or_null(4) ptr @get()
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
define i32 @tgt(i1 %c) {
  %p = call dereferenceable_or_null(4) ptr @get()
  %z = icmp eq ptr %p, null
  br i1 %z, label %none, label %some
none:
  ret i32 0
some:
  %v = load i32, ptr %p, align 1
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}

;; initializes parameter wrong
; The old contents are read before the write, which gives poison in @tgt.
define i32 @src(ptr %p) {
  %v = load i32, ptr %p
  store i32 1, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr initializes((0, 4)) %p) {
  %v = load i32, ptr %p
  store i32 1, ptr %p
  ret i32 %v
}

;; initializes parameter correct
; A read ahead of the first write gives poison, so any constant will do.
define i32 @src(ptr initializes((0, 4)) %p) {
  %v = load i32, ptr %p
  store i32 1, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  store i32 1, ptr %p
  ret i32 0
}

;; initializes call-argument wrong
; The helper reads before it writes, which gives poison in @tgt.
define i32 @swap(ptr %p) {
  %v = load i32, ptr %p
  store i32 1, ptr %p
  ret i32 %v
}
define i32 @src() {
  %a = alloca i32
  store i32 7, ptr %a
  %v = call i32 @swap(ptr %a)
  ret i32 %v
}
define i32 @tgt() {
  %a = alloca i32
  store i32 7, ptr %a
  %v = call i32 @swap(ptr initializes((0, 4)) %a)
  ret i32 %v
}

;; initializes call-argument correct
; The callee can neither see the seven nor leave it in place, so its store is dead.
declare void @use(ptr)
define i32 @src() {
  %a = alloca i32
  store i32 7, ptr %a
  call void @use(ptr initializes((0, 4)) %a)
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @tgt() {
  %a = alloca i32
  call void @use(ptr initializes((0, 4)) %a)
  %v = load i32, ptr %a
  ret i32 %v
}

;; memory function wrong
; A global is written, while @tgt claims to touch only what its arguments point to.
@g = global i32 0, align 4
define void @src() {
  store i32 1, ptr @g
  ret void
}
define void @tgt() memory(argmem: readwrite) {
  store i32 1, ptr @g
  ret void
}

;; memory function correct
; Writing is undefined in a function that only reads, so the path with the store can go.
@g = global i32 0, align 4
define void @src(i1 %c) memory(read) {
  br i1 %c, label %then, label %done
then:
  store i32 1, ptr @g
  br label %done
done:
  ret void
}
define void @tgt(i1 %c) {
  ret void
}

;; memory call wrong
; The callee may write, which is undefined only in @tgt.
@g = global i32 0, align 4
declare void @use(ptr)
define void @src() {
  call void @use(ptr @g)
  ret void
}
define void @tgt() {
  call void @use(ptr @g) memory(read)
  ret void
}

;; memory call correct
; The call writes nothing, so the stored value is still there.
@g = global i32 0, align 4
declare void @use(ptr) nosync
define i32 @src() {
  store i32 1, ptr @g
  call void @use(ptr @g) memory(read)
  %v = load i32, ptr @g
  ret i32 %v
}
define i32 @tgt() {
  store i32 1, ptr @g
  call void @use(ptr @g) memory(read)
  ret i32 1
}

;; mustprogress function wrong
; Spinning without effects is defined in @src and undefined in @tgt.
define void @src(i1 %c) {
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}
define void @tgt(i1 %c) mustprogress {
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}

;; mustprogress function correct
; The loop has no effects and so must end, which lets it go.
define void @src(i1 %c) mustprogress {
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}
define void @tgt(i1 %c) {
  ret void
}

;; mustprogress call wrong
; The helper may spin without effects, which only the call in @tgt forbids.
define void @spin(i1 %c) {
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}
define void @src(i1 %c) {
  call void @spin(i1 %c)
  ret void
}
define void @tgt(i1 %c) {
  call void @spin(i1 %c) mustprogress
  ret void
}

;; mustprogress call correct
; The helper has no effects and this call must make progress, so it can go.
define void @spin(i1 %c) {
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}
define void @src(i1 %c) {
  call void @spin(i1 %c) mustprogress
  ret void
}
define void @tgt(i1 %c) {
  ret void
}

;; noalias parameter wrong
; Equal arguments are fine for @src, but @tgt then writes one place through both.
define i32 @src(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

;; noalias parameter correct
; The second store cannot hit the first place, so the load folds.
define i32 @src(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}

;; noalias result wrong
; The caller can already reach the global, so it is not the new storage that @tgt promises.
@g = global i32 0, align 4
define ptr @src() {
  ret ptr @g
}
define noalias ptr @tgt() {
  ret ptr @g
}

;; noalias result correct
; The callee is declared to return new storage, so a store to it leaves the argument's memory alone.
declare noalias ptr @make(ptr)
define i32 @src(ptr %p) {
  %q = call ptr @make(ptr %p)
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  %q = call ptr @make(ptr %p)
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}

;; noalias call-argument wrong
; The helper writes one place through both arguments, which @tgt rules out.
@g = global i32 0, align 4
define i32 @both(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @src() {
  %v = call i32 @both(ptr @g, ptr @g)
  ret i32 %v
}
define i32 @tgt() {
  %v = call i32 @both(ptr noalias @g, ptr @g)
  ret i32 %v
}

;; noalias call-argument correct
; The two stores of this call cannot overlap, so it is inlined with its load folded.
define i32 @both(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @src(ptr %p, ptr %q) {
  %v = call i32 @both(ptr noalias %p, ptr %q)
  ret i32 %v
}
define i32 @tgt(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}

;; noalias call-result wrong
; The helper returns its argument, not new storage, and both pointers are then written.
define ptr @same(ptr %p) {
  ret ptr %p
}
define i32 @src(ptr %p) {
  %q = call ptr @same(ptr %p)
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  %q = call noalias ptr @same(ptr %p)
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

;; noalias call-result correct
; This call returns new storage, so a store to it leaves the argument's memory alone.
declare ptr @make(ptr)
define i32 @src(ptr %p) {
  %q = call noalias ptr @make(ptr %p)
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  %q = call noalias ptr @make(ptr %p)
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}

;; nobuiltin function wrong
; Adding it is harmless, so here it is ignored: the declaration disowns the library function, yet @tgt folds the call.
@text = constant [4 x i8] c"abc\00"
declare i64 @strlen(ptr) nobuiltin
define i64 @src() {
  %n = call i64 @strlen(ptr @text)
  ret i64 %n
}
define i64 @tgt() {
  ret i64 3
}

;; nobuiltin function no-correct: it only takes knowledge about the callee away, so it makes no transformation legal

;; nobuiltin call unchecked
; Adding it is harmless, so here it is dropped: @tgt lets the program's own strlen be taken for the library's.
@text = constant [4 x i8] c"abc\00"
declare i64 @strlen(ptr)
define i64 @src() {
  %n = call i64 @strlen(ptr @text) nobuiltin
  ret i64 %n
}
define i64 @tgt() {
  %n = call i64 @strlen(ptr @text)
  ret i64 %n
}

;; nobuiltin call no-correct: it only takes knowledge about the callee away, so it makes no transformation legal

;; nocallback function no-wrong: it means nothing on a definition such as @tgt, and a declaration is shared by both sides

;; nocallback function correct
; Only code of this module can write the internal global, and the callee is declared not to enter it.
@state = internal global i32 0
declare void @ext() nocallback nosync
define void @bump() {
  store i32 2, ptr @state
  ret void
}
define i32 @src() {
  store i32 1, ptr @state
  call void @ext()
  %v = load i32, ptr @state
  ret i32 %v
}
define i32 @tgt() {
  store i32 1, ptr @state
  call void @ext()
  ret i32 1
}

;; nocallback call wrong
; The callee may call the function that it is handed, which only @tgt forbids.
@state = internal global i32 0
declare void @use(ptr)
define void @bump() {
  store i32 2, ptr @state
  ret void
}
define i32 @src() {
  store i32 1, ptr @state
  call void @use(ptr @bump)
  %v = load i32, ptr @state
  ret i32 %v
}
define i32 @tgt() {
  store i32 1, ptr @state
  call void @use(ptr @bump) nocallback
  %v = load i32, ptr @state
  ret i32 %v
}

;; nocallback call correct
; Only code of this module can write the internal global, and this call does not enter it.
@state = internal global i32 0
declare void @ext() nosync
define void @bump() {
  store i32 2, ptr @state
  ret void
}
define i32 @src() {
  store i32 1, ptr @state
  call void @ext() nocallback
  %v = load i32, ptr @state
  ret i32 %v
}
define i32 @tgt() {
  store i32 1, ptr @state
  call void @ext() nocallback
  ret i32 1
}

;; nocreateundeforpoison function wrong
; A large shift makes poison from a sound argument, which is undefined only in @tgt.
define i8 @src(i8 %x) {
  %r = shl i8 1, %x
  ret i8 %r
}
define i8 @tgt(i8 %x) nocreateundeforpoison {
  %r = shl i8 1, %x
  ret i8 %r
}

;; nocreateundeforpoison function correct
; The argument is well defined and a poison result is already undefined, so the result can be marked noundef.
define i8 @src(i8 noundef %x) nocreateundeforpoison {
  %r = shl i8 1, %x
  ret i8 %r
}
define noundef i8 @tgt(i8 noundef %x) {
  %r = shl i8 1, %x
  ret i8 %r
}

;; nocreateundeforpoison call wrong
; The helper makes poison from a large shift, which is undefined only in @tgt.
define i8 @bit(i8 %x) {
  %r = shl i8 1, %x
  ret i8 %r
}
define i8 @src(i8 %x) {
  %r = call i8 @bit(i8 %x)
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  %r = call i8 @bit(i8 %x) nocreateundeforpoison
  ret i8 %r
}

;; nocreateundeforpoison call correct
; A constant argument gives a well defined result, so the freeze can go.
declare i8 @get(i8)
define i8 @src() {
  %r = call i8 @get(i8 3) nocreateundeforpoison
  %f = freeze i8 %r
  ret i8 %f
}
define i8 @tgt() {
  %r = call i8 @get(i8 3) nocreateundeforpoison
  ret i8 %r
}

;; nofpclass parameter wrong
; A NaN comes back unchanged from @src but enters @tgt as poison.
define float @src(float %x) {
  ret float %x
}
define float @tgt(float nofpclass(nan) %x) {
  ret float %x
}

;; nofpclass parameter correct
; A NaN enters as poison, so the test for one folds to false.
define i1 @src(float nofpclass(nan) %x) {
  %r = fcmp uno float %x, 0.0
  ret i1 %r
}
define i1 @tgt(float %x) {
  ret i1 false
}

;; nofpclass result wrong
; @tgt returns poison where @src returns a NaN.
define float @src(float %x) {
  ret float %x
}
define nofpclass(nan) float @tgt(float %x) {
  ret float %x
}

;; nofpclass result correct
; The NaN arm would be returned as poison, so the other arm can stand for both.
define nofpclass(nan) float @src(i1 %c) {
  %s = select i1 %c, float 1.0, float 0x7FF8000000000000
  ret float %s
}
define float @tgt(i1 %c) {
  ret float 1.0
}

;; nofpclass call-argument wrong
; The callee gets poison from @tgt where it got a NaN from @src.
declare void @use(float)
define void @src(float %x) {
  call void @use(float %x)
  ret void
}
define void @tgt(float %x) {
  call void @use(float nofpclass(nan) %x)
  ret void
}

;; nofpclass call-argument correct
; The NaN arm would be passed as poison, so the other arm can stand for both.
declare void @use(float)
define void @src(i1 %c) {
  %s = select i1 %c, float 1.0, float 0x7FF8000000000000
  call void @use(float nofpclass(nan) %s)
  ret void
}
define void @tgt(i1 %c) {
  call void @use(float 1.0)
  ret void
}

;; nofpclass call-result wrong
; The callee may return a NaN, which only @tgt turns into poison.
declare float @get()
define float @src() {
  %x = call float @get()
  ret float %x
}
define float @tgt() {
  %x = call nofpclass(nan) float @get()
  ret float %x
}

;; nofpclass call-result correct
; A NaN from the callee becomes poison, so the test for one folds to false.
declare float @get()
define i1 @src() {
  %x = call nofpclass(nan) float @get()
  %r = fcmp uno float %x, 0.0
  ret i1 %r
}
define i1 @tgt() {
  %x = call float @get()
  ret i1 false
}

;; nofree function wrong
; A block older than the call is freed, which @tgt promises not to do.
declare void @free(ptr allocptr) allockind("free") "alloc-family"="malloc"
define void @src(ptr %p) {
  call void @free(ptr %p)
  ret void
}
define void @tgt(ptr %p) nofree {
  call void @free(ptr %p)
  ret void
}

;; nofree function correct
; The path that frees the caller's block breaks the promise, so it can go.
declare void @free(ptr allocptr) allockind("free") "alloc-family"="malloc"
define void @src(ptr %p, i1 %c) nofree {
  br i1 %c, label %then, label %done
then:
  call void @free(ptr %p)
  br label %done
done:
  ret void
}
define void @tgt(ptr %p, i1 %c) {
  ret void
}

;; nofree parameter wrong
; The argument is freed, which @tgt promises not to do.
declare void @free(ptr allocptr) allockind("free") "alloc-family"="malloc"
define void @src(ptr %p) {
  call void @free(ptr %p)
  ret void
}
define void @tgt(ptr nofree %p) {
  call void @free(ptr %p)
  ret void
}

;; nofree parameter correct
; The path that frees the argument breaks the promise, so it can go.
declare void @free(ptr allocptr) allockind("free") "alloc-family"="malloc"
define void @src(ptr nofree %p, i1 %c) {
  br i1 %c, label %then, label %done
then:
  call void @free(ptr %p)
  br label %done
done:
  ret void
}
define void @tgt(ptr %p, i1 %c) {
  ret void
}

;; nofree call wrong
; The helper frees a block made before the call, which @tgt rules out.
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare void @free(ptr allocptr) allockind("free") "alloc-family"="malloc"
define void @drop(ptr %p) {
  call void @free(ptr %p)
  ret void
}
define void @src() {
  %p = call ptr @malloc(i64 4)
  call void @drop(ptr %p)
  ret void
}
define void @tgt() {
  %p = call ptr @malloc(i64 4)
  call void @drop(ptr %p) nofree
  ret void
}

;; nofree call correct
; The block survives a call that neither frees nor synchronizes, so the load can be speculated.
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare void @use(ptr) nosync
define i32 @src(i1 %c) {
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p, align 1
  call void @use(ptr %p) nofree
  br i1 %c, label %read, label %skip
read:
  %v = load i32, ptr %p, align 1
  ret i32 %v
skip:
  ret i32 0
}
define i32 @tgt(i1 %c) {
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p, align 1
  call void @use(ptr %p) nofree
  %v = load i32, ptr %p, align 1
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}

;; nofree call-argument wrong
; The helper frees this argument, which @tgt rules out.
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare void @free(ptr allocptr) allockind("free") "alloc-family"="malloc"
define void @drop(ptr %p) {
  call void @free(ptr %p)
  ret void
}
define void @src() {
  %p = call ptr @malloc(i64 4)
  call void @drop(ptr %p)
  ret void
}
define void @tgt() {
  %p = call ptr @malloc(i64 4)
  call void @drop(ptr nofree %p)
  ret void
}

;; nofree call-argument correct
; The callee's only pointer to the block may not be freed, so the load can be speculated.
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare void @use(ptr) nosync
define i32 @src(i1 %c) {
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p, align 1
  call void @use(ptr nofree captures(none) %p)
  br i1 %c, label %read, label %skip
read:
  %v = load i32, ptr %p, align 1
  ret i32 %v
skip:
  ret i32 0
}
define i32 @tgt(i1 %c) {
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p, align 1
  call void @use(ptr nofree captures(none) %p)
  %v = load i32, ptr %p, align 1
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}

;; nonnull parameter wrong
; A null pointer comes back unchanged from @src but enters @tgt as poison.
define ptr @src(ptr %p) {
  ret ptr %p
}
define ptr @tgt(ptr nonnull %p) {
  ret ptr %p
}

;; nonnull parameter correct
; A null pointer enters as poison, so the test for one folds to false.
define i1 @src(ptr nonnull %p) {
  %r = icmp eq ptr %p, null
  ret i1 %r
}
define i1 @tgt(ptr %p) {
  ret i1 false
}

;; nonnull result wrong
; @tgt returns poison where @src returns a null pointer.
define ptr @src(ptr %p) {
  ret ptr %p
}
define nonnull ptr @tgt(ptr %p) {
  ret ptr %p
}

;; nonnull result correct
; The null arm would be returned as poison, so the other arm can stand for both.
@g = global i32 0, align 4
define nonnull ptr @src(i1 %c) {
  %s = select i1 %c, ptr @g, ptr null
  ret ptr %s
}
define ptr @tgt(i1 %c) {
  ret ptr @g
}

;; nonnull call-argument wrong
; The callee gets poison from @tgt where it got a null pointer from @src.
declare void @use(ptr)
define void @src(ptr %p) {
  call void @use(ptr %p)
  ret void
}
define void @tgt(ptr %p) {
  call void @use(ptr nonnull %p)
  ret void
}

;; nonnull call-argument correct
; The null arm would be passed as poison, so the other arm can stand for both.
@g = global i32 0, align 4
declare void @use(ptr)
define void @src(i1 %c) {
  %s = select i1 %c, ptr @g, ptr null
  call void @use(ptr nonnull %s)
  ret void
}
define void @tgt(i1 %c) {
  call void @use(ptr @g)
  ret void
}

;; nonnull call-result wrong
; The callee may return a null pointer, which only @tgt turns into poison.
declare ptr @get()
define ptr @src() {
  %p = call ptr @get()
  ret ptr %p
}
define ptr @tgt() {
  %p = call nonnull ptr @get()
  ret ptr %p
}

;; nonnull call-result correct
; A null pointer from the callee becomes poison, so the test for one folds to false.
declare ptr @get()
define i1 @src() {
  %p = call nonnull ptr @get()
  %r = icmp eq ptr %p, null
  ret i1 %r
}
define i1 @tgt() {
  %p = call ptr @get()
  ret i1 false
}

;; norecurse function wrong
; The function calls itself once, which @tgt promises never happens.
define i32 @src(i1 %c) {
  br i1 %c, label %again, label %done
again:
  %r = call i32 @src(i1 false)
  ret i32 1
done:
  ret i32 0
}
define i32 @tgt(i1 %c) norecurse {
  br i1 %c, label %again, label %done
again:
  %r = call i32 @tgt(i1 false)
  ret i32 1
done:
  ret i32 0
}

;; norecurse function correct
; The path on which the function calls itself breaks the promise, so it can go.
define i32 @src(i1 %c) norecurse {
  br i1 %c, label %again, label %done
again:
  %r = call i32 @src(i1 false)
  ret i32 1
done:
  ret i32 0
}
define i32 @tgt(i1 %c) {
  ret i32 0
}

;; norecurse call wrong
; The helper calls itself once, which the call in @tgt rules out.
define i32 @once(i1 %c) {
  br i1 %c, label %again, label %done
again:
  %r = call i32 @once(i1 false)
  ret i32 1
done:
  ret i32 0
}
define i32 @src(i1 %c) {
  %r = call i32 @once(i1 %c)
  ret i32 %r
}
define i32 @tgt(i1 %c) {
  %r = call i32 @once(i1 %c) norecurse
  ret i32 %r
}

;; norecurse call correct
; This call does not recurse, and the helper's other path returns zero.
define i32 @once(i1 %c) {
  br i1 %c, label %again, label %done
again:
  %r = call i32 @once(i1 false)
  ret i32 1
done:
  ret i32 0
}
define i32 @src(i1 %c) {
  %r = call i32 @once(i1 %c) norecurse
  ret i32 %r
}
define i32 @tgt(i1 %c) {
  ret i32 0
}

;; noreturn function wrong
; The function returns, which is undefined in @tgt.
define void @src() {
  ret void
}
define void @tgt() noreturn {
  ret void
}

;; noreturn function correct
; Reaching the return is undefined, so it becomes unreachable.
declare void @ext()
define void @src() noreturn {
  call void @ext()
  ret void
}
define void @tgt() {
  call void @ext()
  unreachable
}

;; noreturn call wrong
; The callee may return, which is undefined only in @tgt.
declare void @ext()
define void @src() {
  call void @ext()
  ret void
}
define void @tgt() {
  call void @ext() noreturn
  ret void
}

;; noreturn call correct
; Nothing after this call runs, so the rest becomes unreachable.
declare void @ext()
define i32 @src() {
  call void @ext() noreturn
  ret i32 1
}
define i32 @tgt() {
  call void @ext()
  unreachable
}

;; nosync function wrong
; The exchange can synchronize with another thread, which is undefined in @tgt.
@g = global i32 0, align 4
define i32 @src() {
  %v = atomicrmw xchg ptr @g, i32 1 seq_cst
  ret i32 %v
}
define i32 @tgt() nosync {
  %v = atomicrmw xchg ptr @g, i32 1 seq_cst
  ret i32 %v
}

;; nosync function correct
; Synchronizing with another thread is undefined here, so the fence need only cover this thread.
define void @src() nosync {
  fence acq_rel
  ret void
}
define void @tgt() {
  fence syncscope("singlethread") acq_rel
  ret void
}

;; nosync call wrong
; The helper can synchronize with another thread, which the call in @tgt rules out.
@g = global i32 0, align 4
define i32 @lock() {
  %v = atomicrmw xchg ptr @g, i32 1 seq_cst
  ret i32 %v
}
define i32 @src() {
  %v = call i32 @lock()
  ret i32 %v
}
define i32 @tgt() {
  %v = call i32 @lock() nosync
  ret i32 %v
}

;; nosync call correct
; This call may not synchronize with another thread, so its inlined fence need only cover this one.
define void @barrier() {
  fence acq_rel
  ret void
}
define void @src() {
  call void @barrier() nosync
  ret void
}
define void @tgt() {
  fence syncscope("singlethread") acq_rel
  ret void
}

;; noundef parameter wrong
; A poison argument is ignored by @src and undefined for @tgt.
define i8 @src(i8 %x) {
  ret i8 0
}
define i8 @tgt(i8 noundef %x) {
  ret i8 0
}

;; noundef parameter correct
; The argument is well defined, so the freeze can go.
define i8 @src(i8 noundef %x) {
  %f = freeze i8 %x
  ret i8 %f
}
define i8 @tgt(i8 %x) {
  ret i8 %x
}

;; noundef result wrong
; A large shift returns poison from @src and is undefined in @tgt.
define i8 @src(i8 %x) {
  %r = shl i8 1, %x
  ret i8 %r
}
define noundef i8 @tgt(i8 %x) {
  %r = shl i8 1, %x
  ret i8 %r
}

;; noundef result correct
; The value must be well defined to be returned, so the stored copy needs no freeze.
@g = global i32 0, align 4
define noundef i8 @src(i8 %x) {
  %f = freeze i8 %x
  store i8 %f, ptr @g
  ret i8 %x
}
define i8 @tgt(i8 %x) {
  store i8 %x, ptr @g
  ret i8 %x
}

;; noundef call-argument wrong
; A large shift passes poison, which is undefined only in @tgt.
declare void @use(i8)
define void @src(i8 %x) {
  %r = shl i8 1, %x
  call void @use(i8 %r)
  ret void
}
define void @tgt(i8 %x) {
  %r = shl i8 1, %x
  call void @use(i8 noundef %r)
  ret void
}

;; noundef call-argument correct
; The value must be well defined to be passed, so the later freeze can go.
declare void @use(i8)
define i8 @src(i8 %x) {
  call void @use(i8 noundef %x)
  %f = freeze i8 %x
  ret i8 %f
}
define i8 @tgt(i8 %x) {
  call void @use(i8 %x)
  ret i8 %x
}

;; noundef call-result wrong
; The callee may return poison, which @src ignores and @tgt makes undefined.
declare i8 @get()
define void @src() {
  %x = call i8 @get()
  ret void
}
define void @tgt() {
  %x = call noundef i8 @get()
  ret void
}

;; noundef call-result correct
; The result is well defined, so the freeze can go.
declare i8 @get()
define i8 @src() {
  %x = call noundef i8 @get()
  %f = freeze i8 %x
  ret i8 %f
}
define i8 @tgt() {
  %x = call i8 @get()
  ret i8 %x
}

;; nounwind function wrong
; An exception from the callee passes through @src and is undefined in @tgt.
declare void @ext()
define void @src() {
  call void @ext()
  ret void
}
define void @tgt() nounwind {
  call void @ext()
  ret void
}

;; nounwind function correct
; Only an exception leaving the function could show the first store, and none may.
declare void @may_throw() willreturn memory(inaccessiblemem: readwrite)
define void @src(ptr %p) nounwind {
  store i32 1, ptr %p
  call void @may_throw()
  store i32 2, ptr %p
  ret void
}
define void @tgt(ptr %p) {
  call void @may_throw()
  store i32 2, ptr %p
  ret void
}

;; nounwind call wrong
; The callee may throw, which is undefined only in @tgt.
declare void @ext()
define void @src() {
  call void @ext()
  ret void
}
define void @tgt() {
  call void @ext() nounwind
  ret void
}

;; nounwind call correct
; Only an exception from this call could show the first store, and it throws none.
declare void @may_throw() willreturn memory(inaccessiblemem: readwrite)
define void @src(ptr %p) {
  store i32 1, ptr %p
  call void @may_throw() nounwind
  store i32 2, ptr %p
  ret void
}
define void @tgt(ptr %p) {
  call void @may_throw()
  store i32 2, ptr %p
  ret void
}

;; null_pointer_is_valid function wrong
; Adding it is harmless, so here it is dropped: the store to address zero is undefined only in @tgt.
define void @src() null_pointer_is_valid {
  store i8 1, ptr null
  ret void
}
define void @tgt() {
  store i8 1, ptr null
  ret void
}

;; null_pointer_is_valid function no-correct: it only makes @src defined more often, and it does not promise that address zero can be read speculatively

;; range parameter wrong
; A value of ten or more comes back unchanged from @src but enters @tgt as poison.
define i8 @src(i8 %x) {
  ret i8 %x
}
define i8 @tgt(i8 range(i8 0, 10) %x) {
  ret i8 %x
}

;; range parameter correct
; A value of ten or more enters as poison, so the comparison folds to true.
define i1 @src(i8 range(i8 0, 10) %x) {
  %r = icmp ult i8 %x, 10
  ret i1 %r
}
define i1 @tgt(i8 %x) {
  ret i1 true
}

;; range result wrong
; @tgt returns poison where @src returns a value of ten or more.
define i8 @src(i8 %x) {
  ret i8 %x
}
define range(i8 0, 10) i8 @tgt(i8 %x) {
  ret i8 %x
}

;; range result correct
; The out-of-range arm would be returned as poison, so the other arm can stand for both.
define range(i8 0, 10) i8 @src(i1 %c) {
  %s = select i1 %c, i8 9, i8 10
  ret i8 %s
}
define i8 @tgt(i1 %c) {
  ret i8 9
}

;; range call-argument wrong
; The callee gets poison from @tgt where it got a value of ten or more from @src.
declare void @use(i8)
define void @src(i8 %x) {
  call void @use(i8 %x)
  ret void
}
define void @tgt(i8 %x) {
  call void @use(i8 range(i8 0, 10) %x)
  ret void
}

;; range call-argument correct
; The out-of-range arm would be passed as poison, so the other arm can stand for both.
declare void @use(i8)
define void @src(i1 %c) {
  %s = select i1 %c, i8 9, i8 10
  call void @use(i8 range(i8 0, 10) %s)
  ret void
}
define void @tgt(i1 %c) {
  call void @use(i8 9)
  ret void
}

;; range call-result wrong
; The callee may return a value of ten or more, which only @tgt turns into poison.
declare i8 @get()
define i8 @src() {
  %x = call i8 @get()
  ret i8 %x
}
define i8 @tgt() {
  %x = call range(i8 0, 10) i8 @get()
  ret i8 %x
}

;; range call-result correct
; A value of ten or more from the callee becomes poison, so the comparison folds to true.
declare i8 @get()
define i1 @src() {
  %x = call range(i8 0, 10) i8 @get()
  %r = icmp ult i8 %x, 10
  ret i1 %r
}
define i1 @tgt() {
  %x = call i8 @get()
  ret i1 true
}

;; readnone parameter wrong
; The argument is read through, which is undefined in @tgt.
define i32 @src(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr readnone %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

;; readnone parameter correct
; The path that reads through the argument is undefined, so it can go.
define i32 @src(ptr readnone %p, i1 %c) {
  br i1 %c, label %read, label %skip
read:
  %v = load i32, ptr %p, align 1
  ret i32 %v
skip:
  ret i32 0
}
define i32 @tgt(ptr %p, i1 %c) {
  ret i32 0
}

;; readnone call-argument wrong
; The helper reads through the argument, which is undefined in @tgt.
define i32 @read(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @src() {
  %a = alloca i32
  store i32 1, ptr %a
  %v = call i32 @read(ptr %a)
  ret i32 %v
}
define i32 @tgt() {
  %a = alloca i32
  store i32 1, ptr %a
  %v = call i32 @read(ptr readnone %a)
  ret i32 %v
}

;; readnone call-argument correct
; The callee neither reads nor writes the local, so the store and the load both go.
declare void @use(ptr)
define i32 @src() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @use(ptr readnone captures(none) %a)
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @tgt() {
  %a = alloca i32
  call void @use(ptr readnone captures(none) %a)
  ret i32 1
}

;; readonly parameter wrong
; The argument is written through, which is undefined in @tgt.
define void @src(ptr %p) {
  store i32 1, ptr %p
  ret void
}
define void @tgt(ptr readonly %p) {
  store i32 1, ptr %p
  ret void
}

;; readonly parameter correct
; The path that writes through the argument is undefined, so it can go.
define void @src(ptr readonly %p, i1 %c) {
  br i1 %c, label %then, label %done
then:
  store i32 1, ptr %p
  br label %done
done:
  ret void
}
define void @tgt(ptr %p, i1 %c) {
  ret void
}

;; readonly call-argument wrong
; The helper writes through the argument, which is undefined in @tgt.
@g = global i32 0, align 4
define void @set(ptr %p) {
  store i32 1, ptr %p
  ret void
}
define void @src() {
  call void @set(ptr @g)
  ret void
}
define void @tgt() {
  call void @set(ptr readonly @g)
  ret void
}

;; readonly call-argument correct
; The callee cannot change the local, so the load folds.
declare void @use(ptr)
define i32 @src() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @use(ptr readonly captures(none) %a)
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @tgt() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @use(ptr readonly captures(none) %a)
  ret i32 1
}

;; returned parameter wrong
; The result is one more than the argument that @tgt claims to return.
define i32 @src(i32 %x) {
  %r = add i32 %x, 1
  ret i32 %r
}
define i32 @tgt(i32 returned %x) {
  %r = add i32 %x, 1
  ret i32 %r
}

;; returned parameter correct
; The result is promised to be the argument, so the argument is returned directly.
declare i32 @get(i32)
define i32 @src(i32 noundef returned %x) {
  %r = call i32 @get(i32 %x)
  ret i32 %r
}
define i32 @tgt(i32 noundef %x) {
  %r = call i32 @get(i32 %x)
  ret i32 %x
}

;; returned call-argument wrong
; The helper returns one more than the argument that @tgt claims it returns.
define i32 @next(i32 %x) {
  %r = add i32 %x, 1
  ret i32 %r
}
define i32 @src(i32 %x) {
  %r = call i32 @next(i32 %x)
  ret i32 %r
}
define i32 @tgt(i32 %x) {
  %r = call i32 @next(i32 returned %x)
  ret i32 %r
}

;; returned call-argument correct
; This call returns its argument, so the result folds.
declare i32 @get(i32)
define i32 @src() {
  %r = call i32 @get(i32 returned 7)
  ret i32 %r
}
define i32 @tgt() {
  %r = call i32 @get(i32 7)
  ret i32 7
}

;; speculatable function wrong
; The function writes a global, while @tgt claims to do nothing but compute a result.
@g = global i32 0, align 4
define void @src() {
  store i32 1, ptr @g
  ret void
}
define void @tgt() speculatable {
  store i32 1, ptr @g
  ret void
}

;; speculatable function correct
; The pure callee is declared free of undefined behavior, so it can run before the branch.
declare i32 @get(i32) speculatable nosync nounwind willreturn memory(none)
define i32 @src(i32 noundef %x, i1 %c) {
  br i1 %c, label %then, label %skip
then:
  %v = call i32 @get(i32 %x)
  ret i32 %v
skip:
  ret i32 0
}
define i32 @tgt(i32 noundef %x, i1 %c) {
  %v = call i32 @get(i32 %x)
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}

;; sret parameter wrong
; Callers pass the argument as the place for the returned value, and @tgt no longer takes it that way.
define void @src(ptr sret(i32) %p, i32 %x) {
  %d = mul i32 %x, 2
  store i32 %d, ptr %p
  ret void
}
define void @tgt(ptr %p, i32 %x) {
  %d = mul i32 %x, 2
  store i32 %d, ptr %p
  ret void
}

;; sret parameter correct
; A doubling becomes a shift, and the parameter is passed as before.
define void @src(ptr sret(i32) %p, i32 %x) {
  %d = mul i32 %x, 2
  store i32 %d, ptr %p
  ret void
}
define void @tgt(ptr sret(i32) %p, i32 %x) {
  %d = shl i32 %x, 1
  store i32 %d, ptr %p
  ret void
}

;; sret call-argument wrong
; The callee takes the argument as the place for the returned value, and the call in @tgt no longer agrees.
@g = global i32 0, align 4
declare void @use(ptr sret(i32), i32)
define void @src(i32 %x) {
  %d = mul i32 %x, 2
  call void @use(ptr sret(i32) @g, i32 %d)
  ret void
}
define void @tgt(i32 %x) {
  %d = mul i32 %x, 2
  call void @use(ptr @g, i32 %d)
  ret void
}

;; sret call-argument correct
; A doubling becomes a shift, and the call still agrees with the declaration.
@g = global i32 0, align 4
declare void @use(ptr sret(i32), i32)
define void @src(i32 %x) {
  %d = mul i32 %x, 2
  call void @use(ptr sret(i32) @g, i32 %d)
  ret void
}
define void @tgt(i32 %x) {
  %d = shl i32 %x, 1
  call void @use(ptr sret(i32) @g, i32 %d)
  ret void
}

;; vscale_range function wrong
; @src works for every vscale, and @tgt assumes that it is four.
declare i32 @llvm.vscale.i32()
define i32 @src() {
  %v = call i32 @llvm.vscale.i32()
  ret i32 %v
}
define i32 @tgt() vscale_range(4,4) {
  %v = call i32 @llvm.vscale.i32()
  ret i32 %v
}

;; vscale_range function correct
; The range holds one value, so vscale folds to it.
declare i32 @llvm.vscale.i32()
define i32 @src() vscale_range(2,2) {
  %v = call i32 @llvm.vscale.i32()
  ret i32 %v
}
define i32 @tgt() {
  ret i32 2
}

;; vscale_range call unchecked
; @src works for every vscale, and the call in @tgt assumes that it is four.
declare i32 @llvm.vscale.i32()
define i32 @scale() {
  %v = call i32 @llvm.vscale.i32()
  ret i32 %v
}
define i32 @src() {
  %v = call i32 @scale()
  ret i32 %v
}
define i32 @tgt() {
  %v = call i32 @scale() vscale_range(4,4)
  ret i32 %v
}

;; vscale_range call correct
; The range on the call holds one value, so the helper's result folds to it.
declare i32 @llvm.vscale.i32()
define i32 @scale() {
  %v = call i32 @llvm.vscale.i32()
  ret i32 %v
}
define i32 @src() {
  %v = call i32 @scale() vscale_range(2,2)
  ret i32 %v
}
define i32 @tgt() {
  ret i32 2
}

;; willreturn function wrong
; The callee may never come back, which is undefined only in @tgt.
declare void @ext()
define void @src() {
  call void @ext()
  ret void
}
define void @tgt() willreturn {
  call void @ext()
  ret void
}

;; willreturn function correct
; All the callee could do is hang, and this function may not, so the call can go.
declare void @ext() nosync nounwind memory(none)
define void @src() willreturn {
  call void @ext()
  ret void
}
define void @tgt() {
  ret void
}

;; willreturn call wrong
; The callee may never come back, which is undefined only in @tgt.
declare void @ext()
define void @src() {
  call void @ext()
  ret void
}
define void @tgt() {
  call void @ext() willreturn
  ret void
}

;; willreturn call correct
; All the callee could do is hang, and this call may not, so it can go.
declare void @ext() nosync nounwind memory(none)
define void @src() {
  call void @ext() willreturn
  ret void
}
define void @tgt() {
  ret void
}

;; writable parameter wrong
; A pointer to constant memory is fine for @src, but @tgt writes to it on entry.
define i8 @src(ptr dereferenceable(1) %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt(ptr writable dereferenceable(1) %p) {
  %v = load i8, ptr %p
  ret i8 %v
}

;; writable parameter correct
; The byte is written back on entry anyway, so the store can be made unconditional.
define void @src(ptr writable dereferenceable(1) %p, i1 %c) {
  br i1 %c, label %then, label %done
then:
  store i8 1, ptr %p
  br label %done
done:
  ret void
}
define void @tgt(ptr writable dereferenceable(1) %p, i1 %c) {
  %old = load i8, ptr %p
  %new = select i1 %c, i8 1, i8 %old
  store i8 %new, ptr %p
  ret void
}

;; writable call-argument wrong
; The call in @tgt implies a write to a constant.
@one = constant i8 1
declare void @use(ptr)
define void @src() {
  call void @use(ptr dereferenceable(1) @one)
  ret void
}
define void @tgt() {
  call void @use(ptr writable dereferenceable(1) @one)
  ret void
}

;; writable call-argument correct
; The call writes the byte back anyway, so doing so just before it adds no trap and no race.
declare void @use(ptr)
define void @src(ptr %p) {
  call void @use(ptr writable dereferenceable(1) %p)
  ret void
}
define void @tgt(ptr %p) {
  %old = load i8, ptr %p
  store i8 %old, ptr %p
  call void @use(ptr writable dereferenceable(1) %p)
  ret void
}

;; writeonly parameter wrong
; The caller's data is read and returned, which @tgt promises cannot be observed.
define i32 @src(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr writeonly %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

;; writeonly parameter correct
; A read ahead of any write gives poison, so any constant will do.
define i32 @src(ptr writeonly %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  ret i32 0
}

;; writeonly call-argument wrong
; The helper returns what it reads through the argument, which @tgt rules out.
define i32 @read(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @src() {
  %a = alloca i32
  store i32 1, ptr %a
  %v = call i32 @read(ptr %a)
  ret i32 %v
}
define i32 @tgt() {
  %a = alloca i32
  store i32 1, ptr %a
  %v = call i32 @read(ptr writeonly %a)
  ret i32 %v
}

;; writeonly call-argument correct
; The callee cannot see the local's old contents and nobody else reads them, so the store is dead.
declare void @use(ptr)
define void @src() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @use(ptr writeonly captures(none) %a)
  ret void
}
define void @tgt() {
  %a = alloca i32
  call void @use(ptr writeonly captures(none) %a)
  ret void
}

;; inreg parameter wrong
; Callers pass the argument by the target's special register rule, and @tgt no longer takes it that way.
define i8 @src(i8 inreg %x) {
  %d = mul i8 %x, 2
  ret i8 %d
}
define i8 @tgt(i8 %x) {
  %d = mul i8 %x, 2
  ret i8 %d
}

;; inreg parameter correct
; A doubling becomes a shift, and the parameter is passed as before.
define i8 @src(i8 inreg %x) {
  %d = mul i8 %x, 2
  ret i8 %d
}
define i8 @tgt(i8 inreg %x) {
  %d = shl i8 %x, 1
  ret i8 %d
}

;; inreg result wrong
; Callers expect the result by the target's special register rule, and @tgt no longer gives it that way.
define inreg i8 @src(i8 %x) {
  ret i8 %x
}
define i8 @tgt(i8 %x) {
  ret i8 %x
}

;; inreg result correct
; A doubling becomes a shift, and the result is returned as before.
define inreg i8 @src(i8 %x) {
  %d = mul i8 %x, 2
  ret i8 %d
}
define inreg i8 @tgt(i8 %x) {
  %d = shl i8 %x, 1
  ret i8 %d
}

;; inreg call-argument wrong
; The callee takes the argument by the target's special register rule, and the call in @tgt no longer agrees.
declare void @use(i8 inreg)
define void @src(i8 %x) {
  %d = mul i8 %x, 2
  call void @use(i8 inreg %d)
  ret void
}
define void @tgt(i8 %x) {
  %d = mul i8 %x, 2
  call void @use(i8 %d)
  ret void
}

;; inreg call-argument correct
; A doubling becomes a shift, and the call still agrees with the declaration.
declare void @use(i8 inreg)
define void @src(i8 %x) {
  %d = mul i8 %x, 2
  call void @use(i8 inreg %d)
  ret void
}
define void @tgt(i8 %x) {
  %d = shl i8 %x, 1
  call void @use(i8 inreg %d)
  ret void
}

;; inreg call-result wrong
; The callee gives its result by the target's special register rule, and the call in @tgt no longer agrees.
declare inreg i8 @get()
define i8 @src() {
  %x = call inreg i8 @get()
  ret i8 %x
}
define i8 @tgt() {
  %x = call i8 @get()
  ret i8 %x
}

;; inreg call-result correct
; A doubling becomes a shift, and the call still agrees with the declaration.
declare inreg i8 @get()
define i8 @src() {
  %x = call inreg i8 @get()
  %d = mul i8 %x, 2
  ret i8 %d
}
define i8 @tgt() {
  %x = call inreg i8 @get()
  %d = shl i8 %x, 1
  ret i8 %d
}

;; nest parameter wrong
; Callers pass the argument as the static chain, and @tgt no longer takes it that way.
define void @src(ptr nest %p, i32 %x) {
  %d = mul i32 %x, 2
  store i32 %d, ptr %p
  ret void
}
define void @tgt(ptr %p, i32 %x) {
  %d = mul i32 %x, 2
  store i32 %d, ptr %p
  ret void
}

;; nest parameter correct
; A doubling becomes a shift, and the parameter is passed as before.
define void @src(ptr nest %p, i32 %x) {
  %d = mul i32 %x, 2
  store i32 %d, ptr %p
  ret void
}
define void @tgt(ptr nest %p, i32 %x) {
  %d = shl i32 %x, 1
  store i32 %d, ptr %p
  ret void
}

;; nest call-argument wrong
; The callee takes the argument as the static chain, and the call in @tgt no longer agrees.
@g = global i32 0, align 4
declare void @use(ptr nest, i32)
define void @src(i32 %x) {
  %d = mul i32 %x, 2
  call void @use(ptr nest @g, i32 %d)
  ret void
}
define void @tgt(i32 %x) {
  %d = mul i32 %x, 2
  call void @use(ptr @g, i32 %d)
  ret void
}

;; nest call-argument correct
; A doubling becomes a shift, and the call still agrees with the declaration.
@g = global i32 0, align 4
declare void @use(ptr nest, i32)
define void @src(i32 %x) {
  %d = mul i32 %x, 2
  call void @use(ptr nest @g, i32 %d)
  ret void
}
define void @tgt(i32 %x) {
  %d = shl i32 %x, 1
  call void @use(ptr nest @g, i32 %d)
  ret void
}

;; signext parameter wrong
; Callers pass the argument widened with its sign bit, and @tgt no longer takes it that way.
define i8 @src(i8 signext %x) {
  %d = mul i8 %x, 2
  ret i8 %d
}
define i8 @tgt(i8 %x) {
  %d = mul i8 %x, 2
  ret i8 %d
}

;; signext parameter correct
; A doubling becomes a shift, and the parameter is passed as before.
define i8 @src(i8 signext %x) {
  %d = mul i8 %x, 2
  ret i8 %d
}
define i8 @tgt(i8 signext %x) {
  %d = shl i8 %x, 1
  ret i8 %d
}

;; signext result wrong
; Callers expect the result widened with its sign bit, and @tgt no longer gives it that way.
define signext i8 @src(i8 %x) {
  ret i8 %x
}
define i8 @tgt(i8 %x) {
  ret i8 %x
}

;; signext result correct
; A doubling becomes a shift, and the result is returned as before.
define signext i8 @src(i8 %x) {
  %d = mul i8 %x, 2
  ret i8 %d
}
define signext i8 @tgt(i8 %x) {
  %d = shl i8 %x, 1
  ret i8 %d
}

;; signext call-argument wrong
; The callee takes the argument widened with its sign bit, and the call in @tgt no longer agrees.
declare void @use(i8 signext)
define void @src(i8 %x) {
  %d = mul i8 %x, 2
  call void @use(i8 signext %d)
  ret void
}
define void @tgt(i8 %x) {
  %d = mul i8 %x, 2
  call void @use(i8 %d)
  ret void
}

;; signext call-argument correct
; A doubling becomes a shift, and the call still agrees with the declaration.
declare void @use(i8 signext)
define void @src(i8 %x) {
  %d = mul i8 %x, 2
  call void @use(i8 signext %d)
  ret void
}
define void @tgt(i8 %x) {
  %d = shl i8 %x, 1
  call void @use(i8 signext %d)
  ret void
}

;; signext call-result wrong
; The callee gives its result widened with its sign bit, and the call in @tgt no longer agrees.
declare signext i8 @get()
define i8 @src() {
  %x = call signext i8 @get()
  ret i8 %x
}
define i8 @tgt() {
  %x = call i8 @get()
  ret i8 %x
}

;; signext call-result correct
; A doubling becomes a shift, and the call still agrees with the declaration.
declare signext i8 @get()
define i8 @src() {
  %x = call signext i8 @get()
  %d = mul i8 %x, 2
  ret i8 %d
}
define i8 @tgt() {
  %x = call signext i8 @get()
  %d = shl i8 %x, 1
  ret i8 %d
}

;; swiftasync parameter wrong
; Callers pass the argument as the asynchronous context, and @tgt no longer takes it that way.
define void @src(ptr swiftasync %p, i32 %x) {
  %d = mul i32 %x, 2
  store i32 %d, ptr %p
  ret void
}
define void @tgt(ptr %p, i32 %x) {
  %d = mul i32 %x, 2
  store i32 %d, ptr %p
  ret void
}

;; swiftasync parameter correct
; A doubling becomes a shift, and the parameter is passed as before.
define void @src(ptr swiftasync %p, i32 %x) {
  %d = mul i32 %x, 2
  store i32 %d, ptr %p
  ret void
}
define void @tgt(ptr swiftasync %p, i32 %x) {
  %d = shl i32 %x, 1
  store i32 %d, ptr %p
  ret void
}

;; swiftasync call-argument wrong
; The callee takes the argument as the asynchronous context, and the call in @tgt no longer agrees.
@g = global i32 0, align 4
declare void @use(ptr swiftasync, i32)
define void @src(i32 %x) {
  %d = mul i32 %x, 2
  call void @use(ptr swiftasync @g, i32 %d)
  ret void
}
define void @tgt(i32 %x) {
  %d = mul i32 %x, 2
  call void @use(ptr @g, i32 %d)
  ret void
}

;; swiftasync call-argument correct
; A doubling becomes a shift, and the call still agrees with the declaration.
@g = global i32 0, align 4
declare void @use(ptr swiftasync, i32)
define void @src(i32 %x) {
  %d = mul i32 %x, 2
  call void @use(ptr swiftasync @g, i32 %d)
  ret void
}
define void @tgt(i32 %x) {
  %d = shl i32 %x, 1
  call void @use(ptr swiftasync @g, i32 %d)
  ret void
}

;; swiftself parameter wrong
; Callers pass the argument as the self context, and @tgt no longer takes it that way.
define void @src(ptr swiftself %p, i32 %x) {
  %d = mul i32 %x, 2
  store i32 %d, ptr %p
  ret void
}
define void @tgt(ptr %p, i32 %x) {
  %d = mul i32 %x, 2
  store i32 %d, ptr %p
  ret void
}

;; swiftself parameter correct
; A doubling becomes a shift, and the parameter is passed as before.
define void @src(ptr swiftself %p, i32 %x) {
  %d = mul i32 %x, 2
  store i32 %d, ptr %p
  ret void
}
define void @tgt(ptr swiftself %p, i32 %x) {
  %d = shl i32 %x, 1
  store i32 %d, ptr %p
  ret void
}

;; swiftself call-argument wrong
; The callee takes the argument as the self context, and the call in @tgt no longer agrees.
@g = global i32 0, align 4
declare void @use(ptr swiftself, i32)
define void @src(i32 %x) {
  %d = mul i32 %x, 2
  call void @use(ptr swiftself @g, i32 %d)
  ret void
}
define void @tgt(i32 %x) {
  %d = mul i32 %x, 2
  call void @use(ptr @g, i32 %d)
  ret void
}

;; swiftself call-argument correct
; A doubling becomes a shift, and the call still agrees with the declaration.
@g = global i32 0, align 4
declare void @use(ptr swiftself, i32)
define void @src(i32 %x) {
  %d = mul i32 %x, 2
  call void @use(ptr swiftself @g, i32 %d)
  ret void
}
define void @tgt(i32 %x) {
  %d = shl i32 %x, 1
  call void @use(ptr swiftself @g, i32 %d)
  ret void
}

;; zeroext parameter wrong
; Callers pass the argument widened with zeros, and @tgt no longer takes it that way.
define i8 @src(i8 zeroext %x) {
  %d = mul i8 %x, 2
  ret i8 %d
}
define i8 @tgt(i8 %x) {
  %d = mul i8 %x, 2
  ret i8 %d
}

;; zeroext parameter correct
; A doubling becomes a shift, and the parameter is passed as before.
define i8 @src(i8 zeroext %x) {
  %d = mul i8 %x, 2
  ret i8 %d
}
define i8 @tgt(i8 zeroext %x) {
  %d = shl i8 %x, 1
  ret i8 %d
}

;; zeroext result wrong
; Callers expect the result widened with zeros, and @tgt no longer gives it that way.
define zeroext i8 @src(i8 %x) {
  ret i8 %x
}
define i8 @tgt(i8 %x) {
  ret i8 %x
}

;; zeroext result correct
; A doubling becomes a shift, and the result is returned as before.
define zeroext i8 @src(i8 %x) {
  %d = mul i8 %x, 2
  ret i8 %d
}
define zeroext i8 @tgt(i8 %x) {
  %d = shl i8 %x, 1
  ret i8 %d
}

;; zeroext call-argument wrong
; The callee takes the argument widened with zeros, and the call in @tgt no longer agrees.
declare void @use(i8 zeroext)
define void @src(i8 %x) {
  %d = mul i8 %x, 2
  call void @use(i8 zeroext %d)
  ret void
}
define void @tgt(i8 %x) {
  %d = mul i8 %x, 2
  call void @use(i8 %d)
  ret void
}

;; zeroext call-argument correct
; A doubling becomes a shift, and the call still agrees with the declaration.
declare void @use(i8 zeroext)
define void @src(i8 %x) {
  %d = mul i8 %x, 2
  call void @use(i8 zeroext %d)
  ret void
}
define void @tgt(i8 %x) {
  %d = shl i8 %x, 1
  call void @use(i8 zeroext %d)
  ret void
}

;; zeroext call-result wrong
; The callee gives its result widened with zeros, and the call in @tgt no longer agrees.
declare zeroext i8 @get()
define i8 @src() {
  %x = call zeroext i8 @get()
  ret i8 %x
}
define i8 @tgt() {
  %x = call i8 @get()
  ret i8 %x
}

;; zeroext call-result correct
; A doubling becomes a shift, and the call still agrees with the declaration.
declare zeroext i8 @get()
define i8 @src() {
  %x = call zeroext i8 @get()
  %d = mul i8 %x, 2
  ret i8 %d
}
define i8 @tgt() {
  %x = call zeroext i8 @get()
  %d = shl i8 %x, 1
  ret i8 %d
}
;; allocalign call-argument wrong
; The callee may return any address, which only @tgt takes to be aligned.
declare ptr @get(i64)
define ptr @src() {
  %p = call ptr @get(i64 4096)
  ret ptr %p
}
define ptr @tgt() {
  %p = call ptr @get(i64 allocalign 4096)
  ret ptr %p
}
;; allockind call wrong
; Only @tgt takes the call for an allocation, which has no other effect.
declare noalias ptr @get(i64) allocsize(0)
define void @src() {
  %p = call ptr @get(i64 4)
  ret void
}
define void @tgt() {
  %p = call ptr @get(i64 4) allockind("alloc,zeroed")
  ret void
}
;; allockind function correct
; A new block of this kind holds zeros.
declare noalias nonnull ptr @get(i64) allocsize(0) allockind("alloc,zeroed")
define i8 @src() {
  %p = call ptr @get(i64 4)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt() {
  ret i8 0
}
;; allocptr call-argument wrong
; The mark moves to the block that is still to be read.
declare noalias nonnull ptr @get(i64) allocsize(0) allockind("alloc,zeroed")
declare void @release(ptr, ptr) allockind("free")
define i8 @src() {
  %p = call ptr @get(i64 4)
  %q = call ptr @get(i64 4)
  call void @release(ptr allocptr %p, ptr %q)
  %v = load i8, ptr %q
  ret i8 %v
}
define i8 @tgt() {
  %p = call ptr @get(i64 4)
  %q = call ptr @get(i64 4)
  call void @release(ptr %p, ptr allocptr %q)
  %v = load i8, ptr %q
  ret i8 %v
}
;; allocsize call wrong
; The size is now that of the smaller argument.
declare noalias nonnull ptr @get(i64, i64) allockind("alloc,zeroed")
define i8 @src() {
  %p = call ptr @get(i64 8, i64 2) allocsize(0)
  %q = getelementptr i8, ptr %p, i64 4
  %v = load i8, ptr %q
  ret i8 %v
}
define i8 @tgt() {
  %p = call ptr @get(i64 8, i64 2) allocsize(1)
  %q = getelementptr i8, ptr %p, i64 4
  %v = load i8, ptr %q
  ret i8 %v
}
;; nobuiltin call wrong
; The program's own function is called in @src, and may do anything.
declare i32 @abs(i32)
define i32 @src() {
  %n = call i32 @abs(i32 -3) nobuiltin
  ret i32 %n
}
define i32 @tgt() {
  ret i32 3
}
