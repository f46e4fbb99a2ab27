// (X >> C) << C is X if no bit was lost.
static Value *foldShiftAndBack(Instruction &I, IRBuilder<> &Build) {
  Value *X, *Amount;
  if (!match(&I, m_Shl(m_Exact(m_Shr(m_Value(X), m_Value(Amount))), m_Deferred(Amount))))
    return nullptr;
  return X;
}
