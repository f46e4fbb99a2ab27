define <4 x i32> @f() {
  %product = call fp128 asm "mxdbr $0, $2", "=f,0,f"(fp128 0xL00000000000000003FF8000000000000, double 3.0)
  %is_right = fcmp oeq fp128 %product, 0xL00000000000000004001200000000000
  %r = select i1 %is_right, <4 x i32> <i32 -1, i32 -1, i32 -1, i32 -1>, <4 x i32> zeroinitializer
  ret <4 x i32> %r
}
