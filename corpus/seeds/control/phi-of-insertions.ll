; One member of a pair, set on both paths.
define { i32, i8 } @f(i1 %c, { i32, i8 } %pair, { i32, i8 } %other, i32 %x, i32 %y) {
entry:
  br i1 %c, label %then, label %else

then:
  %a = insertvalue { i32, i8 } %pair, i32 %x, 0
  br label %done

else:
  %b = insertvalue { i32, i8 } %other, i32 %y, 0
  br label %done

done:
  %r = phi { i32, i8 } [ %a, %then ], [ %b, %else ]
  ret { i32, i8 } %r
}
