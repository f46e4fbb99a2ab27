// The folds before any patch.
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
using namespace llvm;
using namespace PatternMatch;

static Value *foldAddZero(Instruction &I, IRBuilder<> &) {
  Value *X;
  return match(&I, m_Add(m_Value(X), m_Zero())) ? X : nullptr;
}

// The old bug: a remainder is a mask only for a power of two, and not for every even divisor.
static Value *foldRemainder(Instruction &I, IRBuilder<> &Build) {
  Value *X;
  const APInt *C;
  if (!match(&I, m_URem(m_Value(X), m_APInt(C))) || C->isZero() || (*C)[0]) return nullptr;
  return Build.CreateAnd(X, *C - 1);
}

// A patch's function goes here.

Value *fold(Instruction &I, IRBuilder<> &Build) {
  for (auto *Fold : {foldAddZero, foldRemainder, /* and its name here */})
    if (Value *Folded = Fold(I, Build)) return Folded;
  return nullptr;
}
