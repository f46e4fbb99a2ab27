// (X << C) + X is X * (2^C + 1).
// Bug: nsw is kept though the shift may lack it.
static Value *foldAddOfShift(Instruction &I, IRBuilder<> &Build) {
  Value *X;
  const APInt *C;
  if (!match(&I, m_c_Add(m_Shl(m_Value(X), m_APInt(C)), m_Deferred(X))))
    return nullptr;
  if (C->uge(C->getBitWidth() - 1))
    return nullptr;
  APInt Factor = APInt::getOneBitSet(C->getBitWidth(), C->getZExtValue()) + 1;
  return Build.CreateMul(X, ConstantInt::get(I.getType(), Factor), "", false, I.hasNoSignedWrap());
}
