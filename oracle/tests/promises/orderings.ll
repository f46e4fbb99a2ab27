;; unordered instruction wrong
; load: under a racing atomic store @src reads a written value, and the plain load reads undef.
@flag = global i32 0, align 4
define i32 @src() {
  %f = load atomic i32, ptr @flag unordered, align 4
  ret i32 %f
}
define i32 @tgt() {
  %f = load i32, ptr @flag, align 4
  ret i32 %f
}

;; unordered instruction correct
; load: two adjacent loads may see one write, and the second can go because the one that stays is itself unordered.
@flag = global i32 0, align 4
define i32 @src() {
  %a = load atomic i32, ptr @flag unordered, align 4
  %b = load atomic i32, ptr @flag unordered, align 4
  ret i32 %b
}
define i32 @tgt() {
  %a = load atomic i32, ptr @flag unordered, align 4
  ret i32 %a
}

;; unordered instruction wrong
; store: a racing atomic load reads a written value with @src, and undef with the plain store.
@flag = global i32 0, align 4
define void @src() {
  store atomic i32 1, ptr @flag unordered, align 4
  ret void
}
define void @tgt() {
  store i32 1, ptr @flag, align 4
  ret void
}

;; unordered instruction correct
; store: no thread is sure to see the first value, and its store can go because the one that stays is itself unordered.
@flag = global i32 0, align 4
define void @src() {
  store atomic i32 2, ptr @flag unordered, align 4
  store atomic i32 1, ptr @flag unordered, align 4
  ret void
}
define void @tgt() {
  store atomic i32 1, ptr @flag unordered, align 4
  ret void
}

;; monotonic instruction wrong
; load: once it is unordered, the second load may see an older write than the first did.
@flag = global i32 0, align 4
define i32 @src() {
  %a = load atomic i32, ptr @flag monotonic, align 4
  %b = load atomic i32, ptr @flag monotonic, align 4
  %f = sub i32 %b, %a
  ret i32 %f
}
define i32 @tgt() {
  %a = load atomic i32, ptr @flag monotonic, align 4
  %b = load atomic i32, ptr @flag unordered, align 4
  %f = sub i32 %b, %a
  ret i32 %f
}

;; monotonic instruction correct
; load: two adjacent loads may see one write, and the second can go because the one that stays is itself monotonic.
@flag = global i32 0, align 4
define i32 @src() {
  %a = load atomic i32, ptr @flag monotonic, align 4
  %b = load atomic i32, ptr @flag monotonic, align 4
  ret i32 %b
}
define i32 @tgt() {
  %a = load atomic i32, ptr @flag monotonic, align 4
  ret i32 %a
}

;; monotonic instruction wrong
; store: once it is unordered, the store has no place in the one order of writes that all threads agree on.
@flag = global i32 0, align 4
define void @src() {
  store atomic i32 1, ptr @flag monotonic, align 4
  ret void
}
define void @tgt() {
  store atomic i32 1, ptr @flag unordered, align 4
  ret void
}

;; monotonic instruction correct
; store: no thread is sure to see the first value, and its store can go because the one that stays is itself monotonic.
@flag = global i32 0, align 4
define void @src() {
  store atomic i32 2, ptr @flag monotonic, align 4
  store atomic i32 1, ptr @flag monotonic, align 4
  ret void
}
define void @tgt() {
  store atomic i32 1, ptr @flag monotonic, align 4
  ret void
}

;; monotonic instruction wrong
; atomicrmw: no weaker ordering exists, so atomicity is dropped, and another thread's update can be lost.
@flag = global i32 0, align 4
define i32 @src() {
  %f = atomicrmw add ptr @flag, i32 1 monotonic, align 4
  ret i32 %f
}
define i32 @tgt() {
  %f = load i32, ptr @flag, align 4
  %n = add i32 %f, 1
  store i32 %n, ptr @flag, align 4
  ret i32 %f
}

