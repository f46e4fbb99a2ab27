// C ? X + Y : X + Z is X + (C ? Y : Z).
// Bug: once both arms have nuw, all the flags of the first are copied.
static Value *foldSelectOfSums(Instruction &I, IRBuilder<> &Build) {
  Value *C, *X, *Y, *Z;
  if (!match(&I, m_Select(m_Value(C), m_Add(m_Value(X), m_Value(Y)), m_Add(m_Deferred(X), m_Value(Z)))))
    return nullptr;
  auto *First = cast<Instruction>(I.getOperand(1)), *Second = cast<Instruction>(I.getOperand(2));
  if (First->hasNoUnsignedWrap() && Second->hasNoUnsignedWrap())
    return Build.CreateAdd(X, Build.CreateSelect(C, Y, Z), "", true, First->hasNoSignedWrap());
  return Build.CreateAdd(X, Build.CreateSelect(C, Y, Z));
}
