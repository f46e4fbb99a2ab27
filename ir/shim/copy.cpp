// Copies of a module, and of one function with what it needs.
#include "shim.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
using namespace llvm;

// Beyond these, a callee or a variable is only declared.
constexpr unsigned CalleeInstructions = 60, InitializerBytes = 1024;

namespace {
// Brings each global over when something first refers to it, so the cost is that of the piece.
struct Extractor final : ValueMaterializer {
  Module &Piece;
  SmallVector<std::pair<GlobalObject *, GlobalObject *>> ToDefine;
  unsigned Budget = CalleeInstructions;
  explicit Extractor(Module &Piece) : Piece(Piece) {}

  GlobalObject *declare(GlobalValue &G) {
    if (auto *Signature = dyn_cast<FunctionType>(G.getValueType())) {
      Function *New = Function::Create(Signature, GlobalValue::ExternalLinkage, G.getAddressSpace(), G.getName(), &Piece);
      if (auto *F = dyn_cast<Function>(&G)) New->setAttributes(F->getAttributes()), New->setCallingConv(F->getCallingConv());
      return New;
    }
    auto *Old = dyn_cast<GlobalVariable>(&G);
    auto *New = new GlobalVariable(Piece, G.getValueType(), Old && Old->isConstant(), GlobalValue::ExternalLinkage, nullptr,
                                   G.getName(), nullptr, G.getThreadLocalMode(), G.getAddressSpace());
    if (Old) New->setAlignment(Old->getAlign());
    return New;
  }

  bool isWorthDefining(GlobalValue &G) {
    if (!isa<Function, GlobalVariable>(G) || G.isDeclaration()) return false;
    auto *F = dyn_cast<Function>(&G);
    if (!F && Piece.getDataLayout().getTypeAllocSize(G.getValueType()) > InitializerBytes) return false;
    if (F && any_of(*F, [](BasicBlock &B) { return B.hasAddressTaken(); })) return false;
    unsigned Cost = F ? F->getInstructionCount() : 1;
    if (Cost > Budget) return false;
    Budget -= Cost;
    return true;
  }

  Value *materialize(Value *V) override {
    auto *G = dyn_cast<GlobalValue>(V);
    if (!G) return nullptr;
    GlobalObject *New = declare(*G);
    if (isWorthDefining(*G)) ToDefine.push_back({cast<GlobalObject>(G), New});
    return New;
  }
};
} // namespace

extern "C" {

// Null if a block's address is taken, since the clone would go on using the original's.
Module *irmut_copy(Module *M) {
  for (Function &F : *M)
    if (any_of(F, [](BasicBlock &B) { return B.hasAddressTaken(); })) return nullptr;
  return CloneModule(*M).release();
}

// Bitcode lists every name in these tables of the context, used or not.
size_t irmut_context_names(LLVMContext *C) {
  SmallVector<StringRef, 64> Kinds, Tags, Scopes;
  C->getMDKindNames(Kinds), C->getOperandBundleTags(Tags), C->getSyncScopeNames(Scopes);
  return Kinds.size() + Tags.size() + Scopes.size();
}

void irmut_drop_debug_info(Module *M) { StripDebugInfo(*M); }

Module *irmut_extract(Function *Root) {
  Module &Whole = *Root->getParent();
  auto *Piece = new Module("", Whole.getContext());
  Piece->setTargetTriple(Whole.getTargetTriple());
  Piece->setDataLayout(Whole.getDataLayout());
  Extractor Globals(*Piece);
  ValueToValueMapTy Map;
  Globals.ToDefine.push_back({Root, Globals.declare(*Root)});
  Map[Root] = Globals.ToDefine[0].second;
  for (size_t Next = 0; Next < Globals.ToDefine.size(); ++Next) {
    auto [Old, New] = Globals.ToDefine[Next];
    if (auto *F = dyn_cast<Function>(Old)) {
      for (auto [From, To] : zip(F->args(), cast<Function>(New)->args())) To.setName(From.getName()), Map[&From] = &To;
      SmallVector<ReturnInst *> Returns;
      CloneFunctionInto(cast<Function>(New), F, Map, CloneFunctionChangeType::ClonedModule, Returns, "", nullptr, nullptr, &Globals);
    } else {
      Constant *Initializer = cast<GlobalVariable>(Old)->getInitializer();
      cast<GlobalVariable>(New)->setInitializer(MapValue(Initializer, Map, RF_None, nullptr, &Globals));
    }
    // Nothing calls the root any more, so it must stay visible or the passes would just drop it.
    if (Old != Root && Old->hasLocalLinkage()) New->setLinkage(Old->getLinkage());
  }
  return Piece;
}
}
