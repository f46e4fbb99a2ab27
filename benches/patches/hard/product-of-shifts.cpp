// (X << C1) * (Y << C2) is (X * Y) << (C1 + C2).
// Bug: for nsw, the shifts are asked for nuw.
static Value *foldProductOfShifts(Instruction &I, IRBuilder<> &Build) {
  Value *X, *Y;
  const APInt *C1, *C2;
  if (!match(&I, m_Mul(m_Shl(m_Value(X), m_APInt(C1)), m_Shl(m_Value(Y), m_APInt(C2)))))
    return nullptr;
  unsigned Width = C1->getBitWidth();
  if (C1->getLimitedValue(Width) + C2->getLimitedValue(Width) >= Width)
    return nullptr;
  auto *Left = cast<Instruction>(I.getOperand(0)), *Right = cast<Instruction>(I.getOperand(1));
  if (I.hasNoSignedWrap() && Left->hasNoUnsignedWrap() && Right->hasNoUnsignedWrap())
    return Build.CreateShl(Build.CreateMul(X, Y), *C1 + *C2, "", false, true);
  return Build.CreateShl(Build.CreateMul(X, Y), *C1 + *C2);
}
