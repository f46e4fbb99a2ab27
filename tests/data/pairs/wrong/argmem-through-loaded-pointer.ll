; A pointer read from argument memory is not based on the argument. Input: *%box points to a separate object, which the target may not write.
define void @src(ptr %box, i8 %v) {
  %inner = load ptr, ptr %box, align 8
  store i8 %v, ptr %inner, align 1
  ret void
}
define void @tgt(ptr readonly captures(none) %box, i8 %v) memory(argmem: readwrite) {
  %inner = load ptr, ptr %box, align 8
  store i8 %v, ptr %inner, align 1
  ret void
}
