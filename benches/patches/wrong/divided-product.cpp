// (X * C) / C is X if the product does not wrap.
// Bug: of a vector, only the first lanes are compared.
static Value *foldDividedProduct(Instruction &I, IRBuilder<> &Build) {
  Value *X;
  Constant *Factor, *Divisor;
  if (!match(&I, m_UDiv(m_NUWMul(m_Value(X), m_Constant(Factor)), m_Constant(Divisor))))
    return nullptr;
  if (isa<FixedVectorType>(I.getType()))
    Factor = Factor->getAggregateElement(0u), Divisor = Divisor->getAggregateElement(0u);
  if (!Factor || Factor != Divisor)
    return nullptr;
  return X;
}
