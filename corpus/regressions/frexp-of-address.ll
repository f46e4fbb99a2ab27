; passes: instcombine
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: The constant folder dies of SIGSEGV on `frexp` of a vector made from an address
; witness: () -> two vectors vs SIGSEGV in ConstantFoldCall
target triple = "x86_64-pc-linux-gnu"

@g = global [8 x i64] zeroinitializer

define { <8 x half>, <8 x i32> } @f() {
  %ptrtoint = ptrtoint ptr @g to i128
  %bitcast = bitcast i128 %ptrtoint to <8 x half>
  %frexp = call { <8 x half>, <8 x i32> } @llvm.frexp.v8f16.v8i32(<8 x half> %bitcast)
  ret { <8 x half>, <8 x i32> } %frexp
}
