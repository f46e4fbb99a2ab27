;; nuw instruction wrong
; add: unsigned overflow gives a value in @src and poison in @tgt.
define i8 @src(i8 %x, i8 %y) {
  %r = add i8 %x, %y
  ret i8 %r
}
define i8 @tgt(i8 %x, i8 %y) {
  %r = add nuw i8 %x, %y
  ret i8 %r
}

;; nuw instruction correct
; add: without unsigned overflow the result is always above the operand.
define i1 @src(i8 %x) {
  %a = add nuw i8 %x, 1
  %r = icmp ugt i8 %a, %x
  ret i1 %r
}
define i1 @tgt(i8 %x) {
  ret i1 true
}

;; nuw instruction wrong
; sub: unsigned overflow gives a value in @src and poison in @tgt.
define i8 @src(i8 %x, i8 %y) {
  %r = sub i8 %x, %y
  ret i8 %r
}
define i8 @tgt(i8 %x, i8 %y) {
  %r = sub nuw i8 %x, %y
  ret i8 %r
}

;; nuw instruction correct
; sub: without unsigned overflow the result is always below the operand.
define i1 @src(i8 %x) {
  %a = sub nuw i8 %x, 1
  %r = icmp ult i8 %a, %x
  ret i1 %r
}
define i1 @tgt(i8 %x) {
  ret i1 true
}

;; nuw instruction wrong
; mul: unsigned overflow gives a value in @src and poison in @tgt.
define i8 @src(i8 %x, i8 %y) {
  %r = mul i8 %x, %y
  ret i8 %r
}
define i8 @tgt(i8 %x, i8 %y) {
  %r = mul nuw i8 %x, %y
  ret i8 %r
}

;; nuw instruction correct
; mul: the unsigned product fits, so the udiv gives the operand back.
define i8 @src(i8 %x) {
  %a = mul nuw i8 %x, 3
  %r = udiv i8 %a, 3
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  ret i8 %x
}

;; nuw instruction wrong
; shl: a shift that loses the unsigned value gives a value in @src and poison in @tgt.
define i8 @src(i8 %x) {
  %r = shl i8 %x, 2
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  %r = shl nuw i8 %x, 2
  ret i8 %r
}

;; nuw instruction correct
; shl: the shifted unsigned value fits, so the lshr gives the operand back.
define i8 @src(i8 %x) {
  %a = shl nuw i8 %x, 2
  %r = lshr i8 %a, 2
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  ret i8 %x
}

;; nuw instruction wrong
; trunc: an operand outside the unsigned range of a byte gives a value in @src and poison in @tgt.
define i8 @src(i16 %x) {
  %r = trunc i16 %x to i8
  ret i8 %r
}
define i8 @tgt(i16 %x) {
  %r = trunc nuw i16 %x to i8
  ret i8 %r
}

;; nuw instruction correct
; trunc: the unsigned value fits a byte, so the zext gives the operand back.
define i16 @src(i16 %x) {
  %a = trunc nuw i16 %x to i8
  %r = zext i8 %a to i16
  ret i16 %r
}
define i16 @tgt(i16 %x) {
  ret i16 %x
}

;; nuw instruction wrong
; getelementptr: a step of minus one wraps when read as unsigned, so @tgt gives poison.
@g = global [8 x i8] zeroinitializer, align 8
define ptr @src() {
  %p = getelementptr i8, ptr @g, i64 4
  %q = getelementptr i8, ptr %p, i64 -1
  ret ptr %q
}
define ptr @tgt() {
  %p = getelementptr i8, ptr @g, i64 4
  %q = getelementptr nuw i8, ptr %p, i64 -1
  ret ptr %q
}

;; nuw instruction correct
; getelementptr: the address cannot wrap, so it is never below the base.
define i1 @src(ptr %p, i64 %i) {
  %q = getelementptr nuw i8, ptr %p, i64 %i
  %r = icmp uge ptr %q, %p
  ret i1 %r
}
define i1 @tgt(ptr %p, i64 %i) {
  ret i1 true
}

;; nsw instruction wrong
; add: signed overflow gives a value in @src and poison in @tgt.
define i8 @src(i8 %x, i8 %y) {
  %r = add i8 %x, %y
  ret i8 %r
}
define i8 @tgt(i8 %x, i8 %y) {
  %r = add nsw i8 %x, %y
  ret i8 %r
}

;; nsw instruction correct
; add: without signed overflow the result is always above the operand.
define i1 @src(i8 %x) {
  %a = add nsw i8 %x, 1
  %r = icmp sgt i8 %a, %x
  ret i1 %r
}
define i1 @tgt(i8 %x) {
  ret i1 true
}

;; nsw instruction wrong
; sub: signed overflow gives a value in @src and poison in @tgt.
define i8 @src(i8 %x, i8 %y) {
  %r = sub i8 %x, %y
  ret i8 %r
}
define i8 @tgt(i8 %x, i8 %y) {
  %r = sub nsw i8 %x, %y
  ret i8 %r
}

