// Questions and edits that the C API lacks. A function that builds something returns null for
// operands that do not fit, since LLVM without assertions would build it anyway.
#include "shim.h"
#include "version.h"
#include "llvm-c/Core.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
using namespace llvm;

// As `Flags` in Rust.
enum : unsigned {
  Nuw = 1, Nsw = 2, Exact = 4, Disjoint = 8, NNeg = 16, SameSign = 32, InBounds = 64, Nusw = 128,
  Reassoc = 1 << 8, NNaN = 1 << 9, NInf = 1 << 10, Nsz = 1 << 11, Arcp = 1 << 12, Contract = 1 << 13,
  Afn = 1 << 14, Fast = 0x7F00
};

static unsigned fromC(LLVMOpcode Code) {
  switch (Code) {
#define HANDLE_INST(Number, Name, Class) case LLVM##Name: return Number;
#include "llvm/IR/Instruction.def"
  }
  return 0;
}

static Instruction *create(unsigned Op, ArrayRef<Value *> V, Type *T, ArrayRef<int> Extra, const DataLayout &DL) {
  auto type = [&](size_t I) { return V[I]->getType(); };
  bool Pair = V.size() == 2 && type(0) == type(1);
  ArrayRef<unsigned> Path((const unsigned *)Extra.data(), Extra.size());
  auto accessible = [&](Type *What) { return type(0)->isPointerTy() && What->isSized(); };
  if (Instruction::isBinaryOp(Op))
    return Pair ? BinaryOperator::Create((Instruction::BinaryOps)Op, V[0], V[1]) : nullptr;
  if (Instruction::isCast(Op)) {
    auto Cast = (Instruction::CastOps)Op;
    return V.size() == 1 && T && CastInst::castIsValid(Cast, V[0], T) ? CastInst::Create(Cast, V[0], T) : nullptr;
  }
  switch (Op) {
  case Instruction::FNeg: return UnaryOperator::CreateFNeg(V[0]);
  case Instruction::Freeze: return new FreezeInst(V[0]);
  case Instruction::ICmp:
  case Instruction::FCmp:
    return Pair ? CmpInst::Create((Instruction::OtherOps)Op, (CmpInst::Predicate)Extra[0], V[0], V[1]) : nullptr;
  case Instruction::Select:
    return SelectInst::areInvalidOperands(V[0], V[1], V[2]) ? nullptr : SelectInst::Create(V[0], V[1], V[2]);
  case Instruction::ExtractElement:
    return ExtractElementInst::isValidOperands(V[0], V[1]) ? ExtractElementInst::Create(V[0], V[1]) : nullptr;
  case Instruction::InsertElement:
    return InsertElementInst::isValidOperands(V[0], V[1], V[2]) ? InsertElementInst::Create(V[0], V[1], V[2]) : nullptr;
  case Instruction::ShuffleVector:
    return !Extra.empty() && ShuffleVectorInst::isValidOperands(V[0], V[1], Extra) ? new ShuffleVectorInst(V[0], V[1], Extra) : nullptr;
  case Instruction::ExtractValue:
    return !Path.empty() && ExtractValueInst::getIndexedType(type(0), Path) ? ExtractValueInst::Create(V[0], Path) : nullptr;
  case Instruction::InsertValue:
    return !Path.empty() && ExtractValueInst::getIndexedType(type(0), Path) == type(1) ? InsertValueInst::Create(V[0], V[1], Path) : nullptr;
  case Instruction::Alloca:
    return T->isSized() ? new AllocaInst(T, DL.getAllocaAddrSpace(), nullptr, DL.getPrefTypeAlign(T)) : nullptr;
  case Instruction::Load:
    return accessible(T) ? new LoadInst(T, V[0], "", false, DL.getABITypeAlign(T)) : nullptr;
  case Instruction::Store:
    return accessible(type(1)) ? new StoreInst(V[1], V[0], false, DL.getABITypeAlign(type(1))) : nullptr;
  case Instruction::GetElementPtr:
    if (!type(0)->isPtrOrPtrVectorTy() || !GetElementPtrInst::getIndexedType(T, V.drop_front())) return nullptr;
    return GetElementPtrInst::Create(T, V[0], V.drop_front());
  case Instruction::AtomicRMW:
    if (!accessible(type(1))) return nullptr;
    return new AtomicRMWInst((AtomicRMWInst::BinOp)Extra[0], V[0], V[1], DL.getPrefTypeAlign(type(1)), AtomicOrdering::Monotonic, SyncScope::System);
  case Instruction::AtomicCmpXchg:
    if (!accessible(type(1))) return nullptr;
    return new AtomicCmpXchgInst(V[0], V[1], V[2], DL.getPrefTypeAlign(type(1)), AtomicOrdering::Monotonic, AtomicOrdering::Monotonic, SyncScope::System);
  case Instruction::Fence: return new FenceInst(T->getContext(), AtomicOrdering::SequentiallyConsistent);
  case Instruction::PHI: return PHINode::Create(T, 2);
  case Instruction::Call: {
    auto *Callee = cast<Function>(V[0]);
    auto *Call = CallInst::Create(Callee, V.drop_front());
    Call->setCallingConv(Callee->getCallingConv());
    return Call;
  }
  case Instruction::Ret: return ReturnInst::Create(T->getContext(), V.empty() ? nullptr : V[0]);
  case Instruction::Unreachable: return new UnreachableInst(T->getContext());
  case Instruction::Br:
    if (V.size() == 1) return BranchInst::Create(cast<BasicBlock>(V[0]));
    return BranchInst::Create(cast<BasicBlock>(V[1]), cast<BasicBlock>(V[2]), V[0]);
  case Instruction::Switch: return SwitchInst::Create(V[0], cast<BasicBlock>(V[1]), 4);
  }
  return nullptr;
}

