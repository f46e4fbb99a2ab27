; passes: instcombine
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A difference of constant addresses in `i65` is extended with zeros
; witness: none -> -16 vs 18446744073709551600
@g = global <16 x float> zeroinitializer

define i65 @f() {
  %gep = getelementptr i65, ptr @g, i65 -1
  %ptrtoint = ptrtoint ptr %gep to i65
  %ptrtoint2 = ptrtoint ptr @g to i65
  %sub = sub i65 %ptrtoint, %ptrtoint2
  ret i65 %sub
}
