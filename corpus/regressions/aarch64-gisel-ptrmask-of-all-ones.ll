; codegen: -mtriple=aarch64-unknown-linux-gnu -O1 -mattr=+fullfp16,+lse -global-isel -global-isel-abort=0
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: invalid logical immediate
; what: A mask of all ones is encoded as a logical immediate, which it cannot be
define ptr @f(ptr %p) {
  %ptrmask = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -1)
  ret ptr %ptrmask
}
