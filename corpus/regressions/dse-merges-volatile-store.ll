; passes: dse
; kind: miscompile
; severity: wrong-value
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/issues/199728
; what: A volatile store is merged into a plain one
; witness: any p -> a volatile store vs none
define void @f(ptr %p) {
  store i32 0, ptr %p
  %second = getelementptr inbounds i8, ptr %p, i64 1
  store volatile i8 7, ptr %second
  ret void
}
