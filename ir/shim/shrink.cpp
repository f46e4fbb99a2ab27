// The edits with which a reducer makes a module smaller or plainer. Unlike those of edit.cpp they
// free what they remove, and their result may be invalid.
#include "shim.h"
#include "llvm-c/Core.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
using namespace llvm;

namespace {

// As `Cut` in Rust.
enum Cut : int { Branch, Case, Block, Alias, ModuleData, Attachment, Linkage, Convention };

// Counts down the places where a cut fits.
struct Countdown {
  size_t Left;
  bool operator()() { return Left-- == 0; }
};

void jumpTo(Instruction *End, BasicBlock *Kept) {
  BasicBlock *From = End->getParent();
  bool Seen = false;
  for (BasicBlock *To : to_vector(successors(From)))
    if (To != Kept || std::exchange(Seen, true)) To->removePredecessor(From, /*KeepOneInputPHIs=*/true);
  if (!End->use_empty()) End->replaceAllUsesWith(Constant::getNullValue(End->getType()));
  End->eraseFromParent();
  BranchInst::Create(Kept, From);
}

bool cutInBlock(BasicBlock &B, Cut What, Countdown &Now) {
  Instruction *End = B.getTerminator();
  if (What == Branch && isa<InvokeInst>(End) && Now()) return changeToCall(cast<InvokeInst>(End)), true;
  if (What == Branch && End->getNumSuccessors() > 1 && !End->isEHPad())
    for (BasicBlock *To : successors(&B))
      if (!To->isEHPad() && Now()) return jumpTo(End, To), true;
  if (auto *Switch = dyn_cast<SwitchInst>(End); Switch && What == Case)
    for (auto It = Switch->case_begin(); It != Switch->case_end(); ++It)
      if (Now()) return It->getCaseSuccessor()->removePredecessor(&B, true), Switch->removeCase(It), true;
  if (What == Block && !B.isEntryBlock() && Now()) {
    bool OnlyJumps = isa<BranchInst>(End) && End->getNumSuccessors() == 1 &&
                     all_of(B, [&](Instruction &I) { return &I == End || isa<PHINode>(I); });
    if (!MergeBlockIntoPredecessor(&B) && OnlyJumps) TryToSimplifyUncondBranchFromEmptyBlock(&B);
    return true;
  }
  for (Instruction &I : B) {
    SmallVector<std::pair<unsigned, MDNode *>> Attached;
    if (What == Attachment) I.getAllMetadataOtherThanDebugLoc(Attached);
    for (auto [Kind, Node] : Attached)
      if (Now()) return I.setMetadata(Kind, nullptr), true;
    if (auto *Call = dyn_cast<CallInst>(&I); Call && What == Convention && Call->isTailCall() && Now())
      return Call->setTailCallKind(CallInst::TCK_None), true;
  }
  return false;
}

void makePlain(GlobalObject &G) {
  G.setLinkage(GlobalValue::ExternalLinkage);
  G.setVisibility(GlobalValue::DefaultVisibility);
  G.setDLLStorageClass(GlobalValue::DefaultStorageClass);
  G.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  G.setDSOLocal(false), G.setComdat(nullptr), G.setSection(""), G.clearMetadata();
  if (auto *F = dyn_cast<Function>(&G)) F->setPersonalityFn(nullptr), F->clearGC();
}

// Replaces one scalar type, or one length of vector, throughout a module's functions.
struct Retyper {
  Type *From, *To;
  unsigned FromLanes, ToLanes, FirstLane; // No lanes make a scalar.

  Type *map(Type *T) {
    if (T == From) return To;
    if (auto *V = dyn_cast<VectorType>(T)) {
      ElementCount Count = V->getElementCount();
      if (Count.getKnownMinValue() != FromLanes) return VectorType::get(map(V->getElementType()), Count);
      return ToLanes ? VectorType::get(V->getElementType(), ToLanes, Count.isScalable()) : V->getElementType();
    }
    SmallVector<Type *> Parts;
    for (Type *Part : T->subtypes()) Parts.push_back(map(Part));
    if (auto *F = dyn_cast<FunctionType>(T)) return FunctionType::get(Parts[0], ArrayRef(Parts).drop_front(), F->isVarArg());
    if (auto *S = dyn_cast<StructType>(T); S && S->isLiteral()) return StructType::get(T->getContext(), Parts, S->isPacked());
    return isa<ArrayType>(T) ? ArrayType::get(Parts[0], T->getArrayNumElements()) : T;
  }

  // Folds look for the limits of a type and for its width, so those keep their role.
  static APInt resize(const APInt &X, unsigned Bits) {
    for (int Step : {-1, 0, 1}) {
      if ((X - Step).isMinSignedValue()) return APInt::getSignedMinValue(Bits) + Step;
      if (Step < 1 && X.getBitWidth() > 8 && X - Step == X.getBitWidth()) return APInt(Bits, Bits) + Step;
    }
    return X.sextOrTrunc(Bits);
  }

