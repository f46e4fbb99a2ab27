// Which module a value is part of.
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Metadata.h"
#include "llvm/IR/Module.h"
using namespace llvm;

static bool isPartOfAModule(const Value *V) { return isa<Instruction, BasicBlock, Argument, GlobalValue>(V); }

// The first part of a module that a constant or metadata refers to.
static Value *firstReferent(Value *Start) {
  SmallSetVector<PointerUnion<Value *, Metadata *>, 8> Seen;
  Seen.insert(Start);
  for (size_t I = 0; I < Seen.size(); ++I) {
    if (auto *V = dyn_cast<Value *>(Seen[I])) {
      if (isPartOfAModule(V)) return V;
      if (auto *Wrapper = dyn_cast<MetadataAsValue>(V)) Seen.insert(Wrapper->getMetadata());
      if (auto *C = dyn_cast<Constant>(V))
        for (Value *Operand : C->operands())
          if (!isa<ConstantData>(Operand)) Seen.insert(Operand);
    } else if (auto *Wrapper = dyn_cast<ValueAsMetadata>(cast<Metadata *>(Seen[I]))) {
      Seen.insert(Wrapper->getValue());
    } else if (auto *Node = dyn_cast<MDNode>(cast<Metadata *>(Seen[I]))) {
      for (Metadata *Operand : Node->operands())
        if (Operand) Seen.insert(Operand);
    }
  }
  return nullptr;
}

// Null if V belongs to no module. `Detached` is then null if all modules of the context share V, and
// otherwise the thing around V that has no parent.
extern "C" Module *irmut_owner(Value *V, Value **Detached) {
  if (!isPartOfAModule(V)) V = isa<ConstantData>(V) ? nullptr : firstReferent(V);
  *Detached = nullptr;
  while (V) {
    *Detached = V;
    if (auto *I = dyn_cast<Instruction>(V)) V = I->getParent();
    else if (auto *B = dyn_cast<BasicBlock>(V)) V = B->getParent();
    else if (auto *A = dyn_cast<Argument>(V)) V = A->getParent();
    else return cast<GlobalValue>(V)->getParent();
  }
  return nullptr;
}
