; passes: dse
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A `memset` is shortened, and its length keeps its `range`
; witness: %p = m0, %x = 0 -> void vs undefined behaviour: a size that is poison or undef
target triple = "x86_64-pc-linux-gnu"

define void @f(ptr %p, i32 %x) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 range(i64 10, -1) 16, i1 false)
  %gep = getelementptr i8, ptr %p, i64 12
  store i32 %x, ptr %gep, align 4
  store i32 0, ptr %p, align 4
  ret void
}
