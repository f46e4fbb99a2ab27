// (X >> C) op (Y >> C) is (X op Y) >> C for a bitwise op.
// Bug: `or` stays disjoint if both shifts are arithmetic, though the bits that they drop may overlap.
static Value *foldLogicOfShifts(Instruction &I, IRBuilder<> &Build) {
  Value *X, *Y, *C;
  if (!match(&I, m_BitwiseLogic(m_Shr(m_Value(X), m_Value(C)), m_Shr(m_Value(Y), m_Deferred(C)))))
    return nullptr;
  auto *Left = cast<BinaryOperator>(I.getOperand(0)), *Right = cast<BinaryOperator>(I.getOperand(1));
  if (Left->getOpcode() != Right->getOpcode())
    return nullptr;
  auto *Logic = Build.Insert(BinaryOperator::Create(cast<BinaryOperator>(I).getOpcode(), X, Y));
  if (Left->getOpcode() == Instruction::AShr && match(&I, m_DisjointOr(m_Value(), m_Value())))
    cast<PossiblyDisjointInst>(Logic)->setIsDisjoint(true);
  return Build.CreateBinOp(Left->getOpcode(), Logic, C);
}