  static APFloat convert(APFloat X, const fltSemantics &Format) {
    if (X.isLargest()) return APFloat::getLargest(Format, X.isNegative());
    if (X.isDenormal()) return APFloat::getSmallest(Format, X.isNegative());
    if (X.isSmallestNormalized()) return APFloat::getSmallestNormalized(Format, X.isNegative());
    bool Inexact;
    X.convert(Format, APFloat::rmNearestTiesToEven, &Inexact);
    return X;
  }

  Constant *map(Constant *C) {
    Type *T = map(C->getType());
    if (T == C->getType()) return C;
    if (isa<UndefValue>(C)) return isa<PoisonValue>(C) ? PoisonValue::get(T) : UndefValue::get(T);
    if (auto *V = dyn_cast<VectorType>(C->getType())) {
      if (Constant *Lane = C->getSplatValue())
        return T->isVectorTy() ? ConstantVector::getSplat(cast<VectorType>(T)->getElementCount(), map(Lane)) : Lane;
      SmallVector<Constant *> Lanes;
      for (unsigned I = 0, Count = V->getElementCount().getKnownMinValue(); I < std::max(FromLanes ? ToLanes : Count, 1u); ++I) {
        Constant *Lane = C->getAggregateElement(FirstLane + I);
        Lanes.push_back(Lane ? map(Lane) : Constant::getNullValue(T->getScalarType()));
      }
      return T->isVectorTy() ? ConstantVector::get(Lanes) : Lanes[0];
    }
    if (auto *X = dyn_cast<ConstantInt>(C)) return ConstantInt::get(T, resize(X->getValue(), T->getIntegerBitWidth()));
    if (auto *X = dyn_cast<ConstantFP>(C)) return ConstantFP::get(T, convert(X->getValueAPF(), T->getFltSemantics()));
    return Constant::getNullValue(T);
  }

  static bool keepsItsType(Instruction &I, unsigned Index) {
    if (auto *Gep = dyn_cast<GetElementPtrInst>(&I); Gep && Index > 0) return !Gep->getOperand(Index)->getType()->isVectorTy();
    auto *Call = dyn_cast<CallBase>(&I);
    return isa<AllocaInst>(I) || (Call && Index < Call->arg_size() && Call->paramHasAttr(Index, Attribute::ImmArg));
  }

  unsigned mapLane(unsigned Lane) { return (Lane + FromLanes - FirstLane) % FromLanes % std::max(ToLanes, 1u); }