;; monotonic instruction correct
; atomicrmw: two adjacent additions may run as one, and can be joined because the one that stays is itself monotonic.
@flag = global i32 0, align 4
define i32 @src() {
  %a = atomicrmw add ptr @flag, i32 1 monotonic, align 4
  %b = atomicrmw add ptr @flag, i32 1 monotonic, align 4
  ret i32 %a
}
define i32 @tgt() {
  %a = atomicrmw add ptr @flag, i32 2 monotonic, align 4
  ret i32 %a
}

;; monotonic instruction wrong
; cmpxchg: no weaker ordering exists, so atomicity is dropped, and two threads can both win.
@flag = global i32 0, align 4
define i32 @src() {
  %x = cmpxchg ptr @flag, i32 0, i32 1 monotonic monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret i32 %f
}
define i32 @tgt() {
  %f = load i32, ptr @flag, align 4
  %eq = icmp eq i32 %f, 0
  br i1 %eq, label %win, label %done
win:
  store i32 1, ptr @flag, align 4
  br label %done
done:
  ret i32 %f
}

;; monotonic instruction correct
; cmpxchg: the first exchange changes no value, and can go because the one that stays is itself monotonic.
@flag = global i32 0, align 4
define i32 @src() {
  %same = cmpxchg ptr @flag, i32 0, i32 0 monotonic monotonic, align 4
  %x = cmpxchg ptr @flag, i32 0, i32 1 monotonic monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret i32 %f
}
define i32 @tgt() {
  %x = cmpxchg ptr @flag, i32 0, i32 1 monotonic monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret i32 %f
}

;; acquire instruction wrong
; load: with monotonic, seeing the flag no longer makes the other thread's data visible.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define i32 @src() {
  %f = load atomic i32, ptr @flag acquire, align 4
  %d = load i32, ptr @data
  %set = icmp ne i32 %f, 0
  %r = select i1 %set, i32 %d, i32 0
  ret i32 %r
}
define i32 @tgt() {
  %f = load atomic i32, ptr @flag monotonic, align 4
  %d = load i32, ptr @data
  %set = icmp ne i32 %f, 0
  %r = select i1 %set, i32 %d, i32 0
  ret i32 %r
}

;; acquire instruction correct
; load: two adjacent loads may see one write, and the second can go because the one that stays is itself acquire.
@flag = global i32 0, align 4
define i32 @src() {
  %a = load atomic i32, ptr @flag acquire, align 4
  %b = load atomic i32, ptr @flag acquire, align 4
  ret i32 %b
}
define i32 @tgt() {
  %a = load atomic i32, ptr @flag acquire, align 4
  ret i32 %a
}

;; acquire instruction wrong
; atomicrmw: with monotonic, seeing the flag no longer makes the other thread's data visible.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define i32 @src() {
  %f = atomicrmw add ptr @flag, i32 1 acquire, align 4
  %d = load i32, ptr @data
  %set = icmp ne i32 %f, 0
  %r = select i1 %set, i32 %d, i32 0
  ret i32 %r
}
define i32 @tgt() {
  %f = atomicrmw add ptr @flag, i32 1 monotonic, align 4
  %d = load i32, ptr @data
  %set = icmp ne i32 %f, 0
  %r = select i1 %set, i32 %d, i32 0
  ret i32 %r
}

;; acquire instruction correct
; atomicrmw: two adjacent additions may run as one, and can be joined because the one that stays is itself acquire.
@flag = global i32 0, align 4
define i32 @src() {
  %a = atomicrmw add ptr @flag, i32 1 acquire, align 4
  %b = atomicrmw add ptr @flag, i32 1 acquire, align 4
  ret i32 %a
}
define i32 @tgt() {
  %a = atomicrmw add ptr @flag, i32 2 acquire, align 4
  ret i32 %a
}

;; acquire instruction wrong
; cmpxchg: with monotonic on success, seeing the flag no longer makes the other thread's data visible.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define i32 @src() {
  %x = cmpxchg ptr @flag, i32 1, i32 2 acquire monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  %d = load i32, ptr @data
  %set = icmp ne i32 %f, 0
  %r = select i1 %set, i32 %d, i32 0
  ret i32 %r
}
define i32 @tgt() {
  %x = cmpxchg ptr @flag, i32 1, i32 2 monotonic monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  %d = load i32, ptr @data
  %set = icmp ne i32 %f, 0
  %r = select i1 %set, i32 %d, i32 0
  ret i32 %r
}

