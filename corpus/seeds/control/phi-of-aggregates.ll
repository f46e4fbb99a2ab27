; A pair built on two paths and read after them.
define i32 @f(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %done

then:
  %checked = call { i32, i1 } @llvm.usub.with.overflow.i32(i32 %x, i32 4)
  br label %done

done:
  %pair = phi { i32, i1 } [ %checked, %then ], [ { i32 1, i1 false }, %entry ]
  %value = extractvalue { i32, i1 } %pair, 0
  %failed = extractvalue { i32, i1 } %pair, 1
  %r = select i1 %failed, i32 0, i32 %value
  ret i32 %r
}