  // Returns the value that takes the instruction's place, if it has nothing left to do.
  Value *finish(Instruction &I, ArrayRef<int> OldMask, unsigned OldLanes) {
    if (isa<CastInst>(I)) return I.getType() == I.getOperand(0)->getType() ? I.getOperand(0) : nullptr;
    if (isa<ExtractElementInst, InsertElementInst>(I)) {
      unsigned Last = I.getNumOperands() - 1;
      if (!I.getOperand(0)->getType()->isVectorTy()) return I.getOperand(Last - 1);
      if (auto *Lane = dyn_cast<ConstantInt>(I.getOperand(Last)); Lane && OldLanes == FromLanes && Lane->getValue().ult(FromLanes))
        I.setOperand(Last, ConstantInt::get(Lane->getType(), mapLane(Lane->getZExtValue())));
    }
    if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I); Shuffle && FromLanes) {
      if (OldMask.size() == FromLanes) OldMask = OldMask.slice(FirstLane, std::max(ToLanes, 1u));
      if (!ToLanes) return I.getOperand(OldMask[0] >= (int)OldLanes);
      SmallVector<int> Mask(OldMask);
      for (int &Lane : Mask)
        if (Lane >= 0 && OldLanes == FromLanes) Lane = Lane / FromLanes * ToLanes + mapLane(Lane);
      Shuffle->setShuffleMask(Mask);
    }
    return nullptr;
  }

  void retypeBody(Function &F, const DenseMap<Instruction *, unsigned> &OldLanes) {
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      SmallVector<int> Mask;
      if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I)) Shuffle->getShuffleMask(Mask);
      Value *Same = finish(I, Mask, OldLanes.lookup(&I));
      if (Same && Same != &I && Same->getType() == I.getType()) I.replaceAllUsesWith(Same), I.eraseFromParent();
    }
  }

  // The parser puts an intrinsic's name right when it reads the result.
  void retypeSignature(Function &Old) {
    SmallVector<Type *> Types;
    for (Argument &A : Old.args()) Types.push_back(A.hasAttribute(Attribute::ImmArg) ? A.getType() : map(A.getType()));
    auto *Signature = FunctionType::get(map(Old.getReturnType()), Types, Old.isVarArg());
    if (Signature == Old.getFunctionType()) return;
    auto *New = Function::Create(Signature, Old.getLinkage(), Old.getAddressSpace());
    Old.getParent()->getFunctionList().insert(Old.getIterator(), New);
    New->takeName(&Old), New->copyAttributesFrom(&Old), New->splice(New->begin(), &Old);
    for (auto [Before, After] : zip(Old.args(), New->args()))
      Before.mutateType(After.getType()), Before.replaceAllUsesWith(&After), After.takeName(&Before);
    for (User *U : to_vector(Old.users()))
      if (auto *Call = dyn_cast<CallBase>(U); Call && Call->getCalledOperand() == &Old) Call->setCalledFunction(New);
    Old.replaceAllUsesWith(New);
    Old.eraseFromParent();
  }

  void run(Module &M) {
    DenseMap<Instruction *, unsigned> OldLanes;
    auto each = [&](auto Visit) { for (Function &F : M) for_each(instructions(F), Visit); };
    each([&](Instruction &I) {
      if (auto *V = I.getNumOperands() ? dyn_cast<VectorType>(I.getOperand(0)->getType()) : nullptr)
        OldLanes[&I] = V->getElementCount().getKnownMinValue();
    });
    each([&](Instruction &I) {
      for (Use &U : I.operands())
        if (isa<Constant>(U) && !keepsItsType(I, U.getOperandNo())) U.set(map(cast<Constant>(U)));
      I.mutateType(map(I.getType()));
      if (auto *Slot = dyn_cast<AllocaInst>(&I)) Slot->setAllocatedType(map(Slot->getAllocatedType()));
      if (auto *Switch = dyn_cast<SwitchInst>(&I))
        for (auto Case : Switch->cases()) Case.setValue(cast<ConstantInt>(map(Case.getCaseValue())));
    });
    for (Function &F : make_early_inc_range(M)) retypeSignature(F);
    for (Function &F : M) retypeBody(F, OldLanes);
  }
};

} // namespace

extern "C" {

// False if the cut has fewer places than that.
bool irmut_cut(Module *M, Cut What, size_t Index) {
  Countdown Now{Index};
  if (What == Alias) {
    for (GlobalAlias &A : M->aliases())
      if (Now()) return A.replaceAllUsesWith(A.getAliasee()), A.eraseFromParent(), true;
    for (GlobalIFunc &F : M->ifuncs())
      if (F.use_empty() && Now()) return F.eraseFromParent(), true;
  }
  if (What == ModuleData) {
    if (Now()) return StripDebugInfo(*M), M->setSourceFileName(""), true;
    if (Now()) return M->setModuleInlineAsm(""), true;
    if (Now()) {
      for (Function &F : *M)
        for (Instruction &I : instructions(F)) I.dropUnknownNonDebugMetadata();
      return true;
    }
    for (NamedMDNode &Node : M->named_metadata())
      if (Now()) return M->eraseNamedMetadata(&Node), true;
  }
  if (What == Linkage)
    for (GlobalObject &G : M->global_objects())
      if (!G.getName().starts_with("llvm.") && Now()) return makePlain(G), true;
  for (Function &F : *M) {
    // A call that disagrees with its callee is undefined, so both change.
    if (What == Convention && F.getCallingConv() != CallingConv::C && Now()) {
      for (User *U : F.users())
        if (auto *Call = dyn_cast<CallBase>(U); Call && Call->getCalledOperand() == &F) Call->setCallingConv(CallingConv::C);
      return F.setCallingConv(CallingConv::C), true;
    }
    for (BasicBlock &B : F)
      if (cutInBlock(B, What, Now)) return true;
  }
  return false;
}

bool irmut_remove_unreachable(Module *M) {
  bool Changed = false;
  for (Function &F : *M) Changed |= !F.isDeclaration() && EliminateUnreachableBlocks(F);
  return Changed;
}

void irmut_remove_bodies(Module *M, size_t First, size_t End) {
  size_t Index = 0;
  for (Function &F : *M)
    if (!F.isDeclaration() && Index++ >= First && Index <= End) F.deleteBody(), F.setComdat(nullptr);
}

void irmut_retype(Module *M, Type *From, Type *To, unsigned FromLanes, unsigned ToLanes, unsigned FirstLane) {
  Retyper{From, To, FromLanes, ToLanes, FirstLane}.run(*M);
}

void irmut_write_text_with_use_order(Module *M, Sink *Out) {
  std::string Text;
  raw_string_ostream Stream(Text);
  M->print(Stream, nullptr, /*ShouldPreserveUseListOrder=*/true);
  put(Out, Text);
}
}