;; nsw instruction correct
; sub: without signed overflow the result is always below the operand.
define i1 @src(i8 %x) {
  %a = sub nsw i8 %x, 1
  %r = icmp slt i8 %a, %x
  ret i1 %r
}
define i1 @tgt(i8 %x) {
  ret i1 true
}

;; nsw instruction wrong
; mul: signed overflow gives a value in @src and poison in @tgt.
define i8 @src(i8 %x, i8 %y) {
  %r = mul i8 %x, %y
  ret i8 %r
}
define i8 @tgt(i8 %x, i8 %y) {
  %r = mul nsw i8 %x, %y
  ret i8 %r
}

;; nsw instruction correct
; mul: the signed product fits, so the sdiv gives the operand back.
define i8 @src(i8 %x) {
  %a = mul nsw i8 %x, 3
  %r = sdiv i8 %a, 3
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  ret i8 %x
}

;; nsw instruction wrong
; shl: a shift that loses the signed value gives a value in @src and poison in @tgt.
define i8 @src(i8 %x) {
  %r = shl i8 %x, 2
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  %r = shl nsw i8 %x, 2
  ret i8 %r
}

;; nsw instruction correct
; shl: the shifted signed value fits, so the ashr gives the operand back.
define i8 @src(i8 %x) {
  %a = shl nsw i8 %x, 2
  %r = ashr i8 %a, 2
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  ret i8 %x
}

;; nsw instruction wrong
; trunc: an operand outside the signed range of a byte gives a value in @src and poison in @tgt.
define i8 @src(i16 %x) {
  %r = trunc i16 %x to i8
  ret i8 %r
}
define i8 @tgt(i16 %x) {
  %r = trunc nsw i16 %x to i8
  ret i8 %r
}

;; nsw instruction correct
; trunc: the signed value fits a byte, so the sext gives the operand back.
define i16 @src(i16 %x) {
  %a = trunc nsw i16 %x to i8
  %r = sext i8 %a to i16
  ret i16 %r
}
define i16 @tgt(i16 %x) {
  ret i16 %x
}

;; exact instruction wrong
; udiv: a remainder gives a value in @src and poison in @tgt.
define i8 @src(i8 %x) {
  %r = udiv i8 %x, 3
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  %r = udiv exact i8 %x, 3
  ret i8 %r
}

;; exact instruction correct
; udiv: nothing is left over, so the mul gives the operand back.
define i8 @src(i8 %x) {
  %a = udiv exact i8 %x, 3
  %r = mul i8 %a, 3
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  ret i8 %x
}

;; exact instruction wrong
; sdiv: a remainder gives a value in @src and poison in @tgt.
define i8 @src(i8 %x) {
  %r = sdiv i8 %x, 3
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  %r = sdiv exact i8 %x, 3
  ret i8 %r
}

;; exact instruction correct
; sdiv: nothing is left over, so the mul gives the operand back.
define i8 @src(i8 %x) {
  %a = sdiv exact i8 %x, 3
  %r = mul i8 %a, 3
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  ret i8 %x
}

;; exact instruction wrong
; lshr: a one shifted out gives a value in @src and poison in @tgt.
define i8 @src(i8 %x) {
  %r = lshr i8 %x, 2
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  %r = lshr exact i8 %x, 2
  ret i8 %r
}

;; exact instruction correct
; lshr: only zeros are shifted out, so the shl gives the operand back.
define i8 @src(i8 %x) {
  %a = lshr exact i8 %x, 2
  %r = shl i8 %a, 2
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  ret i8 %x
}

;; exact instruction wrong
; ashr: a one shifted out gives a value in @src and poison in @tgt.
define i8 @src(i8 %x) {
  %r = ashr i8 %x, 2
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  %r = ashr exact i8 %x, 2
  ret i8 %r
}

;; exact instruction correct
; ashr: only zeros are shifted out, so the shl gives the operand back.
define i8 @src(i8 %x) {
  %a = ashr exact i8 %x, 2
  %r = shl i8 %a, 2
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  ret i8 %x
}

;; disjoint instruction wrong
; or: a bit set in both operands gives a value in @src and poison in @tgt.
define i8 @src(i8 %x, i8 %y) {
  %r = or i8 %x, %y
  ret i8 %r
}
define i8 @tgt(i8 %x, i8 %y) {
  %r = or disjoint i8 %x, %y
  ret i8 %r
}

;; disjoint instruction correct
; or: no bit is shared, so adding gives the same result.
define i8 @src(i8 %x, i8 %y) {
  %r = or disjoint i8 %x, %y
  ret i8 %r
}
define i8 @tgt(i8 %x, i8 %y) {
  %r = add i8 %x, %y
  ret i8 %r
}

;; nneg instruction wrong
; zext: a negative operand gives a value in @src and poison in @tgt.
define i16 @src(i8 %x) {
  %r = zext i8 %x to i16
  ret i16 %r
}
define i16 @tgt(i8 %x) {
  %r = zext nneg i8 %x to i16
  ret i16 %r
}

;; nneg instruction correct
; zext: the sign bit is clear, so sext gives the same result.
define i16 @src(i8 %x) {
  %r = zext nneg i8 %x to i16
  ret i16 %r
}
define i16 @tgt(i8 %x) {
  %r = sext i8 %x to i16
  ret i16 %r
}

