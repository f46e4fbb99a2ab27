// (X + Y) - Y is X.
static Value *foldCancelledSum(Instruction &I, IRBuilder<> &Build) {
  Value *X, *Y;
  if (!match(&I, m_Sub(m_Add(m_Value(X), m_Value(Y)), m_Deferred(Y))))
    return nullptr;
  return X;
}
