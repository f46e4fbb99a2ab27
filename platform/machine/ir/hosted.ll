; What is needed of the C library. An `int` is passed as a whole word, which suits each ABI's rule for extending it.
declare iWORD @read(iWORD, ptr, iWORD)
declare iWORD @write(iWORD, ptr, iWORD)
declare ptr @mmap(ptr, iWORD, iWORD, iWORD, iWORD, iWORD)
declare iWORD @sigaltstack(ptr, ptr)
declare iWORD @sigaction(iWORD, ptr, ptr)
declare ptr @dlsym(ptr, ptr)
declare void @_exit(iWORD)
