; A switch on an offset value with adjacent cases.
define i1 @f(i16 %x) {
entry:
  %wide = zext i16 %x to i32
  %offset = add i32 %wide, -3
  switch i32 %offset, label %no [
    i32 10, label %yes
    i32 11, label %yes
    i32 12, label %yes
  ]

yes:
  ret i1 true

no:
  ret i1 false
}