;; nneg instruction wrong
; uitofp: a negative operand gives a value in @src and poison in @tgt.
define float @src(i8 %x) {
  %r = uitofp i8 %x to float
  ret float %r
}
define float @tgt(i8 %x) {
  %r = uitofp nneg i8 %x to float
  ret float %r
}

;; nneg instruction correct
; uitofp: the sign bit is clear, so sitofp gives the same result.
define float @src(i8 %x) {
  %r = uitofp nneg i8 %x to float
  ret float %r
}
define float @tgt(i8 %x) {
  %r = sitofp i8 %x to float
  ret float %r
}

;; samesign instruction wrong
; icmp: operands of different signs give an answer in @src and poison in @tgt.
define i1 @src(i8 %x, i8 %y) {
  %r = icmp ult i8 %x, %y
  ret i1 %r
}
define i1 @tgt(i8 %x, i8 %y) {
  %r = icmp samesign ult i8 %x, %y
  ret i1 %r
}

;; samesign instruction correct
; icmp: with equal signs the signed and unsigned orders agree.
define i1 @src(i8 %x, i8 %y) {
  %r = icmp samesign ult i8 %x, %y
  ret i1 %r
}
define i1 @tgt(i8 %x, i8 %y) {
  %r = icmp slt i8 %x, %y
  ret i1 %r
}

;; inbounds instruction wrong
; getelementptr: an offset above eight leaves the global, which gives poison only in @tgt.
@g = global [8 x i8] zeroinitializer, align 8
define ptr @src(i8 %x) {
  %i = zext i8 %x to i64
  %q = getelementptr i8, ptr @g, i64 %i
  ret ptr %q
}
define ptr @tgt(i8 %x) {
  %i = zext i8 %x to i64
  %q = getelementptr inbounds i8, ptr @g, i64 %i
  ret ptr %q
}

;; inbounds instruction correct
; getelementptr: the result stays in the global, so it is never past its end.
@g = global [8 x i8] zeroinitializer, align 8
define i1 @src(i8 %x) {
  %i = zext i8 %x to i64
  %q = getelementptr inbounds i8, ptr @g, i64 %i
  %end = getelementptr i8, ptr @g, i64 8
  %r = icmp ule ptr %q, %end
  ret i1 %r
}
define i1 @tgt(i8 %x) {
  ret i1 true
}

;; nusw instruction wrong
; getelementptr: a large index overflows when scaled by four, which gives poison only in @tgt.
define ptr @src(ptr %p, i64 %i) {
  %q = getelementptr i32, ptr %p, i64 %i
  ret ptr %q
}
define ptr @tgt(ptr %p, i64 %i) {
  %q = getelementptr nusw i32, ptr %p, i64 %i
  ret ptr %q
}

;; nusw instruction correct
; getelementptr: a negative offset cannot wrap below zero, so the result is below the base.
define i1 @src(ptr %p, i64 %x) {
  %i = or i64 %x, -9223372036854775808
  %q = getelementptr nusw i8, ptr %p, i64 %i
  %r = icmp ult ptr %q, %p
  ret i1 %r
}
define i1 @tgt(ptr %p, i64 %x) {
  ret i1 true
}

;; nnan instruction wrong
; fneg: a NaN as an operand gives a value in @src and poison in @tgt.
define float @src(float %x) {
  %a = fneg float %x
  ret float %a
}
define float @tgt(float %x) {
  %a = fneg nnan float %x
  ret float %a
}

;; nnan instruction correct
; fneg: a NaN as the result would be poison, so the test for one folds to false.
define i1 @src(float %x) {
  %a = fneg nnan float %x
  %r = fcmp uno float %a, 0.0
  ret i1 %r
}
define i1 @tgt(float %x) {
  ret i1 false
}

;; nnan instruction wrong
; fadd: a NaN as an operand gives a value in @src and poison in @tgt.
define float @src(float %x, float %y) {
  %a = fadd float %x, %y
  ret float %a
}
define float @tgt(float %x, float %y) {
  %a = fadd nnan float %x, %y
  ret float %a
}

;; nnan instruction correct
; fadd: a NaN as the result would be poison, so the test for one folds to false.
define i1 @src(float %x, float %y) {
  %a = fadd nnan float %x, %y
  %r = fcmp uno float %a, 0.0
  ret i1 %r
}
define i1 @tgt(float %x, float %y) {
  ret i1 false
}

;; nnan instruction wrong
; fsub: a NaN as an operand gives a value in @src and poison in @tgt.
define float @src(float %x, float %y) {
  %a = fsub float %x, %y
  ret float %a
}
define float @tgt(float %x, float %y) {
  %a = fsub nnan float %x, %y
  ret float %a
}

;; nnan instruction correct
; fsub: a NaN as the result would be poison, so the test for one folds to false.
define i1 @src(float %x, float %y) {
  %a = fsub nnan float %x, %y
  %r = fcmp uno float %a, 0.0
  ret i1 %r
}
define i1 @tgt(float %x, float %y) {
  ret i1 false
}

