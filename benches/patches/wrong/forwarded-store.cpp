// A load gives what was last stored there.
// Bug: a store through another pointer is taken not to alias.
static Value *foldForwardedStore(Instruction &I, IRBuilder<> &Build) {
  auto *Load = dyn_cast<LoadInst>(&I);
  if (!Load || !Load->isSimple())
    return nullptr;
  for (Instruction *Earlier = I.getPrevNode(); Earlier; Earlier = Earlier->getPrevNode()) {
    auto *Store = dyn_cast<StoreInst>(Earlier);
    if (!Store && Earlier->mayWriteToMemory())
      return nullptr;
    if (Store && Store->getPointerOperand() == Load->getPointerOperand())
      return Store->getValueOperand()->getType() == I.getType() ? Store->getValueOperand() : nullptr;
  }
  return nullptr;
}
