; codegen: -mtriple=armv7-unknown-linux-gnueabihf -O2 -mcpu=cortex-a15
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Comparison requires equal bit widths
; what: The search for a saturating `min` and `max` compares constants of different widths
define i32 @f() {
  %sext = sext i16 0 to i32
  %cmp = icmp sge i32 %sext, 7
  %sel = select i1 %cmp, i32 %sext, i32 7
  ret i32 %sel
}