;; nnan instruction wrong
; fmul: a NaN as an operand gives a value in @src and poison in @tgt.
define float @src(float %x, float %y) {
  %a = fmul float %x, %y
  ret float %a
}
define float @tgt(float %x, float %y) {
  %a = fmul nnan float %x, %y
  ret float %a
}

;; nnan instruction correct
; fmul: a NaN as the result would be poison, so the test for one folds to false.
define i1 @src(float %x, float %y) {
  %a = fmul nnan float %x, %y
  %r = fcmp uno float %a, 0.0
  ret i1 %r
}
define i1 @tgt(float %x, float %y) {
  ret i1 false
}

;; nnan instruction wrong
; fdiv: a NaN as an operand gives a value in @src and poison in @tgt.
define float @src(float %x, float %y) {
  %a = fdiv float %x, %y
  ret float %a
}
define float @tgt(float %x, float %y) {
  %a = fdiv nnan float %x, %y
  ret float %a
}

;; nnan instruction correct
; fdiv: a NaN as the result would be poison, so the test for one folds to false.
define i1 @src(float %x, float %y) {
  %a = fdiv nnan float %x, %y
  %r = fcmp uno float %a, 0.0
  ret i1 %r
}
define i1 @tgt(float %x, float %y) {
  ret i1 false
}

;; nnan instruction wrong
; frem: a NaN as an operand gives a value in @src and poison in @tgt.
define float @src(float %x, float %y) {
  %a = frem float %x, %y
  ret float %a
}
define float @tgt(float %x, float %y) {
  %a = frem nnan float %x, %y
  ret float %a
}

;; nnan instruction correct
; frem: a NaN as the result would be poison, so the test for one folds to false.
define i1 @src(float %x, float %y) {
  %a = frem nnan float %x, %y
  %r = fcmp uno float %a, 0.0
  ret i1 %r
}
define i1 @tgt(float %x, float %y) {
  ret i1 false
}

;; nnan instruction wrong
; fptrunc: a NaN as an operand gives a value in @src and poison in @tgt.
define float @src(double %x) {
  %a = fptrunc double %x to float
  ret float %a
}
define float @tgt(double %x) {
  %a = fptrunc nnan double %x to float
  ret float %a
}

;; nnan instruction correct
; fptrunc: a NaN as the result would be poison, so the test for one folds to false.
define i1 @src(double %x) {
  %a = fptrunc nnan double %x to float
  %r = fcmp uno float %a, 0.0
  ret i1 %r
}
define i1 @tgt(double %x) {
  ret i1 false
}

;; nnan instruction wrong
; fpext: a NaN as an operand gives a value in @src and poison in @tgt.
define double @src(float %x) {
  %a = fpext float %x to double
  ret double %a
}
define double @tgt(float %x) {
  %a = fpext nnan float %x to double
  ret double %a
}

;; nnan instruction correct
; fpext: a NaN as the result would be poison, so the test for one folds to false.
define i1 @src(float %x) {
  %a = fpext nnan float %x to double
  %r = fcmp uno double %a, 0.0
  ret i1 %r
}
define i1 @tgt(float %x) {
  ret i1 false
}

;; nnan instruction wrong
; select: a NaN as an operand gives a value in @src and poison in @tgt.
define float @src(i1 %c, float %x, float %y) {
  %a = select i1 %c, float %x, float %y
  ret float %a
}
define float @tgt(i1 %c, float %x, float %y) {
  %a = select nnan i1 %c, float %x, float %y
  ret float %a
}

;; nnan instruction correct
; select: a NaN as the result would be poison, so the test for one folds to false.
define i1 @src(i1 %c, float %x, float %y) {
  %a = select nnan i1 %c, float %x, float %y
  %r = fcmp uno float %a, 0.0
  ret i1 %r
}
define i1 @tgt(i1 %c, float %x, float %y) {
  ret i1 false
}

;; nnan instruction wrong
; phi: a NaN as an operand gives a value in @src and poison in @tgt.
define float @src(i1 %c, float %x, float %y) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %a = phi float [ %x, %then ], [ %y, %entry ]
  ret float %a
}
define float @tgt(i1 %c, float %x, float %y) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %a = phi nnan float [ %x, %then ], [ %y, %entry ]
  ret float %a
}

;; nnan instruction correct
; phi: a NaN as the result would be poison, so the test for one folds to false.
define i1 @src(i1 %c, float %x, float %y) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %a = phi nnan float [ %x, %then ], [ %y, %entry ]
  %r = fcmp uno float %a, 0.0
  ret i1 %r
}
define i1 @tgt(i1 %c, float %x, float %y) {
  ret i1 false
}

;; nnan instruction wrong
; call: a NaN as an operand gives a value in @src and poison in @tgt.
declare float @llvm.sqrt.f32(float)
define float @src(float %x) {
  %a = call float @llvm.sqrt.f32(float %x)
  ret float %a
}
define float @tgt(float %x) {
  %a = call nnan float @llvm.sqrt.f32(float %x)
  ret float %a
}

