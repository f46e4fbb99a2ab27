// ~X & ~Y is ~(X | Y).
static Value *foldDeMorgan(Instruction &I, IRBuilder<> &Build) {
  Value *X, *Y;
  if (!match(&I, m_And(m_Not(m_Value(X)), m_Not(m_Value(Y)))))
    return nullptr;
  return Build.CreateNot(Build.CreateOr(X, Y));
}
