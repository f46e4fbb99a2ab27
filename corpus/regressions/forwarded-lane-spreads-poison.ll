; passes: gvn
; kind: miscompile
; severity: fine-print
; live: 22.1.8 23.1.3
; thread: https://github.com/llvm/llvm-project/issues/209935
; what: A stored lane is forwarded through a bitcast, so another lane's poison spoils it
; witness: <-1, poison> -> -1 vs poison
target triple = "x86_64-pc-linux-gnu"

@g = global <8 x i8> zeroinitializer

define i8 @f(<2 x i8> %x) {
  store <2 x i8> %x, ptr @g, align 8
  %load = load i8, ptr @g, align 4
  ret i8 %load
}
