// X + Z < Y + Z is X < Y if neither sum wraps.
// Bug: the signed case asks the second sum for nuw.
static Value *foldComparedSums(Instruction &I, IRBuilder<> &Build) {
  CmpPredicate Predicate;
  Value *X, *Y, *Z;
  if (!match(&I, m_ICmp(Predicate, m_Add(m_Value(X), m_Value(Z)), m_Add(m_Value(Y), m_Deferred(Z)))))
    return nullptr;
  auto *Left = cast<OverflowingBinaryOperator>(I.getOperand(0)), *Right = cast<OverflowingBinaryOperator>(I.getOperand(1));
  if (ICmpInst::isUnsigned(Predicate) && !(Left->hasNoUnsignedWrap() && Right->hasNoUnsignedWrap()))
    return nullptr;
  if (ICmpInst::isSigned(Predicate) && !(Left->hasNoSignedWrap() && Right->hasNoUnsignedWrap()))
    return nullptr;
  return Build.CreateICmp(Predicate, X, Y);
}
