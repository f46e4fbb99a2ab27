; passes: constraint-elimination
define i8 @f(i8 %x) {
  %less = sub nuw i8 %x, 1
  %order = call i8 @llvm.scmp.i8.i8(i8 %x, i8 %less)
  ret i8 %order
}
