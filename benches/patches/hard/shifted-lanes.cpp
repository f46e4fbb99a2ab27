// (X << C) >> C is X if the shift loses nothing.
// Bug: the signed form compares only the first lanes of the two amounts.
static Value *foldShiftedLanes(Instruction &I, IRBuilder<> &) {
  Value *X;
  Constant *C1, *C2;
  if (match(&I, m_LShr(m_NUWShl(m_Value(X), m_ImmConstant(C1)), m_ImmConstant(C2))))
    return C1 == C2 ? X : nullptr;
  if (!match(&I, m_AShr(m_NSWShl(m_Value(X), m_ImmConstant(C1)), m_ImmConstant(C2))))
    return nullptr;
  if (I.getType()->isVectorTy())
    return C1->getAggregateElement(0u) == C2->getAggregateElement(0u) ? X : nullptr;
  return C1 == C2 ? X : nullptr;
}
