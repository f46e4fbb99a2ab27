; A store that only an exception makes visible, and a landing pad that undoes another.
declare i32 @ext(i32)

declare i32 @__gxx_personality_v0(...)

define i32 @f(ptr noalias %state, i32 %x) personality ptr @__gxx_personality_v0 {
entry:
  %old = load i32, ptr %state
  store i32 1, ptr %state
  %r = invoke i32 @ext(i32 %x) to label %done unwind label %undo

done:
  store i32 2, ptr %state
  ret i32 %r

undo:
  %exception = landingpad { ptr, i32 } cleanup
  store i32 %old, ptr %state
  resume { ptr, i32 } %exception
}
