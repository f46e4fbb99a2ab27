; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A dynamic `objectsize` adds an `assume` about a value that may be poison
; witness: poison -> -1 vs undefined behaviour: a noundef value is poison or undef
target triple = "x86_64-pc-linux-gnu"

@g = constant [17 x i8] zeroinitializer

define i16 @f(i16 %x) {
  %gep = getelementptr i8, ptr @g, i16 %x
  %gep2 = getelementptr i8, ptr %gep, i64 1
  %objectsize = call i16 @llvm.objectsize.i16.p0(ptr %gep2, i1 false, i1 false, i1 true)
  ret i16 %objectsize
}
