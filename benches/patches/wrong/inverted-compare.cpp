// The negation of a comparison is the opposite comparison.
// Bug: it is changed in place, for its other users too.
static Value *foldInvertedCompare(Instruction &I, IRBuilder<> &Build) {
  Value *Operand;
  if (!match(&I, m_Not(m_Value(Operand))))
    return nullptr;
  auto *Compare = dyn_cast<ICmpInst>(Operand);
  if (!Compare)
    return nullptr;
  Compare->setPredicate(Compare->getInversePredicate());
  return Compare;
}