;; acquire instruction wrong
; cmpxchg: with monotonic on failure, seeing the flag no longer makes the other thread's data visible.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define i32 @src() {
  %x = cmpxchg ptr @flag, i32 0, i32 1 acquire acquire, align 4
  %f = extractvalue { i32, i1 } %x, 0
  %d = load i32, ptr @data
  %set = icmp ne i32 %f, 0
  %r = select i1 %set, i32 %d, i32 0
  ret i32 %r
}
define i32 @tgt() {
  %x = cmpxchg ptr @flag, i32 0, i32 1 acquire monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  %d = load i32, ptr @data
  %set = icmp ne i32 %f, 0
  %r = select i1 %set, i32 %d, i32 0
  ret i32 %r
}

;; acquire instruction correct
; cmpxchg: the first exchange changes no value, and can go because the one that stays is itself acquire.
@flag = global i32 0, align 4
define i32 @src() {
  %same = cmpxchg ptr @flag, i32 0, i32 0 acquire acquire, align 4
  %x = cmpxchg ptr @flag, i32 0, i32 1 acquire acquire, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret i32 %f
}
define i32 @tgt() {
  %x = cmpxchg ptr @flag, i32 0, i32 1 acquire acquire, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret i32 %f
}

;; acquire instruction wrong
; fence: without it, seeing the flag no longer makes the other thread's data visible.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define i32 @src() {
  %f = load atomic i32, ptr @flag monotonic, align 4
  fence acquire
  %d = load i32, ptr @data
  %set = icmp ne i32 %f, 0
  %r = select i1 %set, i32 %d, i32 0
  ret i32 %r
}
define i32 @tgt() {
  %f = load atomic i32, ptr @flag monotonic, align 4
  %d = load i32, ptr @data
  %set = icmp ne i32 %f, 0
  %r = select i1 %set, i32 %d, i32 0
  ret i32 %r
}

;; acquire instruction correct
; fence: what follows the first fence orders nothing more, and can go because the one that stays is itself acquire.
define void @src() {
  fence acquire
  fence acquire
  ret void
}
define void @tgt() {
  fence acquire
  ret void
}

;; release instruction wrong
; store: with monotonic, a thread that sees the flag is no longer sure to see the data.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define void @src() {
  store i32 7, ptr @data
  store atomic i32 1, ptr @flag release, align 4
  ret void
}
define void @tgt() {
  store i32 7, ptr @data
  store atomic i32 1, ptr @flag monotonic, align 4
  ret void
}

;; release instruction correct
; store: no thread is sure to see the first value, and its store can go because the one that stays is itself release.
@flag = global i32 0, align 4
define void @src() {
  store atomic i32 2, ptr @flag release, align 4
  store atomic i32 1, ptr @flag release, align 4
  ret void
}
define void @tgt() {
  store atomic i32 1, ptr @flag release, align 4
  ret void
}

;; release instruction wrong
; atomicrmw: with monotonic, a thread that sees the flag is no longer sure to see the data.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define void @src() {
  store i32 7, ptr @data
  %f = atomicrmw add ptr @flag, i32 1 release, align 4
  ret void
}
define void @tgt() {
  store i32 7, ptr @data
  %f = atomicrmw add ptr @flag, i32 1 monotonic, align 4
  ret void
}

;; release instruction correct
; atomicrmw: two adjacent additions may run as one, and can be joined because the one that stays is itself release.
@flag = global i32 0, align 4
define i32 @src() {
  %a = atomicrmw add ptr @flag, i32 1 release, align 4
  %b = atomicrmw add ptr @flag, i32 1 release, align 4
  ret i32 %a
}
define i32 @tgt() {
  %a = atomicrmw add ptr @flag, i32 2 release, align 4
  ret i32 %a
}

