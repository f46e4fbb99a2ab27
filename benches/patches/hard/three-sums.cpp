// (X + C1) + (Y + C2) is (X + Y) + (C1 + C2).
// Bug: with nsw on all three, X + Y may still overflow.
static Value *foldThreeSums(Instruction &I, IRBuilder<> &Build) {
  Value *X, *Y;
  const APInt *C1, *C2;
  if (!match(&I, m_Add(m_Add(m_Value(X), m_APInt(C1)), m_Add(m_Value(Y), m_APInt(C2)))))
    return nullptr;
  auto *Left = cast<Instruction>(I.getOperand(0)), *Right = cast<Instruction>(I.getOperand(1));
  Constant *Sum = ConstantInt::get(I.getType(), *C1 + *C2);
  if (I.hasNoSignedWrap() && Left->hasNoSignedWrap() && Right->hasNoSignedWrap())
    return Build.CreateAdd(Build.CreateNSWAdd(X, Y), Sum);
  return Build.CreateAdd(Build.CreateAdd(X, Y), Sum);
}
