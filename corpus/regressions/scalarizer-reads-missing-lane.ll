; passes: scalarizer
; kind: crash
; severity: crash
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/pull/180359
; what: `extractelement` of a lane that the vector lacks is read beyond an array
define ptr @f(<1 x ptr> %x) {
  %extract = extractelement <1 x ptr> %x, i32 -1
  ret ptr %extract
}