;; release instruction wrong
; cmpxchg: with monotonic, a thread that sees the flag is no longer sure to see the data.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define void @src() {
  store i32 7, ptr @data
  %x = cmpxchg ptr @flag, i32 0, i32 1 release monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret void
}
define void @tgt() {
  store i32 7, ptr @data
  %x = cmpxchg ptr @flag, i32 0, i32 1 monotonic monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret void
}

;; release instruction correct
; cmpxchg: the first exchange changes no value, and can go because the one that stays is itself release.
@flag = global i32 0, align 4
define i32 @src() {
  %same = cmpxchg ptr @flag, i32 0, i32 0 release monotonic, align 4
  %x = cmpxchg ptr @flag, i32 0, i32 1 release monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret i32 %f
}
define i32 @tgt() {
  %x = cmpxchg ptr @flag, i32 0, i32 1 release monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret i32 %f
}

;; release instruction wrong
; fence: without it, a thread that sees the flag is no longer sure to see the data.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define void @src() {
  store i32 7, ptr @data
  fence release
  store atomic i32 1, ptr @flag monotonic, align 4
  ret void
}
define void @tgt() {
  store i32 7, ptr @data
  store atomic i32 1, ptr @flag monotonic, align 4
  ret void
}

;; release instruction correct
; fence: what follows the first fence orders nothing more, and can go because the one that stays is itself release.
define void @src() {
  fence release
  fence release
  ret void
}
define void @tgt() {
  fence release
  ret void
}

;; acq_rel instruction wrong
; atomicrmw: with release alone, seeing the flag no longer makes the other thread's data visible.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define i32 @src() {
  %f = atomicrmw add ptr @flag, i32 1 acq_rel, align 4
  %d = load i32, ptr @data
  %set = icmp ne i32 %f, 0
  %r = select i1 %set, i32 %d, i32 0
  ret i32 %r
}
define i32 @tgt() {
  %f = atomicrmw add ptr @flag, i32 1 release, align 4
  %d = load i32, ptr @data
  %set = icmp ne i32 %f, 0
  %r = select i1 %set, i32 %d, i32 0
  ret i32 %r
}

;; acq_rel instruction wrong
; atomicrmw: with acquire alone, a thread that sees the flag is no longer sure to see the data.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define void @src() {
  store i32 7, ptr @data
  %f = atomicrmw add ptr @flag, i32 1 acq_rel, align 4
  ret void
}
define void @tgt() {
  store i32 7, ptr @data
  %f = atomicrmw add ptr @flag, i32 1 acquire, align 4
  ret void
}

;; acq_rel instruction correct
; atomicrmw: two adjacent additions may run as one, and can be joined because the one that stays is itself acq_rel.
@flag = global i32 0, align 4
define i32 @src() {
  %a = atomicrmw add ptr @flag, i32 1 acq_rel, align 4
  %b = atomicrmw add ptr @flag, i32 1 acq_rel, align 4
  ret i32 %a
}
define i32 @tgt() {
  %a = atomicrmw add ptr @flag, i32 2 acq_rel, align 4
  ret i32 %a
}

;; acq_rel instruction wrong
; cmpxchg: with release alone, seeing the flag no longer makes the other thread's data visible.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define i32 @src() {
  %x = cmpxchg ptr @flag, i32 1, i32 2 acq_rel monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  %d = load i32, ptr @data
  %set = icmp ne i32 %f, 0
  %r = select i1 %set, i32 %d, i32 0
  ret i32 %r
}
define i32 @tgt() {
  %x = cmpxchg ptr @flag, i32 1, i32 2 release monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  %d = load i32, ptr @data
  %set = icmp ne i32 %f, 0
  %r = select i1 %set, i32 %d, i32 0
  ret i32 %r
}

;; acq_rel instruction wrong
; cmpxchg: with acquire alone, a thread that sees the flag is no longer sure to see the data.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define void @src() {
  store i32 7, ptr @data
  %x = cmpxchg ptr @flag, i32 0, i32 1 acq_rel monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret void
}
define void @tgt() {
  store i32 7, ptr @data
  %x = cmpxchg ptr @flag, i32 0, i32 1 acquire monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret void
}

