; An aggregate that is loaded before its source is overwritten, and stored after.
define void @f(ptr noalias %to, ptr noalias %from, i32 %x) {
  %whole = load { i32, i8, i64 }, ptr %from, align 4
  store i32 %x, ptr %from
  %place = getelementptr inbounds i8, ptr %to, i64 8
  store { i32, i8, i64 } %whole, ptr %place, align 4
  ret void
}
