; passes: instcombine
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A test of the bits of `sitofp i1` becomes `x < 1`, where 1 is -1
; witness: x=false -> true vs false
define i1 @f(i1 %x) {
  %number = sitofp i1 %x to float
  %bits = bitcast float %number to i32
  %r = icmp sle i32 %bits, 0
  ret i1 %r
}