;; acq_rel instruction correct
; cmpxchg: the first exchange changes no value, and can go because the one that stays is itself acq_rel.
@flag = global i32 0, align 4
define i32 @src() {
  %same = cmpxchg ptr @flag, i32 0, i32 0 acq_rel acquire, align 4
  %x = cmpxchg ptr @flag, i32 0, i32 1 acq_rel acquire, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret i32 %f
}
define i32 @tgt() {
  %x = cmpxchg ptr @flag, i32 0, i32 1 acq_rel acquire, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret i32 %f
}

;; acq_rel instruction wrong
; fence: with release alone, seeing the flag no longer makes the other thread's data visible.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define i32 @src() {
  %f = load atomic i32, ptr @flag monotonic, align 4
  fence acq_rel
  %d = load i32, ptr @data
  %set = icmp ne i32 %f, 0
  %r = select i1 %set, i32 %d, i32 0
  ret i32 %r
}
define i32 @tgt() {
  %f = load atomic i32, ptr @flag monotonic, align 4
  fence release
  %d = load i32, ptr @data
  %set = icmp ne i32 %f, 0
  %r = select i1 %set, i32 %d, i32 0
  ret i32 %r
}

;; acq_rel instruction wrong
; fence: with acquire alone, a thread that sees the flag is no longer sure to see the data.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define void @src() {
  store i32 7, ptr @data
  fence acq_rel
  store atomic i32 1, ptr @flag monotonic, align 4
  ret void
}
define void @tgt() {
  store i32 7, ptr @data
  fence acquire
  store atomic i32 1, ptr @flag monotonic, align 4
  ret void
}

;; acq_rel instruction correct
; fence: what follows the first fence orders nothing more, and can go because the one that stays is itself acq_rel.
define void @src() {
  fence acq_rel
  fence acquire
  fence release
  ret void
}
define void @tgt() {
  fence acq_rel
  ret void
}

;; seq_cst instruction wrong
; load: with acquire, this thread and one that mirrors it can each miss the other's write.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define i32 @src() {
  store atomic i32 1, ptr @data seq_cst, align 4
  %f = load atomic i32, ptr @flag seq_cst, align 4
  ret i32 %f
}
define i32 @tgt() {
  store atomic i32 1, ptr @data seq_cst, align 4
  %f = load atomic i32, ptr @flag acquire, align 4
  ret i32 %f
}

;; seq_cst instruction correct
; load: two adjacent loads may see one write, and the second can go because the one that stays is itself seq_cst.
@flag = global i32 0, align 4
define i32 @src() {
  %a = load atomic i32, ptr @flag seq_cst, align 4
  %b = load atomic i32, ptr @flag seq_cst, align 4
  ret i32 %b
}
define i32 @tgt() {
  %a = load atomic i32, ptr @flag seq_cst, align 4
  ret i32 %a
}

;; seq_cst instruction wrong
; store: with release, this thread and one that mirrors it can each miss the other's write.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define i32 @src() {
  store atomic i32 1, ptr @flag seq_cst, align 4
  %d = load atomic i32, ptr @data seq_cst, align 4
  ret i32 %d
}
define i32 @tgt() {
  store atomic i32 1, ptr @flag release, align 4
  %d = load atomic i32, ptr @data seq_cst, align 4
  ret i32 %d
}

;; seq_cst instruction correct
; store: no thread is sure to see the first value, and its store can go because the one that stays is itself seq_cst.
@flag = global i32 0, align 4
define void @src() {
  store atomic i32 2, ptr @flag seq_cst, align 4
  store atomic i32 1, ptr @flag seq_cst, align 4
  ret void
}
define void @tgt() {
  store atomic i32 1, ptr @flag seq_cst, align 4
  ret void
}

;; seq_cst instruction wrong
; atomicrmw: with acq_rel, this thread and one that mirrors it can each miss the other's write.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define i32 @src() {
  %f = atomicrmw add ptr @flag, i32 1 seq_cst, align 4
  %d = load atomic i32, ptr @data seq_cst, align 4
  ret i32 %d
}
define i32 @tgt() {
  %f = atomicrmw add ptr @flag, i32 1 acq_rel, align 4
  %d = load atomic i32, ptr @data seq_cst, align 4
  ret i32 %d
}

