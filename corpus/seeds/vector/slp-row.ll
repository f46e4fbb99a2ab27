; Two adjacent products for the SLP vectoriser.
define void @f(ptr noalias %to, ptr noalias %from, double %k) {
  %from1 = getelementptr inbounds double, ptr %from, i64 1
  %to1 = getelementptr inbounds double, ptr %to, i64 1
  %a = load double, ptr %from
  %b = load double, ptr %from1
  %ka = fmul double %a, %k
  %kb = fmul double %b, %k
  %ra = fadd double %ka, 1.0
  %rb = fadd double %kb, 2.0
  store double %ra, ptr %to
  store double %rb, ptr %to1
  ret void
}
