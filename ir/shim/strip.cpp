// Removing from a module, in one go, all that its code does not need. src/strip.rs declares these.
#include "shim.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
using namespace llvm;

extern "C" {

void irmut_strip(Module *M) {
  StripDebugInfo(*M);
  M->setSourceFileName("");
  M->setModuleInlineAsm("");
  for (NamedMDNode &Node : make_early_inc_range(M->named_metadata())) M->eraseNamedMetadata(&Node);
  // These tie definitions down: llvm.used, llvm.global_ctors, aliases and comdats.
  for (GlobalVariable &G : make_early_inc_range(M->globals()))
    if (G.hasAppendingLinkage() && G.use_empty()) G.eraseFromParent();
  for (GlobalAlias &A : make_early_inc_range(M->aliases())) A.replaceAllUsesWith(A.getAliasee()), A.eraseFromParent();
  for (GlobalObject &G : M->global_objects()) G.setComdat(nullptr);
  for (Function &F : *M) {
    for (Argument &A : F.args()) A.setName("");
    for (BasicBlock &B : F) B.setName("");
    for (Instruction &I : instructions(F)) I.setName("");
  }
}

void irmut_keep_only(Function *Root, bool HidesOthers) {
  Module &M = *Root->getParent();
  SmallPtrSet<Value *, 32> Needed{Root};
  for (SmallVector<User *> Pending{Root}; !Pending.empty();) {
    User *Next = Pending.pop_back_val();
    auto follow = [&](User &U) {
      for (Value *Operand : U.operands())
        if (isa_and_nonnull<Constant>(Operand) && Needed.insert(Operand).second) Pending.push_back(cast<User>(Operand));
    };
    follow(*Next);
    if (auto *F = dyn_cast<Function>(Next)) for_each(instructions(F), follow);
  }
  SmallVector<GlobalValue *> Unneeded;
  for (GlobalValue &G : M.global_values()) {
    auto *F = dyn_cast<Function>(&G);
    if (!Needed.contains(&G)) Unneeded.push_back(&G), F ? F->dropAllReferences() : G.dropAllReferences();
    else if (F && !F->isDeclaration() && (F == Root || HidesOthers))
      F->setComdat(nullptr), F->setLinkage(F == Root ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage);
  }
  for (GlobalValue *G : Unneeded) G->replaceAllUsesWith(PoisonValue::get(G->getType())), G->eraseFromParent();
}

void irmut_sweep(Module *M) {
  for (Function &F : *M) {
    if (F.isDeclaration()) continue;
    for (BasicBlock &B : F) ConstantFoldTerminator(&B);
    EliminateUnreachableBlocks(F);
    for (BasicBlock &B : make_early_inc_range(F)) MergeBlockIntoPredecessor(&B);
  }
  auto isUnused = [](GlobalValue &G) { return G.removeDeadConstantUsers(), G.use_empty(); };
  for (GlobalVariable &G : make_early_inc_range(M->globals()))
    if (isUnused(G)) G.eraseFromParent();
  for (Function &F : make_early_inc_range(*M))
    if (F.isDeclaration() && isUnused(F)) F.eraseFromParent();
}
}
