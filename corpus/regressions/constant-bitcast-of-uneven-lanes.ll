; passes: instsimplify
; kind: miscompile
; severity: wrong-value
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/issues/181195
; what: The constant folder gets a bitcast from `<3 x i16>` to `<2 x i24>` wrong
; witness: no input -> <131073, 768> vs <1, 2>
define <2 x i24> @f() {
  %r = bitcast <3 x i16> <i16 1, i16 2, i16 3> to <2 x i24>
  ret <2 x i24> %r
}
