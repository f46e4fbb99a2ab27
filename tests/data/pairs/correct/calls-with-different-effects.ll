; The second call may access nothing, so the function only reads its argument's memory.
declare i8 @callee(ptr) memory(argmem: read)

define i8 @src(ptr %p) {
  %a = call i8 @callee(ptr %p)
  %b = call i8 @callee(ptr %p) memory(inaccessiblemem: readwrite)
  ret i8 %b
}

define i8 @tgt(ptr readonly %p) nofree memory(argmem: read) {
  %a = call i8 @callee(ptr %p)
  %b = call i8 @callee(ptr %p) memory(inaccessiblemem: readwrite)
  ret i8 %b
}
