; A row that alternates addition and subtraction.
define <2 x double> @f(<2 x double> %v, <2 x double> %w) {
  %v0 = extractelement <2 x double> %v, i64 0
  %v1 = extractelement <2 x double> %v, i64 1
  %w0 = extractelement <2 x double> %w, i64 0
  %w1 = extractelement <2 x double> %w, i64 1
  %a = fsub double %v0, %w0
  %b = fadd double %v1, %w1
  %half = insertelement <2 x double> poison, double %a, i64 0
  %r = insertelement <2 x double> %half, double %b, i64 1
  ret <2 x double> %r
}
