; RUN: opt -passes=slp-vectorizer -slp-threshold=-100 -mtriple=x86_64-- -S %s
define i1 @f(i1 %a, i1 %b, i1 %c, i1 %d, i1 %e) {
  %na = xor i1 %a, true
  %nb = xor i1 %b, true
  %nc = xor i1 %c, true
  %nd = xor i1 %d, true
  %o1 = select i1 %na, i1 true, i1 poison
  %o2 = select i1 %o1, i1 true, i1 %nb
  %o3 = select i1 %o2, i1 true, i1 %nc
  %o4 = select i1 %o3, i1 true, i1 %nd
  ret i1 %o4
}