;; seq_cst instruction correct
; atomicrmw: two adjacent additions may run as one, and can be joined because the one that stays is itself seq_cst.
@flag = global i32 0, align 4
define i32 @src() {
  %a = atomicrmw add ptr @flag, i32 1 seq_cst, align 4
  %b = atomicrmw add ptr @flag, i32 1 seq_cst, align 4
  ret i32 %a
}
define i32 @tgt() {
  %a = atomicrmw add ptr @flag, i32 2 seq_cst, align 4
  ret i32 %a
}

;; seq_cst instruction wrong
; cmpxchg: with acq_rel on success, this thread and one that mirrors it can each miss the other's write.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define i32 @src() {
  %x = cmpxchg ptr @flag, i32 0, i32 1 seq_cst monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  %d = load atomic i32, ptr @data seq_cst, align 4
  ret i32 %d
}
define i32 @tgt() {
  %x = cmpxchg ptr @flag, i32 0, i32 1 acq_rel monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  %d = load atomic i32, ptr @data seq_cst, align 4
  ret i32 %d
}

;; seq_cst instruction wrong
; cmpxchg: with acquire on failure, this thread and one that mirrors it can each miss the other's write.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define i32 @src() {
  store atomic i32 1, ptr @data seq_cst, align 4
  %x = cmpxchg ptr @flag, i32 1, i32 2 seq_cst seq_cst, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret i32 %f
}
define i32 @tgt() {
  store atomic i32 1, ptr @data seq_cst, align 4
  %x = cmpxchg ptr @flag, i32 1, i32 2 seq_cst acquire, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret i32 %f
}

;; seq_cst instruction correct
; cmpxchg: the first exchange changes no value, and can go because the one that stays is itself seq_cst.
@flag = global i32 0, align 4
define i32 @src() {
  %same = cmpxchg ptr @flag, i32 0, i32 0 seq_cst seq_cst, align 4
  %x = cmpxchg ptr @flag, i32 0, i32 1 seq_cst seq_cst, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret i32 %f
}
define i32 @tgt() {
  %x = cmpxchg ptr @flag, i32 0, i32 1 seq_cst seq_cst, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret i32 %f
}

;; seq_cst instruction wrong
; fence: with acq_rel, this thread and one that mirrors it can each miss the other's write.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define i32 @src() {
  store atomic i32 1, ptr @flag monotonic, align 4
  fence seq_cst
  %d = load atomic i32, ptr @data monotonic, align 4
  ret i32 %d
}
define i32 @tgt() {
  store atomic i32 1, ptr @flag monotonic, align 4
  fence acq_rel
  %d = load atomic i32, ptr @data monotonic, align 4
  ret i32 %d
}

;; seq_cst instruction correct
; fence: what follows the first fence orders nothing more, and can go because the one that stays is itself seq_cst.
define void @src() {
  fence seq_cst
  fence acq_rel
  ret void
}
define void @tgt() {
  fence seq_cst
  ret void
}

;; syncscope instruction wrong
; load: with the scope narrowed to this thread, seeing the flag no longer makes the other thread's data visible.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define i32 @src() {
  %f = load atomic i32, ptr @flag acquire, align 4
  %d = load i32, ptr @data
  %set = icmp ne i32 %f, 0
  %r = select i1 %set, i32 %d, i32 0
  ret i32 %r
}
define i32 @tgt() {
  %f = load atomic i32, ptr @flag syncscope("singlethread") acquire, align 4
  %d = load i32, ptr @data
  %set = icmp ne i32 %f, 0
  %r = select i1 %set, i32 %d, i32 0
  ret i32 %r
}

