// X - Z against Y - Z is X against Y, for equality or if neither wraps.
// Bug: an unsigned comparison keeps samesign, which held only of the differences.
static Value *foldComparedDifferences(Instruction &I, IRBuilder<> &Build) {
  Value *X, *Y, *Z;
  CmpPredicate Predicate;
  if (!match(&I, m_ICmp(Predicate, m_Sub(m_Value(X), m_Value(Z)), m_Sub(m_Value(Y), m_Deferred(Z)))))
    return nullptr;
  auto *Left = cast<Instruction>(I.getOperand(0)), *Right = cast<Instruction>(I.getOperand(1));
  if (ICmpInst::isEquality(Predicate))
    return Build.CreateICmp(Predicate, X, Y);
  if (!ICmpInst::isUnsigned(Predicate) || !Left->hasNoUnsignedWrap() || !Right->hasNoUnsignedWrap())
    return nullptr;
  auto *Compare = Build.Insert(new ICmpInst(Predicate, X, Y));
  Compare->setSameSign(Predicate.hasSameSign());
  return Compare;
}
