; The child: it makes the calls that src/child.rs lists in a shared mailbox. `iWORD` is as wide as a pointer.

%mailbox = type { i64, i64, i64, i64, i64, i64, i64, i64, [0 x %call] }
%call = type { i64, [6 x i64], i64 }
%stack_t = type { ptr, i32, iWORD }
%siginfo = type { [3 x i32], ptr }
; The number of a forbidden call is the host's, and qemu leaves it where a 64-bit address would end.
%sigsys = type { [3 x i32], [0 x ptr], [2 x i32], i32 }

@mailbox = internal global ptr null
@signal_stack = internal global [65536 x i8] zeroinitializer, align 16
@stack = internal global %stack_t { ptr @signal_stack, i32 0, iWORD 65536 }
; A `struct sigaction`, whose layout differs between architectures.
@action = internal global [20 x i64] zeroinitializer

; Only the code's own signals get here, so a death without this note is the emulator's.
define internal void @on_signal(i32 %signal, ptr %info, ptr %context) nounwind {
  %box = load ptr, ptr @mailbox
  %signal.at = getelementptr %mailbox, ptr %box, i32 0, i32 4
  %signal.wide = zext i32 %signal to i64
  store volatile i64 %signal.wide, ptr %signal.at
  %fault.in = getelementptr %siginfo, ptr %info, i32 0, i32 1
  %fault = load ptr, ptr %fault.in
  %fault.wide = ptrtoint ptr %fault to i64
  %fault.at = getelementptr %mailbox, ptr %box, i32 0, i32 5
  store volatile i64 %fault.wide, ptr %fault.at
  %number.in = getelementptr %sigsys, ptr %info, i32 0, i32 3
  %number = load i32, ptr %number.in
  %number.at = getelementptr %mailbox, ptr %box, i32 0, i32 6
  %number.wide = zext i32 %number to i64
  store volatile i64 %number.wide, ptr %number.at
  call void @_exit(iWORD 0)
  unreachable
}

define internal void @catch_signals() nounwind {
  store ptr @on_signal, ptr @action
  ; SA_ONSTACK and SA_SIGINFO.
  store i32 134217732, ptr getelementptr (i8, ptr @action, i32 FLAGS_AT)
  call iWORD @sigaltstack(ptr @stack, ptr null)
  ; SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV, SIGPROF and SIGSYS.
  call iWORD @sigaction(iWORD 4, ptr @action, ptr null)
  call iWORD @sigaction(iWORD 5, ptr @action, ptr null)
  call iWORD @sigaction(iWORD 6, ptr @action, ptr null)
  call iWORD @sigaction(iWORD 7, ptr @action, ptr null)
  call iWORD @sigaction(iWORD 8, ptr @action, ptr null)
  call iWORD @sigaction(iWORD 11, ptr @action, ptr null)
  call iWORD @sigaction(iWORD 27, ptr @action, ptr null)
  call iWORD @sigaction(iWORD 31, ptr @action, ptr null)
  ret void
}

define internal iWORD @argument(ptr %call, iWORD %index) nounwind {
  %at = getelementptr %call, ptr %call, i32 0, i32 1, iWORD %index
  %value = load iWORD, ptr %at
  ret iWORD %value
}

define internal void @make_calls(ptr %box) nounwind {
entry:
  %count.at = getelementptr %mailbox, ptr %box, i32 0, i32 2
  %current.at = getelementptr %mailbox, ptr %box, i32 0, i32 3
  br label %next

; The count lives in the mailbox, where wrong code that spoils a register cannot reach it.
next:
  %current = load volatile iWORD, ptr %current.at
  %count = load volatile iWORD, ptr %count.at
  %more = icmp ult iWORD %current, %count
  br i1 %more, label %make, label %done

make:
  %call = getelementptr %mailbox, ptr %box, i32 0, i32 8, iWORD %current
  %callee = load ptr, ptr %call
  %a = call iWORD @argument(ptr %call, iWORD 0)
  %b = call iWORD @argument(ptr %call, iWORD 1)
  %c = call iWORD @argument(ptr %call, iWORD 2)
  %d = call iWORD @argument(ptr %call, iWORD 3)
  %e = call iWORD @argument(ptr %call, iWORD 4)
  %f = call iWORD @argument(ptr %call, iWORD 5)
  %result = call iWORD %callee(iWORD %a, iWORD %b, iWORD %c, iWORD %d, iWORD %e, iWORD %f)
  %result.at = getelementptr %call, ptr %call, i32 0, i32 2
  store volatile iWORD %result, ptr %result.at
  %following = add iWORD %current, 1
  store volatile iWORD %following, ptr %current.at
  br label %next

done:
  ret void
}

define internal ptr @find(ptr %library, ptr %name) nounwind {
  %address = call ptr @dlsym(ptr %library, ptr %name)
  ret ptr %address
}

; Standard input is a socket. The first message has the mailbox's descriptor and size.
define void @_start() nounwind "stackrealign" {
entry:
  %message = alloca [2 x i32], align 16
  call iWORD @read(iWORD 0, ptr %message, iWORD 8)
  %descriptor = load i32, ptr %message
  %size.at = getelementptr i32, ptr %message, i32 1
  %size = load i32, ptr %size.at
  %size.pointer = inttoptr i32 %size to ptr
  %descriptor.pointer = inttoptr i32 %descriptor to ptr
  %size.word = ptrtoint ptr %size.pointer to iWORD
  %descriptor.word = ptrtoint ptr %descriptor.pointer to iWORD
  ; PROT_READ and PROT_WRITE; MAP_SHARED.
  %box = call ptr @mmap(ptr null, iWORD %size.word, iWORD 3, iWORD 1, iWORD %descriptor.word, iWORD 0)
  store ptr %box, ptr @mailbox
  store volatile ptr %box, ptr %box
  %find.at = getelementptr %mailbox, ptr %box, i32 0, i32 1
  store volatile ptr @find, ptr %find.at
  call void @catch_signals()
  br label %answer

answer:
  call iWORD @write(iWORD 0, ptr %message, iWORD 1)
  %received = call iWORD @read(iWORD 0, ptr %message, iWORD 1)
  %is_asked = icmp eq iWORD %received, 1
  br i1 %is_asked, label %work, label %leave

work:
  call void @make_calls(ptr %box)
  br label %answer

leave:
  call void @_exit(iWORD 0)
  unreachable
}
