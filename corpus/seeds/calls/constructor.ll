; A constructor that fills a table before the program starts.
@table = internal global [2 x i32] zeroinitializer
@ready = internal global i1 false
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @prepare, ptr null }]

define internal i32 @cube(i32 %x) {
  %square = mul i32 %x, %x
  %r = mul i32 %square, %x
  ret i32 %r
}

define internal void @prepare() {
  %value = call i32 @cube(i32 3)
  store i32 %value, ptr getelementptr inbounds (i8, ptr @table, i64 4)
  store i1 true, ptr @ready
  ret void
}

define i32 @f() {
  %is.ready = load i1, ptr @ready
  %value = load i32, ptr getelementptr inbounds (i8, ptr @table, i64 4)
  %r = select i1 %is.ready, i32 %value, i32 0
  ret i32 %r
}
