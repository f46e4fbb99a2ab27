; passes: early-cse
; kind: invalid-ir
; severity: crash
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/issues/181695
; what: The constant folder gives a difference of two addresses, cast to vectors, the wrong type
; witness: () -> zeros vs a <4 x i64>
target triple = "x86_64-pc-linux-gnu"

@g = global [32 x i32] zeroinitializer

define <4 x i16> @f() {
  %ptrtoint = ptrtoint ptr @g to i64
  %bitcast = bitcast i64 %ptrtoint to <4 x i16>
  %bitcast2 = bitcast i64 %ptrtoint to <4 x i16>
  %sub = sub <4 x i16> %bitcast, %bitcast2
  ret <4 x i16> %sub
}
