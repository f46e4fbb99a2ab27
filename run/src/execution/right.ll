; Functions that every back end gets right, and that need all of the loader and of the caller.

%pair = type { i8, i64, [5 x i32] }

@counter = global i32 7
@near = dso_local global i64 3
@outside = external global [4 x i16]
@hidden = internal global i16 9
@table = constant [2 x ptr] [ptr @counter, ptr @near]

declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)

define ptr @globals(i1 %which) {
  %a = load i16, ptr @outside
  %b = load i16, ptr @hidden
  %sum = add i16 %a, %b
  store i16 %sum, ptr @hidden
  %wide = zext i16 %sum to i64
  store i64 %wide, ptr @near
  %index = zext i1 %which to i32
  %slot = getelementptr ptr, ptr @table, i32 %index
  %chosen = load ptr, ptr %slot
  ret ptr %chosen
}

define internal i32 @twice(i32 %x) noinline {
  %r = shl i32 %x, 1
  ret i32 %r
}

define i32 @jump_table(i3 %case, i32 %x) {
  switch i3 %case, label %other [ i3 0, label %a  i3 1, label %b  i3 2, label %c  i3 3, label %d  i3 4, label %e ]
a:
  %called = call i32 @twice(i32 %x)
  ret i32 %called
b:
  %product = mul i32 %x, %x
  ret i32 %product
c:
  ret i32 5
d:
  %tail = tail call i32 @twice(i32 9)
  ret i32 %tail
e:
  store i32 %x, ptr @counter
  ret i32 0
other:
  ret i32 %x
}

define half @libraries(double %x, i64 %n, i64 %d, ptr %to, ptr %from) {
  %rest = frem nnan double %x, 1.700000e+00
  %quotient = udiv i64 %n, %d
  %count = trunc i64 %quotient to i32
  %few = and i32 %count, 31
  call void @llvm.memmove.p0.p0.i32(ptr %to, ptr %from, i32 %few, i1 false)
  %r = fptrunc double %rest to half
  ret half %r
}

define { i65, <3 x i5>, i1 } @odd_types(i65 %a, <3 x i5> %b, i8 signext %c) {
  %negative = icmp slt i8 %c, 0
  %first = insertvalue { i65, <3 x i5>, i1 } poison, i65 %a, 0
  %second = insertvalue { i65, <3 x i5>, i1 } %first, <3 x i5> %b, 1
  %all = insertvalue { i65, <3 x i5>, i1 } %second, i1 %negative, 2
  ret { i65, <3 x i5>, i1 } %all
}

define fastcc void @in_memory(ptr sret(i64) %result, ptr byval(%pair) align 8 %copy) {
  %member = getelementptr %pair, ptr %copy, i32 0, i32 1
  %value = load i64, ptr %member
  store i64 0, ptr %member
  store i64 %value, ptr %result
  ret void
}
