; passes: simplifycfg<switch-to-lookup>
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: The table for a `switch` on `i4` has 15 entries and no range check
; witness: x=-1 -> 0 vs poison
target triple = "x86_64-unknown-linux-gnu"

define i4 @f(i4 %x) {
entry:
  switch i4 %x, label %done [
    i4 0, label %a
    i4 4, label %a
    i4 5, label %b
    i4 6, label %c
    i4 7, label %d
  ]

a:
  br label %done

b:
  br label %done

c:
  br label %done

d:
  br label %done

done:
  %r = phi i4 [ -2, %a ], [ -4, %b ], [ -6, %c ], [ -8, %d ], [ 0, %entry ]
  ret i4 %r
}
