; passes: instcombine
; kind: miscompile
; live: 22.1.8
; witness: x=false -> true vs false
; note: The test becomes x < 1, but an i1 has no positive 1.
define i1 @f(i1 %x) {
  %number = sitofp i1 %x to float
  %bits = bitcast float %number to i32
  %r = icmp sle i32 %bits, 0
  ret i1 %r
}
