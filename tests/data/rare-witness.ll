; A mutant that indvars miscompiles on few inputs.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@g = global i32 134217727
@g.1 = global [64 x i16] [i16 11, i16 0, i16 10, i16 0, i16 13, i16 -32768, i16 32767, i16 1, i16 511, i16 3, i16 0, i16 3, i16 -32768, i16 -1, i16 15, i16 -32768, i16 0, i16 8, i16 16, i16 0, i16 0, i16 1, i16 -32768, i16 155, i16 2048, i16 32767, i16 256, i16 -8, i16 16, i16 15, i16 32, i16 -32768, i16 256, i16 96, i16 0, i16 16, i16 1, i16 6, i16 15, i16 1, i16 255, i16 -1, i16 4, i16 -6, i16 -32768, i16 3, i16 -1, i16 -1, i16 32, i16 15, i16 32767, i16 0, i16 8, i16 -32768, i16 -1, i16 2, i16 -1, i16 511, i16 1, i16 1, i16 -3, i16 -1, i16 0, i16 32]

define i32 @f(i32 %0, <8 x i64> %1) {
  %3 = alloca [32 x i8], align 1
  call void @llvm.memset.p0.i64(ptr %3, i8 1, i64 32, i1 false)
  %4 = and i32 %0, 31
  br label %5

5:                                                ; preds = %5, %2
  %6 = phi i32 [ 0, %2 ], [ %8, %5 ]
  %7 = phi i32 [ 0, %2 ], [ %7, %5 ]
  %8 = add nuw nsw i32 %6, 1
  %9 = icmp ult i32 %6, %4
  %10 = extractelement <8 x i64> %1, i64 1
  %11 = extractelement <8 x i64> %1, i64 2
  %12 = extractelement <8 x i64> %1, i64 3
  %13 = extractelement <8 x i64> %1, i64 4
  %14 = extractelement <8 x i64> %1, i64 5
  %15 = extractelement <8 x i64> %1, i64 6
  %16 = udiv exact i64 %10, 32768
  %17 = udiv i64 %13, 16744448
  %18 = udiv i64 %14, 63
  %19 = udiv i64 %15, -137438953472
  %20 = getelementptr inbounds i64, ptr @g.1, i64 1
  %21 = getelementptr inbounds i64, ptr @g.1, i64 4
  %22 = getelementptr inbounds i64, ptr @g.1, i64 6
  %23 = load i64, ptr @g.1, align 2
  %24 = load i64, ptr %20, align 2
  %25 = load i64, ptr %21, align 2
  %26 = load i64, ptr %22, align 2
  %27 = zext i64 %24 to i128
  %28 = mul i128 %27, %27
  %29 = icmp eq i128 %28, 18446744073709551615
  %30 = add i64 %16, %24
  %31 = add i64 %12, %24
  %32 = or i64 %17, %25
  %33 = add i64 %18, %24
  %34 = or i64 %19, %26
  %35 = getelementptr inbounds i64, ptr @g.1, i64 1
  %36 = getelementptr inbounds i64, ptr @g.1, i64 2
  %37 = getelementptr inbounds i64, ptr @g.1, i64 3
  %38 = getelementptr inbounds i64, ptr @g.1, i64 4
  %39 = getelementptr inbounds i64, ptr @g.1, i64 5
  %40 = getelementptr inbounds i64, ptr @g.1, i64 6
  %41 = select i1 %29, i64 %23, i64 5
  store i64 %41, ptr @g.1, align 2
  store i64 %30, ptr %35, align 2
  store i64 %11, ptr %36, align 2
  store i64 %31, ptr %37, align 2
  store i64 %32, ptr %38, align 2
  store i64 %33, ptr %39, align 2
  store i64 %34, ptr %40, align 2
  br i1 %9, label %5, label %42

42:                                               ; preds = %5
  ret i32 %7
}

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #0

declare i32 @llvm.usub.sat.i32(i32, i32) #1

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
