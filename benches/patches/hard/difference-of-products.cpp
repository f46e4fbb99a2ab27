// X * Z - Y * Z is (X - Y) * Z.
// Bug: with nuw on all three, X - Y still wraps where Z is 0.
static Value *foldDifferenceOfProducts(Instruction &I, IRBuilder<> &Build) {
  Value *X, *Y, *Z;
  if (!match(&I, m_Sub(m_Mul(m_Value(X), m_Value(Z)), m_Mul(m_Value(Y), m_Deferred(Z)))))
    return nullptr;
  auto *Left = cast<Instruction>(I.getOperand(0)), *Right = cast<Instruction>(I.getOperand(1));
  if (I.hasNoUnsignedWrap() && Left->hasNoUnsignedWrap() && Right->hasNoUnsignedWrap())
    return Build.CreateNUWMul(Build.CreateNUWSub(X, Y), Z);
  return Build.CreateMul(Build.CreateSub(X, Y), Z);
}
