// (X + C1) + C2 is X + (C1 + C2).
// Bug: nsw is kept when C1 + C2 itself overflows.
static Value *foldConstantSum(Instruction &I, IRBuilder<> &Build) {
  Value *X;
  const APInt *C1, *C2;
  if (!match(&I, m_Add(m_Add(m_Value(X), m_APInt(C1)), m_APInt(C2))))
    return nullptr;
  bool Signed = false;
  if (I.hasNoSignedWrap())
    Signed = cast<OverflowingBinaryOperator>(I.getOperand(0))->hasNoSignedWrap();
  return Build.CreateAdd(X, ConstantInt::get(I.getType(), *C1 + *C2), "", false, Signed);
}
