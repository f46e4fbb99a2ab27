; Inline assembly that hides a value from the optimiser, in both arms of a branch.
define i32 @f(i1 %c, i32 %x, ptr %p) {
entry:
  br i1 %c, label %then, label %else

then:
  %a = call i32 asm "", "=r,0"(i32 %x)
  store i32 %a, ptr %p
  br label %done

else:
  %b = call i32 asm sideeffect "", "=r,0,~{memory}"(i32 %x)
  store i32 %b, ptr %p
  br label %done

done:
  %r = load i32, ptr %p
  ret i32 %r
}
