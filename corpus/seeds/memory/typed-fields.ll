; Two fields of a struct and a float, told apart by their types.
define i32 @f(ptr %pair, ptr %number, i32 %x) {
  %second = getelementptr inbounds i8, ptr %pair, i64 4
  store i32 %x, ptr %pair, !tbaa !5
  store float 1.0, ptr %number, !tbaa !7
  store i32 3, ptr %second, !tbaa !6
  %r = load i32, ptr %pair, !tbaa !5
  ret i32 %r
}

!0 = !{!"root"}
!1 = !{!"byte", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!5 = !{!4, !2, i64 0}
!6 = !{!4, !2, i64 4}
!7 = !{!3, !3, i64 0}
