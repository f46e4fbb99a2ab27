// (X * Y) / (X * Z) is Y / Z if neither product wraps.
// Bug: the signed quotient may overflow where the source is only poison.
static Value *foldCancelledFactor(Instruction &I, IRBuilder<> &Build) {
  Value *X, *Y, *Z;
  if (!match(&I, m_IDiv(m_Mul(m_Value(X), m_Value(Y)), m_Mul(m_Deferred(X), m_Value(Z)))))
    return nullptr;
  auto *Left = cast<OverflowingBinaryOperator>(I.getOperand(0)), *Right = cast<OverflowingBinaryOperator>(I.getOperand(1));
  if (I.getOpcode() == Instruction::UDiv)
    return Left->hasNoUnsignedWrap() && Right->hasNoUnsignedWrap() ? Build.CreateUDiv(Y, Z) : nullptr;
  if (Left->hasNoSignedWrap() && Right->hasNoSignedWrap())
    return Build.CreateSDiv(Y, Z);
  return nullptr;
}
