; passes: instsimplify
; kind: miscompile
; what: The constant folder gets a bitcast from `<3 x i16>` to `<2 x i24>` wrong
; thread: https://github.com/llvm/llvm-project/issues/181195
; live: 22.1.8
; witness: no input -> <131073, 768> vs <1, 2>
; note: The constant folder assumes that one lane width divides the other.
define <2 x i24> @f() {
  %r = bitcast <3 x i16> <i16 1, i16 2, i16 3> to <2 x i24>
  ret <2 x i24> %r
}
