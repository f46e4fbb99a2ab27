; The number of volatile accesses is fixed. With %c false the target reads @status and the source does not.
@status = global i16 0
define i16 @src(i1 noundef %c) {
entry:
  br i1 %c, label %read, label %skip
read:
  %v = load volatile i16, ptr @status
  ret i16 %v
skip:
  ret i16 0
}
define i16 @tgt(i1 noundef %c) {
  %v = load volatile i16, ptr @status
  %r = select i1 %c, i16 %v, i16 0
  ret i16 %r
}
