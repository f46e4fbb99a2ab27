; The few functions of the C library that a target without one needs.

define iWORD @read(iWORD %file, ptr %to, iWORD %size) nounwind {
  %number = load iWORD, ptr getelementptr (iWORD, ptr @system_call_numbers, i32 0)
  %to.word = ptrtoint ptr %to to iWORD
  %result = call iWORD @system_call(iWORD %number, iWORD %file, iWORD %to.word, iWORD %size, iWORD 0, iWORD 0, iWORD 0)
  ret iWORD %result
}

define iWORD @write(iWORD %file, ptr %from, iWORD %size) nounwind {
  %number = load iWORD, ptr getelementptr (iWORD, ptr @system_call_numbers, i32 1)
  %from.word = ptrtoint ptr %from to iWORD
  %result = call iWORD @system_call(iWORD %number, iWORD %file, iWORD %from.word, iWORD %size, iWORD 0, iWORD 0, iWORD 0)
  ret iWORD %result
}

define ptr @mmap(ptr %at, iWORD %size, iWORD %access, iWORD %flags, iWORD %file, iWORD %offset) nounwind {
  %number = load iWORD, ptr getelementptr (iWORD, ptr @system_call_numbers, i32 2)
  %at.word = ptrtoint ptr %at to iWORD
  %result = call iWORD @system_call(iWORD %number, iWORD %at.word, iWORD %size, iWORD %access, iWORD %flags, iWORD %file, iWORD 0)
  %pointer = inttoptr iWORD %result to ptr
  ret ptr %pointer
}

define iWORD @sigaltstack(ptr %new, ptr %old) nounwind {
  %number = load iWORD, ptr getelementptr (iWORD, ptr @system_call_numbers, i32 3)
  %new.word = ptrtoint ptr %new to iWORD
  %old.word = ptrtoint ptr %old to iWORD
  %result = call iWORD @system_call(iWORD %number, iWORD %new.word, iWORD %old.word, iWORD 0, iWORD 0, iWORD 0, iWORD 0)
  ret iWORD %result
}

define iWORD @sigaction(iWORD %signal, ptr %new, ptr %old) nounwind {
  %number = load iWORD, ptr getelementptr (iWORD, ptr @system_call_numbers, i32 4)
  %new.word = ptrtoint ptr %new to iWORD
  %old.word = ptrtoint ptr %old to iWORD
  %result = call iWORD @system_call(iWORD %number, iWORD %signal, iWORD %new.word, iWORD %old.word, iWORD 8, iWORD 0, iWORD 0)
  ret iWORD %result
}

define iWORD @setitimer(iWORD %timer, ptr %new, ptr %old) nounwind {
  %number = load iWORD, ptr getelementptr (iWORD, ptr @system_call_numbers, i32 5)
  %new.word = ptrtoint ptr %new to iWORD
  %old.word = ptrtoint ptr %old to iWORD
  %result = call iWORD @system_call(iWORD %number, iWORD %timer, iWORD %new.word, iWORD %old.word, iWORD 0, iWORD 0, iWORD 0)
  ret iWORD %result
}

define void @_exit(iWORD %status) nounwind {
  %number = load iWORD, ptr getelementptr (iWORD, ptr @system_call_numbers, i32 6)
  %result = call iWORD @system_call(iWORD %number, iWORD %status, iWORD 0, iWORD 0, iWORD 0, iWORD 0, iWORD 0)
  ret void
}

define ptr @dlsym(ptr %library, ptr %name) nounwind {
  ret ptr null
}

@memcpy = alias ptr (ptr, ptr, iWORD), ptr @memmove

define ptr @memmove(ptr %to, ptr %from, iWORD %size) nounwind {
entry:
  %is_forwards = icmp ult ptr %to, %from
  br label %next
next:
  %count = phi iWORD [ 0, %entry ], [ %following, %byte ]
  %is_done = icmp eq iWORD %count, %size
  br i1 %is_done, label %done, label %byte
byte:
  %following = add iWORD %count, 1
  %backwards = sub iWORD %size, %following
  %index = select i1 %is_forwards, iWORD %count, iWORD %backwards
  %source = getelementptr i8, ptr %from, iWORD %index
  %target = getelementptr i8, ptr %to, iWORD %index
  %value = load volatile i8, ptr %source
  store volatile i8 %value, ptr %target
  br label %next
done:
  ret ptr %to
}

define ptr @memset(ptr %to, i8 %value, iWORD %size) nounwind {
entry:
  br label %next
next:
  %count = phi iWORD [ 0, %entry ], [ %following, %byte ]
  %is_done = icmp eq iWORD %count, %size
  br i1 %is_done, label %done, label %byte
byte:
  %following = add iWORD %count, 1
  %target = getelementptr i8, ptr %to, iWORD %count
  store volatile i8 %value, ptr %target
  br label %next
done:
  ret ptr %to
}
