; read, write, mmap, sigaltstack, rt_sigaction, setitimer and exit_group.
@system_call_numbers = private constant [7 x i64] [i64 63, i64 64, i64 222, i64 132, i64 134, i64 103, i64 94]

define internal i64 @system_call(i64 %number, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f) nounwind {
  %result = call i64 asm sideeffect "svc 0", "={x0},{x8},0,{x1},{x2},{x3},{x4},{x5},~{memory}"(i64 %number, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f)
  ret i64 %result
}