;; nnan instruction correct
; call: a NaN as the result would be poison, so the test for one folds to false.
declare float @llvm.sqrt.f32(float)
define i1 @src(float %x) {
  %a = call nnan float @llvm.sqrt.f32(float %x)
  %r = fcmp uno float %a, 0.0
  ret i1 %r
}
define i1 @tgt(float %x) {
  ret i1 false
}

;; nnan instruction wrong
; fcmp: a NaN as an operand gives an answer in @src and poison in @tgt.
define i1 @src(float %x, float %y) {
  %r = fcmp olt float %x, %y
  ret i1 %r
}
define i1 @tgt(float %x, float %y) {
  %r = fcmp nnan olt float %x, %y
  ret i1 %r
}

;; nnan instruction correct
; fcmp: without NaNs the ordered and unordered comparisons agree.
define i1 @src(float %x, float %y) {
  %r = fcmp nnan ult float %x, %y
  ret i1 %r
}
define i1 @tgt(float %x, float %y) {
  %r = fcmp olt float %x, %y
  ret i1 %r
}

;; ninf instruction wrong
; fneg: an infinity as an operand gives a value in @src and poison in @tgt.
define float @src(float %x) {
  %a = fneg float %x
  ret float %a
}
define float @tgt(float %x) {
  %a = fneg ninf float %x
  ret float %a
}

;; ninf instruction correct
; fneg: an infinity as the result would be poison, so the test for one folds to false.
define i1 @src(float %x) {
  %a = fneg ninf float %x
  %r = fcmp oeq float %a, 0x7FF0000000000000
  ret i1 %r
}
define i1 @tgt(float %x) {
  ret i1 false
}

;; ninf instruction wrong
; fadd: an infinity as an operand gives a value in @src and poison in @tgt.
define float @src(float %x, float %y) {
  %a = fadd float %x, %y
  ret float %a
}
define float @tgt(float %x, float %y) {
  %a = fadd ninf float %x, %y
  ret float %a
}

;; ninf instruction correct
; fadd: an infinity as the result would be poison, so the test for one folds to false.
define i1 @src(float %x, float %y) {
  %a = fadd ninf float %x, %y
  %r = fcmp oeq float %a, 0x7FF0000000000000
  ret i1 %r
}
define i1 @tgt(float %x, float %y) {
  ret i1 false
}

;; ninf instruction wrong
; fsub: an infinity as an operand gives a value in @src and poison in @tgt.
define float @src(float %x, float %y) {
  %a = fsub float %x, %y
  ret float %a
}
define float @tgt(float %x, float %y) {
  %a = fsub ninf float %x, %y
  ret float %a
}

;; ninf instruction correct
; fsub: an infinity as the result would be poison, so the test for one folds to false.
define i1 @src(float %x, float %y) {
  %a = fsub ninf float %x, %y
  %r = fcmp oeq float %a, 0x7FF0000000000000
  ret i1 %r
}
define i1 @tgt(float %x, float %y) {
  ret i1 false
}

;; ninf instruction wrong
; fmul: an infinity as an operand gives a value in @src and poison in @tgt.
define float @src(float %x, float %y) {
  %a = fmul float %x, %y
  ret float %a
}
define float @tgt(float %x, float %y) {
  %a = fmul ninf float %x, %y
  ret float %a
}

;; ninf instruction correct
; fmul: an infinity as the result would be poison, so the test for one folds to false.
define i1 @src(float %x, float %y) {
  %a = fmul ninf float %x, %y
  %r = fcmp oeq float %a, 0x7FF0000000000000
  ret i1 %r
}
define i1 @tgt(float %x, float %y) {
  ret i1 false
}

;; ninf instruction wrong
; fdiv: an infinity as an operand gives a value in @src and poison in @tgt.
define float @src(float %x, float %y) {
  %a = fdiv float %x, %y
  ret float %a
}
define float @tgt(float %x, float %y) {
  %a = fdiv ninf float %x, %y
  ret float %a
}

;; ninf instruction correct
; fdiv: an infinity as the result would be poison, so the test for one folds to false.
define i1 @src(float %x, float %y) {
  %a = fdiv ninf float %x, %y
  %r = fcmp oeq float %a, 0x7FF0000000000000
  ret i1 %r
}
define i1 @tgt(float %x, float %y) {
  ret i1 false
}

;; ninf instruction wrong
; frem: an infinity as an operand gives a value in @src and poison in @tgt.
define float @src(float %x, float %y) {
  %a = frem float %x, %y
  ret float %a
}
define float @tgt(float %x, float %y) {
  %a = frem ninf float %x, %y
  ret float %a
}

;; ninf instruction correct
; frem: an infinite dividend gives poison, so the remainder is a NaN only when the dividend is.
define i1 @src(float %x) {
  %a = frem ninf float %x, 1.0
  %r = fcmp uno float %a, 0.0
  ret i1 %r
}
define i1 @tgt(float %x) {
  %r = fcmp uno float %x, 0.0
  ret i1 %r
}

