// A mask that keeps all that a shift leaves does nothing.
// Bug: only its low 64 bits are looked at.
static Value *foldIdleMask(Instruction &I, IRBuilder<> &Build) {
  const APInt *Shift, *Mask;
  if (!match(&I, m_And(m_LShr(m_Value(), m_APInt(Shift)), m_APInt(Mask))))
    return nullptr;
  unsigned Width = Mask->getBitWidth();
  if (Shift->uge(Width))
    return nullptr;
  APInt Left = APInt::getAllOnes(Width).lshr(*Shift);
  if (*Left.getRawData() & ~*Mask->getRawData())
    return nullptr;
  return I.getOperand(0);
}
