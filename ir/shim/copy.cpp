// Copies of a module, and of one function with what it needs.
#include "shim.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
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

// LLVM's cloner tracks every value with a handle, which is most of its time. Nearly all mutants are
// plain enough for a table of pointers to do.
class PlainCopier {
  SmallDenseMap<const Value *, Value *, 64> Twins;

  // Only instructions refer to it, so no constant or metadata has to be rebuilt.
  static bool isPlain(const GlobalObject &G) {
    return !G.hasMetadata() && !G.isUsedByMetadata() && all_of(G.users(), IsaPred<Instruction>);
  }

  // Metadata is shared with the copy, so it must be a list of constants or strings.
  static bool isPlain(const Instruction &I) {
    if (I.isUsedByMetadata() || I.hasDbgRecords() || any_of(I.operands(), IsaPred<MetadataAsValue>)) return false;
    SmallVector<std::pair<unsigned, MDNode *>> Attached;
    I.getAllMetadata(Attached);
    return all_of(make_second_range(Attached), [](MDNode *Node) {
      return Node->isUniqued() && none_of(Node->operands(), [](Metadata *Part) { return isa_and_present<MDNode>(Part); });
    });
  }

  void define(const Function &Old, Function &New) {
    for (auto [From, To] : zip(Old.args(), New.args())) To.setName(From.getName()), Twins[&From] = &To;
    for (const BasicBlock &B : Old) {
      BasicBlock *Block = BasicBlock::Create(New.getContext(), B.getName(), &New);
      Twins[&B] = Block;
      for (const Instruction &I : B) {
        Instruction *Twin = I.clone();
        Twin->insertInto(Block, Block->end());
        if (I.hasName()) Twin->setName(I.getName());
        Twins[&I] = Twin;
      }
    }
    for (Instruction &I : instructions(New)) {
      for (Use &Operand : I.operands())
        if (Value *Twin = Twins.lookup(Operand)) Operand.set(Twin);
      if (auto *Phi = dyn_cast<PHINode>(&I))
        for (auto [Index, From] : enumerate(Phi->blocks())) Phi->setIncomingBlock(Index, cast<BasicBlock>(Twins.lookup(From)));
    }
  }

public:
  static bool takes(const Module &M) {
    auto isPlainFunction = [](const Function &F) {
      return isPlain(F) && !F.getNumOperands() && all_of(instructions(F), [](const Instruction &I) { return isPlain(I); });
    };
    return M.alias_empty() && M.ifunc_empty() && M.named_metadata_empty() && M.getComdatSymbolTable().empty() &&
           all_of(M.globals(), [](const GlobalVariable &G) { return isPlain(G); }) && all_of(M, isPlainFunction);
  }

  Module *copy(const Module &M) {
    auto *Copy = new Module(M.getModuleIdentifier(), M.getContext());
    Copy->setSourceFileName(M.getSourceFileName());
    Copy->setDataLayout(M.getDataLayout());
    Copy->setTargetTriple(M.getTargetTriple());
    Copy->setModuleInlineAsm(M.getModuleInlineAsm());
    for (const GlobalVariable &G : M.globals()) {
      auto *Initializer = G.hasInitializer() ? const_cast<Constant *>(G.getInitializer()) : nullptr;
      auto *Twin = new GlobalVariable(*Copy, G.getValueType(), G.isConstant(), G.getLinkage(), Initializer, G.getName(),
                                      nullptr, G.getThreadLocalMode(), G.getAddressSpace());
      Twin->copyAttributesFrom(&G);
      Twins[&G] = Twin;
    }
    for (const Function &F : M) {
      Function *Twin = Function::Create(F.getFunctionType(), F.getLinkage(), F.getAddressSpace(), F.getName(), Copy);
      Twin->copyAttributesFrom(&F);
      Twins[&F] = Twin;
    }
    for (auto [Old, New] : zip(M, *Copy))
      if (!Old.isDeclaration()) define(Old, New);
    return Copy;
  }
};
} // namespace

extern "C" {

// Null if a block's address is taken, since the clone would go on using the original's.
Module *irmut_copy(Module *M) {
  for (Function &F : *M)
    if (any_of(F, [](BasicBlock &B) { return B.hasAddressTaken(); })) return nullptr;
  return PlainCopier::takes(*M) ? PlainCopier().copy(*M) : CloneModule(*M).release();
}

void irmut_discard_local_names(Module *M) {
  for (Function &F : *M) {
    for (Argument &A : F.args()) A.setName("");
    for (BasicBlock &B : F) {
      B.setName("");
      for (Instruction &I : B) I.setName("");
    }
  }
  M->getContext().setDiscardValueNames(true);
}

// Bitcode lists every name in these tables of the context, used or not.
size_t irmut_context_names(LLVMContext *C) {
  SmallVector<StringRef, 64> Kinds, Tags, Scopes;
  C->getMDKindNames(Kinds), C->getOperandBundleTags(Tags), C->getSyncScopeNames(Scopes);
  return Kinds.size() + Tags.size() + Scopes.size();
}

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