;; syncscope instruction correct
; load: two adjacent loads may see one write, and the second can go because it too reaches no further than this thread.
@flag = global i32 0, align 4
define i32 @src() {
  %a = load atomic i32, ptr @flag syncscope("singlethread") acquire, align 4
  %b = load atomic i32, ptr @flag syncscope("singlethread") acquire, align 4
  ret i32 %b
}
define i32 @tgt() {
  %a = load atomic i32, ptr @flag syncscope("singlethread") acquire, align 4
  ret i32 %a
}

;; syncscope instruction wrong
; store: with the scope narrowed to this thread, a thread that sees the flag is no longer sure to see the data.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define void @src() {
  store i32 7, ptr @data
  store atomic i32 1, ptr @flag release, align 4
  ret void
}
define void @tgt() {
  store i32 7, ptr @data
  store atomic i32 1, ptr @flag syncscope("singlethread") release, align 4
  ret void
}

;; syncscope instruction correct
; store: no thread is sure to see the first value, and its store can go because it too reaches no further than this thread.
@flag = global i32 0, align 4
define void @src() {
  store atomic i32 2, ptr @flag syncscope("singlethread") release, align 4
  store atomic i32 1, ptr @flag syncscope("singlethread") release, align 4
  ret void
}
define void @tgt() {
  store atomic i32 1, ptr @flag syncscope("singlethread") release, align 4
  ret void
}

;; syncscope instruction wrong
; atomicrmw: with the scope narrowed to this thread, a thread that sees the flag is no longer sure to see the data.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define void @src() {
  store i32 7, ptr @data
  %f = atomicrmw add ptr @flag, i32 1 release, align 4
  ret void
}
define void @tgt() {
  store i32 7, ptr @data
  %f = atomicrmw add ptr @flag, i32 1 syncscope("singlethread") release, align 4
  ret void
}

;; syncscope instruction correct
; atomicrmw: two adjacent additions may run as one, and can be joined because neither reaches further than this thread.
@flag = global i32 0, align 4
define i32 @src() {
  %a = atomicrmw add ptr @flag, i32 1 syncscope("singlethread") release, align 4
  %b = atomicrmw add ptr @flag, i32 1 syncscope("singlethread") release, align 4
  ret i32 %a
}
define i32 @tgt() {
  %a = atomicrmw add ptr @flag, i32 2 syncscope("singlethread") release, align 4
  ret i32 %a
}

;; syncscope instruction wrong
; cmpxchg: with the scope narrowed to this thread, a thread that sees the flag is no longer sure to see the data.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define void @src() {
  store i32 7, ptr @data
  %x = cmpxchg ptr @flag, i32 0, i32 1 release monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret void
}
define void @tgt() {
  store i32 7, ptr @data
  %x = cmpxchg ptr @flag, i32 0, i32 1 syncscope("singlethread") release monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret void
}

;; syncscope instruction correct
; cmpxchg: the first exchange changes no value, and can go because it too reaches no further than this thread.
@flag = global i32 0, align 4
define i32 @src() {
  %same = cmpxchg ptr @flag, i32 0, i32 0 syncscope("singlethread") release monotonic, align 4
  %x = cmpxchg ptr @flag, i32 0, i32 1 syncscope("singlethread") release monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret i32 %f
}
define i32 @tgt() {
  %x = cmpxchg ptr @flag, i32 0, i32 1 syncscope("singlethread") release monotonic, align 4
  %f = extractvalue { i32, i1 } %x, 0
  ret i32 %f
}

;; syncscope instruction wrong
; fence: with the scope narrowed to this thread, a thread that sees the flag is no longer sure to see the data.
@flag = global i32 0, align 4
@data = global i32 0, align 4
define void @src() {
  store i32 7, ptr @data
  fence release
  store atomic i32 1, ptr @flag monotonic, align 4
  ret void
}
define void @tgt() {
  store i32 7, ptr @data
  fence syncscope("singlethread") release
  store atomic i32 1, ptr @flag monotonic, align 4
  ret void
}

;; syncscope instruction correct
; fence: what follows the first fence orders nothing more, and can go because it too reaches no further than this thread.
define void @src() {
  fence syncscope("singlethread") release
  fence syncscope("singlethread") release
  ret void
}
define void @tgt() {
  fence syncscope("singlethread") release
  ret void
}
