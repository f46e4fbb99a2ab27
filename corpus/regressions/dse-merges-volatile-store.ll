; passes: dse
; kind: miscompile
; what: A volatile store is merged into a plain one
; thread: https://github.com/llvm/llvm-project/issues/199728
; live: 22.1.8
; witness: any p -> a volatile store vs none
; note: The volatile byte is merged into the wider store before it.
define void @f(ptr %p) {
  store i32 0, ptr %p
  %second = getelementptr inbounds i8, ptr %p, i64 1
  store volatile i8 7, ptr %second
  ret void
}
