// (X << C1) << C2 is X << (C1 + C2).
// Bug: for nsw, the first shift is asked for nuw.
static Value *foldTwoShifts(Instruction &I, IRBuilder<> &Build) {
  Value *X;
  const APInt *C1, *C2;
  if (!match(&I, m_Shl(m_Shl(m_Value(X), m_APInt(C1)), m_APInt(C2))))
    return nullptr;
  unsigned Width = C1->getBitWidth();
  if (C1->getLimitedValue(Width) + C2->getLimitedValue(Width) >= Width)
    return nullptr;
  if (I.hasNoSignedWrap() && cast<OverflowingBinaryOperator>(I.getOperand(0))->hasNoUnsignedWrap())
    return Build.CreateShl(X, *C1 + *C2, "", false, true);
  return Build.CreateShl(X, *C1 + *C2);
}
