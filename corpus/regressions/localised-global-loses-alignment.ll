; passes: globalopt
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A global becomes an `alloca` with less alignment than its stores promise
; witness: 0 -> 0.0 vs undefined behaviour: misaligned access
target triple = "x86_64-pc-linux-gnu"

@g = internal global { i8, double, i8 } zeroinitializer

define float @f(i8 %x) #0 {
  %gep = getelementptr double, ptr @g, i64 1
  store i8 %x, ptr @g, align 1
  %load = load float, ptr %gep, align 8
  ret float %load
}

attributes #0 = { norecurse }
