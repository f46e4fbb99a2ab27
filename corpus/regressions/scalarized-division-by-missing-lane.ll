; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A division moves after `extractelement` of a lane that a scalable vector lacks, so its divisor is poison
; witness: %x = <0, 0> -> poison vs undefined behaviour: division by poison
define i8 @f(<vscale x 2 x i8> %x) {
  %sdiv = sdiv <vscale x 2 x i8> %x, splat (i8 2)
  %extract = extractelement <vscale x 2 x i8> %sdiv, i64 -1
  ret i8 %extract
}
