// X * Y + X * Z is X * (Y + Z).
// Bug: with nsw on all three, the new sum gets it too, and overflows where X is 0.
static Value *foldCommonFactor(Instruction &I, IRBuilder<> &Build) {
  Value *X, *Y, *Z;
  if (!match(&I, m_Add(m_Mul(m_Value(X), m_Value(Y)), m_Mul(m_Deferred(X), m_Value(Z)))))
    return nullptr;
  auto *Left = cast<OverflowingBinaryOperator>(I.getOperand(0)), *Right = cast<OverflowingBinaryOperator>(I.getOperand(1));
  if (I.hasNoSignedWrap() && Left->hasNoSignedWrap() && Right->hasNoSignedWrap())
    return Build.CreateNSWMul(X, Build.CreateNSWAdd(Y, Z));
  return Build.CreateMul(X, Build.CreateAdd(Y, Z));
}