static Instruction *place(Instruction *I, BasicBlock *Block, Instruction *Before) {
  I->insertInto(Block, isa<PHINode>(I) ? Block->begin() : Before ? Before->getIterator() : Block->end());
  // A call in a function with debug info must have a location.
  DebugLoc Location = Before ? Before->getDebugLoc() : DebugLoc();
  if (auto *Scope = Block->getParent()->getSubprogram(); Scope && !Location)
    Location = DILocation::get(I->getContext(), 0, 0, Scope);
  I->setDebugLoc(Location);
  return I;
}

// A parameter that is still to be added has no function to ask for its attributes.
static bool isSwiftError(Value *V) {
  auto *Parameter = dyn_cast<Argument>(V);
  return (!Parameter || Parameter->getParent()) && V->isSwiftError();
}

// LLVM's getTerminatingMustTailCall misses one that `ret undef` follows, which the verifier allows.
static CallInst *endingMustTailCall(BasicBlock *B) {
  Instruction *Last = isa_and_nonnull<ReturnInst>(B->getTerminator()) ? B->getTerminator()->getPrevNode() : nullptr;
  if (isa_and_nonnull<BitCastInst>(Last)) Last = Last->getPrevNode();
  auto *Call = dyn_cast_or_null<CallInst>(Last);
  return Call && Call->isMustTailCall() ? Call : nullptr;
}