;; ninf instruction wrong
; fptrunc: an infinity as an operand gives a value in @src and poison in @tgt.
define float @src(double %x) {
  %a = fptrunc double %x to float
  ret float %a
}
define float @tgt(double %x) {
  %a = fptrunc ninf double %x to float
  ret float %a
}

;; ninf instruction correct
; fptrunc: an infinity as the result would be poison, so the test for one folds to false.
define i1 @src(double %x) {
  %a = fptrunc ninf double %x to float
  %r = fcmp oeq float %a, 0x7FF0000000000000
  ret i1 %r
}
define i1 @tgt(double %x) {
  ret i1 false
}

;; ninf instruction wrong
; fpext: an infinity as an operand gives a value in @src and poison in @tgt.
define double @src(float %x) {
  %a = fpext float %x to double
  ret double %a
}
define double @tgt(float %x) {
  %a = fpext ninf float %x to double
  ret double %a
}

;; ninf instruction correct
; fpext: an infinity as the result would be poison, so the test for one folds to false.
define i1 @src(float %x) {
  %a = fpext ninf float %x to double
  %r = fcmp oeq double %a, 0x7FF0000000000000
  ret i1 %r
}
define i1 @tgt(float %x) {
  ret i1 false
}

;; ninf instruction wrong
; select: an infinity as an operand gives a value in @src and poison in @tgt.
define float @src(i1 %c, float %x, float %y) {
  %a = select i1 %c, float %x, float %y
  ret float %a
}
define float @tgt(i1 %c, float %x, float %y) {
  %a = select ninf i1 %c, float %x, float %y
  ret float %a
}

;; ninf instruction correct
; select: an infinity as the result would be poison, so the test for one folds to false.
define i1 @src(i1 %c, float %x, float %y) {
  %a = select ninf i1 %c, float %x, float %y
  %r = fcmp oeq float %a, 0x7FF0000000000000
  ret i1 %r
}
define i1 @tgt(i1 %c, float %x, float %y) {
  ret i1 false
}

;; ninf instruction wrong
; phi: an infinity as an operand gives a value in @src and poison in @tgt.
define float @src(i1 %c, float %x, float %y) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %a = phi float [ %x, %then ], [ %y, %entry ]
  ret float %a
}
define float @tgt(i1 %c, float %x, float %y) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %a = phi ninf float [ %x, %then ], [ %y, %entry ]
  ret float %a
}

;; ninf instruction correct
; phi: an infinity as the result would be poison, so the test for one folds to false.
define i1 @src(i1 %c, float %x, float %y) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %a = phi ninf float [ %x, %then ], [ %y, %entry ]
  %r = fcmp oeq float %a, 0x7FF0000000000000
  ret i1 %r
}
define i1 @tgt(i1 %c, float %x, float %y) {
  ret i1 false
}

;; ninf instruction wrong
; call: an infinity as an operand gives a value in @src and poison in @tgt.
declare float @llvm.sqrt.f32(float)
define float @src(float %x) {
  %a = call float @llvm.sqrt.f32(float %x)
  ret float %a
}
define float @tgt(float %x) {
  %a = call ninf float @llvm.sqrt.f32(float %x)
  ret float %a
}

;; ninf instruction correct
; call: an infinity as the result would be poison, so the test for one folds to false.
declare float @llvm.sqrt.f32(float)
define i1 @src(float %x) {
  %a = call ninf float @llvm.sqrt.f32(float %x)
  %r = fcmp oeq float %a, 0x7FF0000000000000
  ret i1 %r
}
define i1 @tgt(float %x) {
  ret i1 false
}

;; ninf instruction wrong
; fcmp: an infinity as an operand gives an answer in @src and poison in @tgt.
define i1 @src(float %x, float %y) {
  %r = fcmp olt float %x, %y
  ret i1 %r
}
define i1 @tgt(float %x, float %y) {
  %r = fcmp ninf olt float %x, %y
  ret i1 %r
}

;; ninf instruction correct
; fcmp: only an infinity is above the largest finite float, and it would give poison.
define i1 @src(float %x) {
  %r = fcmp ninf ogt float %x, 0x47EFFFFFE0000000
  ret i1 %r
}
define i1 @tgt(float %x) {
  ret i1 false
}

;; nsz instruction wrong
; fneg: a zero result has a fixed sign in @src and may have either sign in @tgt.
define float @src(float %x) {
  %a = fneg float %x
  ret float %a
}
define float @tgt(float %x) {
  %a = fneg nsz float %x
  ret float %a
}

;; nsz instruction correct
; fneg: the result is a zero whose sign does not count, so positive zero will do.
define float @src(i1 %c) {
  %x = select i1 %c, float 0.0, float -0.0
  %a = fneg nsz float %x
  ret float %a
}
define float @tgt(i1 %c) {
  ret float 0.0
}

;; nsz instruction wrong
; fadd: a zero result has a fixed sign in @src and may have either sign in @tgt.
define float @src(float %x, float %y) {
  %a = fadd float %x, %y
  ret float %a
}
define float @tgt(float %x, float %y) {
  %a = fadd nsz float %x, %y
  ret float %a
}

