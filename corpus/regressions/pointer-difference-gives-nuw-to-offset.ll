; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A `sub nuw` of two addresses gives `nuw` to the offset's `shl`, which has other users
; witness: m0+32, -1, -1 -> poison vs undefined behaviour: branch on poison or undef
target triple = "x86_64-pc-linux-gnu"

define i64 @f(ptr %p, i64 %x, i64 %y) {
entry:
  %mul = mul nsw i64 %x, 2
  %gep = getelementptr inbounds i8, ptr %p, i64 %mul
  %ptrtoint = ptrtoint ptr %gep to i64
  %ptrtoint2 = ptrtoint ptr %p to i64
  %sub = sub nuw i64 %ptrtoint, %ptrtoint2
  br label %bb1

bb1:
  %cmp = icmp ult i64 %y, %ptrtoint
  br i1 %cmp, label %bb1, label %bb2

bb2:
  ret i64 %sub
}
