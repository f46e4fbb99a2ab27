; Inbounds arithmetic and comparison stay valid on a freed object; only accesses do not.
declare void @free(ptr allocptr captures(none)) nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc"
define i1 @src(ptr %p, ptr %cursor) {
  %end = getelementptr inbounds i8, ptr %p, i64 4
  %r = icmp ult ptr %cursor, %end
  call void @free(ptr %p)
  ret i1 %r
}
define i1 @tgt(ptr %p, ptr %cursor) {
  call void @free(ptr %p)
  %end = getelementptr inbounds i8, ptr %p, i64 4
  %r = icmp ult ptr %cursor, %end
  ret i1 %r
}
