// (X + Y) - (X + Z) is Y - Z.
// Bug: for nsw, the second sum is asked for nuw.
static Value *foldDifferenceOfSums(Instruction &I, IRBuilder<> &Build) {
  Value *X, *Y, *Z;
  if (!match(&I, m_Sub(m_Add(m_Value(X), m_Value(Y)), m_Add(m_Deferred(X), m_Value(Z)))))
    return nullptr;
  auto *Left = cast<OverflowingBinaryOperator>(I.getOperand(0)), *Right = cast<OverflowingBinaryOperator>(I.getOperand(1));
  if (I.hasNoSignedWrap() && Left->hasNoSignedWrap() && Right->hasNoUnsignedWrap())
    return Build.CreateNSWSub(Y, Z);
  return Build.CreateSub(Y, Z);
}
