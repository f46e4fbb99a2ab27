; passes: slp-vectorizer
; options: -slp-threshold=-100
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Invalid types!
; what: Loads through pointers of two address spaces are gathered into one vector of addresses
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(ptr %p, i32 %x, i32 %y) #0 {
  %addrspacecast = addrspacecast ptr %p to ptr addrspace(1)
  %gep = getelementptr i32, ptr addrspace(1) %addrspacecast, i64 0
  %load = load i32, ptr addrspace(1) %gep, align 4
  %load2 = load i32, ptr %p, align 4
  %load3 = load i32, ptr %p, align 4
  %load4 = load i32, ptr %p, align 4
  %sub = sub i32 %y, %load2
  %sub2 = sub i32 %x, %load
  %sub3 = sub i32 0, %load3
  %sub4 = sub i32 0, %load4
  %gep2 = getelementptr i32, ptr %p, i64 1
  %gep3 = getelementptr i32, ptr %p, i64 2
  %gep4 = getelementptr i32, ptr %p, i64 -1
  store i32 %sub, ptr %p, align 4
  store i32 %sub2, ptr %gep2, align 4
  store i32 %sub3, ptr %gep3, align 4
  store i32 %sub4, ptr %gep4, align 4
  ret void
}

attributes #0 = { "target-cpu"="x86-64-v4" }