;; nsz instruction correct
; fadd: adding zero changes only the sign of a negative zero, which does not count.
define float @src(float %x) {
  %a = fadd nsz float %x, 0.0
  ret float %a
}
define float @tgt(float %x) {
  ret float %x
}

;; nsz instruction wrong
; fsub: a zero result has a fixed sign in @src and may have either sign in @tgt.
define float @src(float %x, float %y) {
  %a = fsub float %x, %y
  ret float %a
}
define float @tgt(float %x, float %y) {
  %a = fsub nsz float %x, %y
  ret float %a
}

;; nsz instruction correct
; fsub: subtracting from zero differs from negating only in the sign of a zero.
define float @src(float %x) {
  %a = fsub nsz float 0.0, %x
  ret float %a
}
define float @tgt(float %x) {
  %a = fneg float %x
  ret float %a
}

;; nsz instruction wrong
; fmul: a zero result has a fixed sign in @src and may have either sign in @tgt.
define float @src(float %x, float %y) {
  %a = fmul float %x, %y
  ret float %a
}
define float @tgt(float %x, float %y) {
  %a = fmul nsz float %x, %y
  ret float %a
}

;; nsz instruction correct
; fmul: the result is a zero whose sign does not count, so positive zero will do.
define float @src(i1 %c) {
  %x = select i1 %c, float 0.0, float -0.0
  %a = fmul nsz float %x, 2.0
  ret float %a
}
define float @tgt(i1 %c) {
  ret float 0.0
}

;; nsz instruction wrong
; fdiv: a zero result has a fixed sign in @src and may have either sign in @tgt.
define float @src(float %x, float %y) {
  %a = fdiv float %x, %y
  ret float %a
}
define float @tgt(float %x, float %y) {
  %a = fdiv nsz float %x, %y
  ret float %a
}

;; nsz instruction correct
; fdiv: the result is a zero whose sign does not count, so positive zero will do.
define float @src(i1 %c) {
  %x = select i1 %c, float 0.0, float -0.0
  %a = fdiv nsz float %x, 2.0
  ret float %a
}
define float @tgt(i1 %c) {
  ret float 0.0
}

;; nsz instruction wrong
; frem: a zero result has a fixed sign in @src and may have either sign in @tgt.
define float @src(float %x, float %y) {
  %a = frem float %x, %y
  ret float %a
}
define float @tgt(float %x, float %y) {
  %a = frem nsz float %x, %y
  ret float %a
}

;; nsz instruction correct
; frem: the result is a zero whose sign does not count, so positive zero will do.
define float @src(i1 %c) {
  %x = select i1 %c, float 0.0, float -0.0
  %a = frem nsz float %x, 2.0
  ret float %a
}
define float @tgt(i1 %c) {
  ret float 0.0
}

;; nsz instruction wrong
; fptrunc: a zero result has a fixed sign in @src and may have either sign in @tgt.
define float @src(double %x) {
  %a = fptrunc double %x to float
  ret float %a
}
define float @tgt(double %x) {
  %a = fptrunc nsz double %x to float
  ret float %a
}

;; nsz instruction correct
; fptrunc: the result is a zero whose sign does not count, so positive zero will do.
define float @src(i1 %c) {
  %x = select i1 %c, double 0.0, double -0.0
  %a = fptrunc nsz double %x to float
  ret float %a
}
define float @tgt(i1 %c) {
  ret float 0.0
}

;; nsz instruction wrong
; fpext: a zero result has a fixed sign in @src and may have either sign in @tgt.
define double @src(float %x) {
  %a = fpext float %x to double
  ret double %a
}
define double @tgt(float %x) {
  %a = fpext nsz float %x to double
  ret double %a
}

;; nsz instruction correct
; fpext: the result is a zero whose sign does not count, so positive zero will do.
define double @src(i1 %c) {
  %x = select i1 %c, float 0.0, float -0.0
  %a = fpext nsz float %x to double
  ret double %a
}
define double @tgt(i1 %c) {
  ret double 0.0
}

;; nsz instruction wrong
; select: a zero result has a fixed sign in @src and may have either sign in @tgt.
define float @src(i1 %c, float %x, float %y) {
  %a = select i1 %c, float %x, float %y
  ret float %a
}
define float @tgt(i1 %c, float %x, float %y) {
  %a = select nsz i1 %c, float %x, float %y
  ret float %a
}

;; nsz instruction correct
; select: the result is a zero whose sign does not count, so positive zero will do.
define float @src(i1 %c) {
  %a = select nsz i1 %c, float 0.0, float -0.0
  ret float %a
}
define float @tgt(i1 %c) {
  ret float 0.0
}

;; nsz instruction wrong
; phi: a zero result has a fixed sign in @src and may have either sign in @tgt.
define float @src(i1 %c, float %x, float %y) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %a = phi float [ %x, %then ], [ %y, %entry ]
  ret float %a
}
define float @tgt(i1 %c, float %x, float %y) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %a = phi nsz float [ %x, %then ], [ %y, %entry ]
  ret float %a
}

