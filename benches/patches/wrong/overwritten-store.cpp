// A store that the next instruction overwrites is dead.
// Bug: it may be volatile.
static Value *foldOverwrittenStore(Instruction &I, IRBuilder<> &Build) {
  auto *First = dyn_cast<StoreInst>(&I);
  auto *Second = dyn_cast_or_null<StoreInst>(I.getNextNode());
  if (!First || !Second || !Second->isSimple() || First->isAtomic())
    return nullptr;
  if (First->getPointerOperand() != Second->getPointerOperand())
    return nullptr;
  if (First->getValueOperand()->getType() != Second->getValueOperand()->getType())
    return nullptr;
  return First;
}
