; codegen: -mtriple=x86_64-pc-linux-gnu -O2 -global-isel -global-isel-abort=0
; kind: miscompile
; severity: wrong-value
; live: 22.1.8
; what: A global's entry in the GOT is taken for its address
; witness: () -> what @g holds vs SIGSEGV
@g = global i32 0

define i8 @f() {
  %load = load i8, ptr @g, align 4
  ret i8 %load
}
