// X < 1 is X <= 0.
// Bug: in i1, 1 is -1.
static Value *foldLessThanOne(Instruction &I, IRBuilder<> &Build) {
  Value *X;
  if (!match(&I, m_SpecificICmp(ICmpInst::ICMP_SLT, m_Value(X), m_One())))
    return nullptr;
  return Build.CreateICmpSLE(X, Constant::getNullValue(X->getType()));
}
