// A select of two equal constants is that constant.
// Bug: the one that is kept may have a poison lane.
static Value *foldEqualArms(Instruction &I, IRBuilder<> &Build) {
  const APInt *A, *B;
  if (!match(&I, m_Select(m_Value(), m_APIntAllowPoison(A), m_APIntAllowPoison(B))))
    return nullptr;
  if (*A != *B)
    return nullptr;
  return I.getOperand(1);
}