extern "C" {

Instruction *irmut_build(BasicBlock *Block, Instruction *Before, LLVMOpcode Code, Value **Operands, size_t Count,
                         Type *T, const int *Extra, size_t ExtraCount) {
  Instruction *I = create(fromC(Code), {Operands, Count}, T, {Extra, ExtraCount}, Block->getDataLayout());
  return I ? place(I, Block, Before) : nullptr;
}

Instruction *irmut_build_copy(BasicBlock *Block, Instruction *Before, Instruction *Original) {
  return place(Original->clone(), Block, Before);
}

Instruction *irmut_build_assume(BasicBlock *Block, Instruction *Before, Bytes Tag, Value **Operands, size_t Count) {
  Function *Assume = version::declare(Block->getModule(), Intrinsic::assume, {});
  OperandBundleDef Bundle(Tag.ref().str(), ArrayRef<Value *>(Operands, Count));
  return place(CallInst::Create(Assume, {ConstantInt::getTrue(Block->getContext())}, {Bundle}), Block, Before);
}

Function *irmut_intrinsic(Module *M, Bytes Name, FunctionType *Signature) {
  Intrinsic::ID Id = version::intrinsicNamed(Name.ref());
  SmallVector<Type *> Overloads;
  if (!Id || !Intrinsic::getIntrinsicSignature(Id, Signature, Overloads)) return nullptr;
  return version::declare(M, Id, Overloads);
}

void irmut_intrinsic_name(unsigned Id, Bytes *Out) { *Out = Intrinsic::getBaseName(Id); }

unsigned irmut_allowed_flags(Value *V) {
  if (isa<OverflowingBinaryOperator>(V) || isa<TruncInst>(V)) return Nuw | Nsw;
  if (isa<PossiblyExactOperator>(V)) return Exact;
  if (isa<PossiblyDisjointInst>(V)) return Disjoint;
  if (isa<PossiblyNonNegInst>(V)) return NNeg;
  if (isa<ICmpInst>(V)) return version::HasSameSign * SameSign;
  if (isa<GEPOperator>(V)) return InBounds | Nusw | Nuw;
  return isa<FPMathOperator>(V) ? Fast : 0;
}

unsigned irmut_flags(Value *V) {
  if (auto *X = dyn_cast<TruncInst>(V)) return X->hasNoUnsignedWrap() * Nuw | X->hasNoSignedWrap() * Nsw;
  if (auto *X = dyn_cast<OverflowingBinaryOperator>(V)) return X->hasNoUnsignedWrap() * Nuw | X->hasNoSignedWrap() * Nsw;
  if (auto *X = dyn_cast<PossiblyExactOperator>(V)) return X->isExact() * Exact;
  if (auto *X = dyn_cast<PossiblyDisjointInst>(V)) return X->isDisjoint() * Disjoint;
  if (auto *X = dyn_cast<PossiblyNonNegInst>(V)) return X->hasNonNeg() * NNeg;
  if (auto *X = dyn_cast<ICmpInst>(V)) return version::sameSign(X) * SameSign;
  if (auto *X = dyn_cast<GEPOperator>(V))
    return X->isInBounds() * InBounds | X->hasNoUnsignedSignedWrap() * Nusw | X->hasNoUnsignedWrap() * Nuw;
  auto *X = dyn_cast<FPMathOperator>(V);
  if (!X) return 0;
  return X->hasAllowReassoc() * Reassoc | X->hasNoNaNs() * NNaN | X->hasNoInfs() * NInf | X->hasNoSignedZeros() * Nsz |
         X->hasAllowReciprocal() * Arcp | X->hasAllowContract() * Contract | X->hasApproxFunc() * Afn;
}

void irmut_set_flags(Instruction *I, unsigned F) {
  switch (irmut_allowed_flags(I)) {
  case Nuw | Nsw: return I->setHasNoUnsignedWrap(F & Nuw), I->setHasNoSignedWrap(F & Nsw);
  case Exact: return I->setIsExact(F & Exact);
  case Disjoint: return cast<PossiblyDisjointInst>(I)->setIsDisjoint(F & Disjoint);
  case NNeg: return I->setNonNeg(F & NNeg);
  case SameSign: return version::setSameSign(cast<ICmpInst>(I), F & SameSign);
  case InBounds | Nusw | Nuw: {
    GEPNoWrapFlags Wrap;
    if (F & InBounds) Wrap |= GEPNoWrapFlags::inBounds();
    if (F & Nusw) Wrap |= GEPNoWrapFlags::noUnsignedSignedWrap();
    if (F & Nuw) Wrap |= GEPNoWrapFlags::noUnsignedWrap();
    return cast<GetElementPtrInst>(I)->setNoWrapFlags(Wrap);
  }
  case Fast: {
    FastMathFlags Math;
    Math.setAllowReassoc(F & Reassoc), Math.setNoNaNs(F & NNaN), Math.setNoInfs(F & NInf);
    Math.setNoSignedZeros(F & Nsz), Math.setAllowReciprocal(F & Arcp);
    Math.setAllowContract(F & Contract), Math.setApproxFunc(F & Afn);
    return I->copyFastMathFlags(Math);
  }
  }
}

int irmut_predicate(Instruction *I) { return isa<CmpInst>(I) ? cast<CmpInst>(I)->getPredicate() : -1; }
void irmut_set_predicate(CmpInst *I, int P) { I->setPredicate((CmpInst::Predicate)P); }

// Whether the operand may be any other value of its type.
bool irmut_operand_is_free(Instruction *I, unsigned Index) {
  Value *V = I->getOperand(Index);
  Type *T = V->getType();
  if (T->isLabelTy() || T->isMetadataTy() || T->isTokenTy() || T->isX86_AMXTy() || isSwiftError(V)) return false;
  if (I->isEHPad() || isa<AllocaInst>(I)) return false;
  // In LLVM 19 the values of the cases are operands too.
  if (isa<SwitchInst>(I)) return Index == 0;
  if ((isa<ReturnInst>(I) || isa<BitCastInst>(I)) &&
      (endingMustTailCall(I->getParent()) || I->getParent()->getTerminatingDeoptimizeCall()))
    return false;
  if (auto *Gep = dyn_cast<GetElementPtrInst>(I); Gep && Index > 0)
    return !std::next(gep_type_begin(Gep), Index - 1).isStruct();
  auto *Call = dyn_cast<CallBase>(I);
  if (!Call) return true;
  if (Index >= Call->arg_size() || Call->isInlineAsm()) return false;
  for (auto Kind : {Attribute::ImmArg, Attribute::InAlloca, Attribute::Preallocated, Attribute::SwiftError})
    if (Call->paramHasAttr(Index, Kind)) return false;
  if (!isa<IntrinsicInst>(Call)) return true;
  // The verifier has rules of its own for these, and for most pointers given to intrinsics.
  StringRef Name = Call->getCalledFunction()->getName();
  if (Name.starts_with("llvm.masked.") || isa<MemIntrinsic>(Call)) return true;
  for (StringRef Family : {"llvm.experimental.gc.", "llvm.coro.", "llvm.call.preallocated.", "llvm.amdgcn.", "llvm.local",
                           "llvm.matrix.", "llvm.instrprof.", "llvm.callbr.", "llvm.icall.", "llvm.eh."})
    if (Name.starts_with(Family)) return false;
  return !T->isPointerTy() || Name.starts_with("llvm.ptrmask") || Name.starts_with("llvm.objectsize");
}

// The first instruction that must stay next to the block's terminator, or the terminator.
Instruction *irmut_block_tail(BasicBlock *B) {
  if (Instruction *Call = endingMustTailCall(B)) return Call;
  if (Instruction *Call = B->getTerminatingDeoptimizeCall()) return Call;
  return B->getTerminator();
}

bool irmut_has_side_effects(Instruction *I) { return I->mayHaveSideEffects(); }
bool irmut_may_erase(GlobalObject *G) { return !G->isUsedByMetadata() && !G->hasComdat(); }
bool irmut_has_default_linking(GlobalObject *G) {
  return G->hasExternalLinkage() && !G->isDSOLocal() && !G->hasAtLeastLocalUnnamedAddr() && !G->hasComdat() &&
         G->getDLLStorageClass() == GlobalValue::DefaultStorageClass && none_of(G->users(), [](User *U) { return isa<GlobalValue>(U); });
}
void irmut_set_dso_local(GlobalValue *G) { G->setDSOLocal(true); }
bool irmut_is_swift_error(Value *V) { return isSwiftError(V); }
void irmut_move_before(Instruction *I, Instruction *Before) { I->moveBefore(*Before->getParent(), Before->getIterator()); }
void irmut_remove_incoming(PHINode *Phi, unsigned Index) { Phi->removeIncomingValue(Index, false); }
void irmut_set_incoming_block(PHINode *Phi, unsigned Index, BasicBlock *B) { Phi->setIncomingBlock(Index, B); }
BasicBlock *irmut_split_before(Instruction *I) { return I->getParent()->splitBasicBlock(I); }
Value *irmut_case_value(SwitchInst *I, unsigned Index) { return (I->case_begin() + Index)->getCaseValue(); }

// For each block, the index of its immediate dominator: its own for the entry, -1 if unreachable.
void irmut_dominators(Function *F, int *Out) {
  DominatorTree Tree(*F);
  DenseMap<BasicBlock *, int> Index;
  for (BasicBlock &B : *F) Index.try_emplace(&B, Index.size());
  for (BasicBlock &B : *F) {
    auto *Node = Tree.getNode(&B);
    *Out++ = !Node ? -1 : Index[Node->getIDom() ? Node->getIDom()->getBlock() : &B];
  }
}

// Takes a value out of the module but leaves it allocated, so that handles to it stay harmless.
void irmut_retire(Value *V) {
  auto release = [](Instruction &I) {
    if (!I.getType()->isVoidTy()) I.replaceAllUsesWith(PoisonValue::get(I.getType()));
    I.dropAllReferences();
  };
  if (auto *I = dyn_cast<Instruction>(V)) return release(*I), I->removeFromParent();
  if (auto *B = dyn_cast<BasicBlock>(V)) return for_each(*B, release), B->removeFromParent();
  if (auto *F = dyn_cast<Function>(V)) for_each(instructions(*F), release);
  if (auto *G = dyn_cast<GlobalVariable>(V)) G->dropAllReferences();
  cast<GlobalValue>(V)->removeFromParent();
}

// The context keeps the debug records of a block without a terminator under its address, which a later block may get.
static void dropTrailingRecords(BasicBlock &B) {
  if (DbgMarker *Trailing = B.getTrailingDbgRecords()) Trailing->eraseFromParent(), B.deleteTrailingDbgRecords();
}

void irmut_delete(Value *V) {
  if (auto *B = dyn_cast<BasicBlock>(V)) dropTrailingRecords(*B);
  if (auto *F = dyn_cast<Function>(V)) return for_each(*F, dropTrailingRecords), delete F;
  if (auto *G = dyn_cast<GlobalVariable>(V)) return delete G;
  if (isa<Argument>(V)) V->replaceAllUsesWith(PoisonValue::get(V->getType()));
  V->deleteValue();
}

Value *irmut_new_argument(Type *T) { return new Argument(T); }

// Rebuilds a function that nothing refers to, with `Parameters` (its own, or loose arguments) and
// the return type that its body now has.
void irmut_reshape(Function *Old, Argument **Parameters, size_t Count) {
  Type *Returned = Old->getReturnType();
  for (BasicBlock &B : *Old)
    if (auto *Ret = dyn_cast_or_null<ReturnInst>(B.getTerminator()))
      Returned = Ret->getReturnValue() ? Ret->getReturnValue()->getType() : Type::getVoidTy(Old->getContext());
  bool SameResult = Returned == Old->getReturnType();
  AttributeList Before = Old->getAttributes();
  SmallVector<Type *> Types;
  SmallVector<AttributeSet> Attributes;
  for (Argument *A : ArrayRef(Parameters, Count)) {
    Types.push_back(A->getType());
    Attributes.push_back(A->getParent() ? Before.getParamAttrs(A->getArgNo()) : AttributeSet());
    if (!SameResult) Attributes.back() = Attributes.back().removeAttribute(Old->getContext(), Attribute::Returned);
  }
  Function *New = successorOf(Old, FunctionType::get(Returned, Types, Old->isVarArg()),
                              AttributeList::get(Old->getContext(), Before.getFnAttrs(), SameResult ? Before.getRetAttrs() : AttributeSet(), Attributes));
  for (size_t I = 0; I < Count; ++I) New->getArg(I)->takeName(Parameters[I]);
  for (size_t I = 0; I < Count; ++I) Parameters[I]->replaceAllUsesWith(New->getArg(I));
  for (Argument &Dropped : Old->args()) Dropped.replaceAllUsesWith(PoisonValue::get(Dropped.getType()));
  Old->replaceAllUsesWith(New);
  Old->eraseFromParent();
}

// Turns those of these stack slots into phis that are still in a function, and are only loaded and stored.
void irmut_promote(AllocaInst **Slots, size_t Count) {
  MapVector<Function *, SmallVector<AllocaInst *>> ByFunction;
  for (AllocaInst *Slot : ArrayRef(Slots, Count))
    if (Slot->getParent() && Slot->getParent()->getParent() && isAllocaPromotable(Slot))
      ByFunction[Slot->getFunction()].push_back(Slot);
  for (auto &[F, Own] : ByFunction) {
    DominatorTree Tree(*F);
    PromoteMemToReg(Own, Tree);
  }
}

bool irmut_inline(CallBase *Call) {
  InlineFunctionInfo Info;
  Function *Callee = Call->getCalledFunction();
  if (!InlineFunction(*Call, Info).isSuccess()) return false;
  if (Callee->hasLocalLinkage() && Callee->use_empty()) Callee->eraseFromParent();
  return true;
}

Constant *irmut_const_bits(Type *T, const uint64_t *Words, size_t Count) {
  APInt Bits(T->getScalarSizeInBits(), ArrayRef(Words, Count));
  if (T->isIntOrIntVectorTy()) return ConstantInt::get(T, Bits);
  return ConstantFP::get(T, APFloat(T->getScalarType()->getFltSemantics(), Bits));
}

void irmut_scalar_bits(Constant *C, uint64_t *Words) {
  APInt Bits = isa<ConstantInt>(C) ? cast<ConstantInt>(C)->getValue() : cast<ConstantFP>(C)->getValueAPF().bitcastToAPInt();
  std::copy_n(Bits.getRawData(), Bits.getNumWords(), Words);
}

// The bit of `nofpclass` and `llvm.is.fpclass` that describes the constant.
unsigned irmut_float_class(ConstantFP *C) { return C->getValueAPF().classify(); }

// As `Extreme` in Rust.
Constant *irmut_const_extreme(Type *T, int Which, bool Negative) {
  auto &Format = T->getScalarType()->getFltSemantics();
  switch (Which) {
  case 0: return ConstantFP::get(T, APFloat::getLargest(Format, Negative));
  case 1: return ConstantFP::get(T, APFloat::getSmallestNormalized(Format, Negative));
  case 2: return ConstantFP::get(T, APFloat::getSmallest(Format, Negative));
  case 3: return ConstantFP::get(T, APFloat::getQNaN(Format, Negative));
  default: return ConstantFP::get(T, APFloat::getSNaN(Format, Negative));
  }
}

Constant *irmut_splat(VectorType *T, Constant *Lane) { return ConstantVector::getSplat(T->getElementCount(), Lane); }
Constant *irmut_splat_value(Constant *C) { return C->getSplatValue(); }

void *irmut_range_attribute(LLVMContext *C, ConstantInt *Low, ConstantInt *High) {
  return Attribute::get(*C, Attribute::Range, ConstantRange(Low->getValue(), High->getValue())).getRawPointer();
}

Constant *irmut_range_bound(LLVMContext *C, void *Raw, bool Upper) {
  Attribute A = Attribute::fromRawPointer(Raw);
  if (!A.isConstantRangeAttribute()) return nullptr;
  return ConstantInt::get(*C, Upper ? A.getRange().getUpper() : A.getRange().getLower());
}

void irmut_attribute_name(void *Raw, Bytes *Out) {
  Attribute A = Attribute::fromRawPointer(Raw);
  *Out = A.isStringAttribute() ? A.getKindAsString() : Attribute::getNameFromAttrKind(A.getKindAsEnum());
}

bool irmut_attribute_int(void *Raw, uint64_t *Out) {
  Attribute A = Attribute::fromRawPointer(Raw);
  return A.isIntAttribute() && (*Out = A.getValueAsInt(), true);
}

void *irmut_plain_attribute(LLVMContext *C, Bytes Name, uint64_t Number) {
  auto Kind = Attribute::getAttrKindFromName(Name.ref());
  if (Attribute::isEnumAttrKind(Kind)) return Attribute::get(*C, Kind).getRawPointer();
  return Attribute::isIntAttrKind(Kind) ? Attribute::get(*C, Kind, Number).getRawPointer() : nullptr;
}
}
