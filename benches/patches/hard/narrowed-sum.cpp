// A sum of two extended values that is cut down again can be narrow.
// Bug: nsw stays for two non-negative operands, though only the wide sum has room.
static Value *foldNarrowedSum(Instruction &I, IRBuilder<> &Build) {
  Value *X, *Y;
  if (!match(&I, m_Trunc(m_Add(m_ZExt(m_Value(X)), m_ZExt(m_Value(Y))))))
    return nullptr;
  if (X->getType() != I.getType() || Y->getType() != I.getType())
    return nullptr;
  auto *Sum = cast<Instruction>(I.getOperand(0));
  auto *Left = cast<Instruction>(Sum->getOperand(0)), *Right = cast<Instruction>(Sum->getOperand(1));
  if (Sum->hasNoSignedWrap() && Left->hasNonNeg() && Right->hasNonNeg())
    return Build.CreateNSWAdd(X, Y);
  return Build.CreateAdd(X, Y);
}