;; nsz instruction correct
; phi: the result is a zero whose sign does not count, so positive zero will do.
define float @src(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %a = phi nsz float [ 0.0, %then ], [ -0.0, %entry ]
  ret float %a
}
define float @tgt(i1 %c) {
  ret float 0.0
}

;; nsz instruction wrong
; call: a zero result has a fixed sign in @src and may have either sign in @tgt.
declare float @llvm.sqrt.f32(float)
define float @src(float %x) {
  %a = call float @llvm.sqrt.f32(float %x)
  ret float %a
}
define float @tgt(float %x) {
  %a = call nsz float @llvm.sqrt.f32(float %x)
  ret float %a
}

;; nsz instruction correct
; call: the result is a zero whose sign does not count, so positive zero will do.
declare float @llvm.sqrt.f32(float)
define float @src(i1 %c) {
  %x = select i1 %c, float 0.0, float -0.0
  %a = call nsz float @llvm.sqrt.f32(float %x)
  ret float %a
}
define float @tgt(i1 %c) {
  ret float 0.0
}

;; volatile instruction wrong
; load: @tgt makes a volatile access that @src does not.
define i32 @src(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  %v = load volatile i32, ptr %p
  ret i32 %v
}

;; volatile instruction wrong
; load: @tgt loses a volatile access that @src makes.
define i32 @src(ptr %p) {
  %v = load volatile i32, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

;; volatile instruction wrong
; store: @tgt makes a volatile access that @src does not.
define void @src(ptr %p) {
  store i32 1, ptr %p
  ret void
}
define void @tgt(ptr %p) {
  store volatile i32 1, ptr %p
  ret void
}

;; volatile instruction wrong
; store: @tgt loses a volatile access that @src makes.
define void @src(ptr %p) {
  store volatile i32 1, ptr %p
  ret void
}
define void @tgt(ptr %p) {
  store i32 1, ptr %p
  ret void
}

;; volatile instruction wrong
; atomicrmw: @tgt makes a volatile access that @src does not.
define i32 @src(ptr %p) {
  %v = atomicrmw add ptr %p, i32 1 monotonic
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  %v = atomicrmw volatile add ptr %p, i32 1 monotonic
  ret i32 %v
}

;; volatile instruction wrong
; atomicrmw: @tgt loses a volatile access that @src makes.
define i32 @src(ptr %p) {
  %v = atomicrmw volatile add ptr %p, i32 1 monotonic
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  %v = atomicrmw add ptr %p, i32 1 monotonic
  ret i32 %v
}

;; volatile instruction wrong
; cmpxchg: @tgt makes a volatile access that @src does not.
define void @src(ptr %p) {
  %v = cmpxchg ptr %p, i32 0, i32 1 monotonic monotonic
  ret void
}
define void @tgt(ptr %p) {
  %v = cmpxchg volatile ptr %p, i32 0, i32 1 monotonic monotonic
  ret void
}

;; volatile instruction wrong
; cmpxchg: @tgt loses a volatile access that @src makes.
define void @src(ptr %p) {
  %v = cmpxchg volatile ptr %p, i32 0, i32 1 monotonic monotonic
  ret void
}
define void @tgt(ptr %p) {
  %v = cmpxchg ptr %p, i32 0, i32 1 monotonic monotonic
  ret void
}

;; volatile instruction no-correct: it only forbids transformations, so none is legal because of it

;; tail instruction wrong
; call: the helper reads a local of its caller, which the marker rules out.
define i32 @read(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @src() {
  %a = alloca i32
  store i32 1, ptr %a
  %v = call i32 @read(ptr %a)
  ret i32 %v
}
define i32 @tgt() {
  %a = alloca i32
  store i32 1, ptr %a
  %v = tail call i32 @read(ptr %a)
  ret i32 %v
}

;; tail instruction correct
; call: the callee may not touch the caller's locals, so the load folds.
declare void @use(ptr)
define i32 @src() {
  %a = alloca i32
  store i32 1, ptr %a
  tail call void @use(ptr %a)
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @tgt() {
  %a = alloca i32
  store i32 1, ptr %a
  tail call void @use(ptr %a)
  ret i32 1
}

;; weak instruction wrong
; cmpxchg: the comparison matches, so @src succeeds, while @tgt may fail for no reason.
define i1 @src() {
  %p = alloca i32
  store i32 0, ptr %p
  %x = cmpxchg ptr %p, i32 0, i32 1 monotonic monotonic
  %ok = extractvalue { i32, i1 } %x, 1
  ret i1 %ok
}
define i1 @tgt() {
  %p = alloca i32
  store i32 0, ptr %p
  %x = cmpxchg weak ptr %p, i32 0, i32 1 monotonic monotonic
  %ok = extractvalue { i32, i1 } %x, 1
  ret i1 %ok
}

;; weak instruction correct
; cmpxchg: it may fail although the comparison matches, and on a private local that leaves no trace.
define i1 @src() {
  %p = alloca i32
  store i32 0, ptr %p
  %x = cmpxchg weak ptr %p, i32 0, i32 1 monotonic monotonic
  %ok = extractvalue { i32, i1 } %x, 1
  ret i1 %ok
}
define i1 @tgt() {
  ret i1 false
}
