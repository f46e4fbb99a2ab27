// Whole modules: reading, writing, verifying, and telling whether one changed.
#include "shim.h"
#include "version_parser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"
using namespace llvm;

static std::string layoutOf(const Triple &T) {
  return T.getArch() == Triple::UnknownArch ? "" : version::layoutOf(T);
}

// LLVM's bitcode reader adds `i128:128` after `i64:64` for some targets, and so tears `i64:64:64` apart.
static std::string readableAsBitcode(StringRef Layout, StringRef TripleName) {
  auto [Before, After] = Layout.split("-i64:64:64");
  if (Before == Layout || !errorToBool(DataLayout::parse(UpgradeDataLayoutString(Layout, TripleName)).takeError())) return Layout.str();
  return (Before + "-i64:64" + After).str();
}

// What src/target.rs calls a target. An empty triple leaves a module as it is.
struct Choice {
  Bytes TripleName, Layout;
  bool Force;

  StringRef tripleFor(StringRef Own) const { return Force || Own.empty() ? TripleName.ref() : Own; }
  std::string layoutFor(StringRef OwnTriple, StringRef Own) const {
    StringRef Name = tripleFor(OwnTriple);
    if (!Layout.Size && !Name.empty() && (Force || Own.empty())) return layoutOf(Triple(Name));
    return readableAsBitcode(Layout.Size ? Layout.ref() : Own, Name);
  }
};

// `Text` must be followed by a NUL. The layout is settled before the body is read, as in opt,
// because it decides the alignments that the text leaves out.
static std::unique_ptr<Module> parseText(StringRef Text, LLVMContext &C, const Choice &Target, SMDiagnostic &Error,
                                         version::Places *Places) {
  auto M = std::make_unique<Module>("", C);
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(Text, ""), SMLoc());
  Sources.setDiagHandler([](const SMDiagnostic &, void *) {});
  auto Layout = [&](StringRef Own, StringRef OwnLayout) { return std::optional(Target.layoutFor(Own, OwnLayout)); };
  // Upgrading debug info aborts on an invalid module, so it waits until after the verifier.
  LLParser Parser = version::parser(Text, Sources, Error, *M, Places);
  return Parser.Run(/*UpgradeDebugInfo=*/false, Layout) ? nullptr : std::move(M);
}

// The verifier names no line, but it quotes instructions: find the first one that it quotes.
static unsigned lineOfComplaint(StringRef Text, const Choice &Target, StringRef Complaint) {
  LLVMContext C;
  SMDiagnostic Error;
  version::Places Places;
  auto M = parseText(Text, C, Target, Error, &Places);
  if (!M) return 0;
  StringRef Quoted = Complaint.split('\n').second.split('\n').first;
  ModuleSlotTracker Slots(M.get());
  for (Function &F : *M) {
    if (F.isDeclaration() || !verifyFunction(F)) continue;
    for (Instruction &I : instructions(F)) {
      std::string Printed;
      raw_string_ostream Out(Printed);
      I.print(Out, Slots);
      if (StringRef(Printed).split('\n').first != Quoted) continue;
      if (unsigned Line = version::lineOf(I, Quoted, Text, Places)) return Line;
    }
    if (unsigned Line = version::lineOf(F, Text, Places)) return Line;
  }
  return 0;
}

extern "C" {

void irmut_set_target(Module *M, const Choice *Target) {
  std::string Own = version::tripleName(*M);
  M->setDataLayout(Target->layoutFor(Own, M->getDataLayoutStr()));
  M->setTargetTriple(version::argument(Triple(Target->tripleFor(Own))));
}

bool irmut_check_layout(Bytes Layout, Sink *Message) {
  Error Failure = DataLayout::parse(Layout.ref()).takeError();
  return Failure ? (put(Message, toString(std::move(Failure))), false) : true;
}

Module *irmut_parse_text(LLVMContext *C, Bytes Text, const Choice *Target, Sink *Message, unsigned *Line,
                         unsigned *Column, bool *Unverified) {
  SMDiagnostic Error;
  auto M = parseText(Text.ref(), *C, *Target, Error, nullptr);
  if (!M) {
    put(Message, Error.getMessage());
    *Line = std::max(Error.getLineNo(), 0);
    *Column = Error.getColumnNo() + 1;
    return nullptr;
  }
  if (Target->TripleName.Size) irmut_set_target(M.get(), Target);
  std::string Complaint;
  raw_string_ostream Out(Complaint);
  bool BrokenDebugInfo = false;
  if (verifyModule(*M, &Out, &BrokenDebugInfo)) {
    put(Message, Complaint);
    *Line = lineOfComplaint(Text.ref(), *Target, Complaint);
    *Unverified = true;
    return nullptr;
  }
  UpgradeDebugInfo(*M);
  return M.release();
}

Module *irmut_parse_bitcode(LLVMContext *C, Bytes Code, Sink *Message) {
  auto M = parseBitcodeFile(MemoryBufferRef(Code.ref(), ""), *C);
  if (M) return M->release();
  put(Message, toString(M.takeError()));
  return nullptr;
}

// Copies one definition of the donor into `M` under `Name`. All that it brings along becomes
// internal, so the linker replaces nothing that `M` has.
Function *irmut_import(Module *M, Bytes Code, uint64_t Pick, Bytes Name, bool *HasStructs) {
  auto Parsed = getLazyBitcodeModule(MemoryBufferRef(Code.ref(), ""), M->getContext());
  if (!Parsed) return consumeError(Parsed.takeError()), nullptr;
  Module &Donor = **Parsed;
  // Before the bodies are read: beside a twin in the context, the reader may complain of it on standard error.
  StripDebugInfo(Donor);
  if (errorToBool(Donor.materializeAll())) return nullptr;
  *HasStructs = !Donor.getIdentifiedStructTypes().empty();
  bool SameTarget = Donor.getTargetTriple() == M->getTargetTriple() && Donor.getDataLayout() == M->getDataLayout();
  bool Neutral = Donor.getTargetTriple().empty() && Donor.getDataLayoutStr().empty() &&
                 !M->getDataLayout().getAllocaAddrSpace() && !M->getDataLayout().getProgramAddressSpace() && !version::isGPU(version::tripleOf(*M));
  if ((!SameTarget && !Neutral) || !Donor.alias_empty() || !Donor.ifunc_empty()) return nullptr;
  SmallVector<Function *> Definitions;
  for (Function &F : Donor)
    if (!F.isDeclaration() && F.getCallingConv() == CallingConv::C) Definitions.push_back(&F);
  if (Definitions.empty() || any_of(Donor.globals(), [](auto &G) { return G.hasAppendingLinkage(); })) return nullptr;
  for (NamedMDNode &Node : make_early_inc_range(Donor.named_metadata())) Donor.eraseNamedMetadata(&Node);
  Donor.setModuleInlineAsm("");
  Donor.setTargetTriple(M->getTargetTriple());
  Donor.setDataLayout(M->getDataLayout());
  for (GlobalObject &G : Donor.global_objects()) {
    GlobalValue *Namesake = M->getNamedValue(G.getName());
    if (G.isDeclaration() && Namesake && (Namesake->getType() != G.getType() || Namesake->getValueType() != G.getValueType())) return nullptr;
    if (!G.isDeclaration()) G.setComdat(nullptr), G.setLinkage(GlobalValue::InternalLinkage);
  }
  Function *Chosen = Definitions[Pick % Definitions.size()];
  if (GlobalValue *Namesake = Donor.getNamedValue(Name.ref())) Namesake->setName(Name.ref() + ".old");
  Chosen->setName(Name.ref());
  Chosen->setLinkage(GlobalValue::ExternalLinkage);
  Chosen->setDSOLocal(false);
  return Linker::linkModules(*M, std::move(*Parsed)) ? nullptr : M->getFunction(Name.ref());
}

// The two share their visible variables. All else that `Code` defines comes as a private copy.
bool irmut_pair(Module *M, Bytes Code, Bytes Name) {
  auto Parsed = parseBitcodeFile(MemoryBufferRef(Code.ref(), ""), M->getContext());
  if (!Parsed) return consumeError(Parsed.takeError()), false;
  Module &After = **Parsed;
  Function *Source = M->getFunction(Name.ref()), *Target = After.getFunction(Name.ref());
  if (!Source || !Target || !After.alias_empty() || !After.ifunc_empty()) return false;
  for (Module *Side : {M, &After})
    for (StringRef Taken : {"src", "tgt"})
      if (GlobalValue *Namesake = Side->getNamedValue(Taken)) Namesake->setName(Taken + ".old");
  for (NamedMDNode &Node : make_early_inc_range(After.named_metadata())) After.eraseNamedMetadata(&Node);
  After.setModuleInlineAsm("");
  for (GlobalVariable &G : After.globals())
    if (!G.hasLocalLinkage() && M->getNamedValue(G.getName()))
      G.setComdat(nullptr), G.setInitializer(nullptr), G.setLinkage(GlobalValue::ExternalLinkage);
  for (Function &F : After)
    if (!F.isDeclaration()) F.setComdat(nullptr), F.setLinkage(&F == Target ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage);
  Source->setName("src"), Target->setName("tgt");
  return !Linker::linkModules(*M, std::move(*Parsed));
}

// No symbol table: only linkers read it, and it costs a third of the time.
void irmut_write_bitcode(Module *M, bool KeepUseOrder, Sink *Out) {
  SmallVector<char, 4096> Buffer;
  {
    BitcodeWriter Writer(Buffer);
    Writer.writeModule(*M, KeepUseOrder);
    Writer.writeStrtab();
  }
  put(Out, {Buffer.data(), Buffer.size()});
}

Function *irmut_named_function(Module *M, Bytes Name) { return M->getFunction(Name.ref()); }

void irmut_write_text(Module *M, Sink *Out) {
  std::string Text;
  raw_string_ostream Stream(Text);
  M->print(Stream, nullptr);
  put(Out, Text);
}

bool irmut_fixed_size(Module *M, Type *T, uint64_t *Size) {
  if (!T->isSized() || T->isScalableTy()) return false;
  *Size = M->getDataLayout().getTypeAllocSize(T).getFixedValue();
  return true;
}

bool irmut_verify(Module *M, Sink *Message) {
  if (!verifyModule(*M)) return true;
  std::string Complaint;
  raw_string_ostream Out(Complaint);
  verifyModule(*M, &Out);
  put(Message, Complaint);
  return false;
}

// Values of the module count by position, so that rebuilding an instruction as it was is no
// change. Types, constants and attributes are uniqued by the context and count by address.
uint64_t irmut_fingerprint(Module *M) {
  DenseMap<const Value *, uint64_t> Position;
  auto number = [&](const Value &V) { Position.try_emplace(&V, Position.size()); };
  for (GlobalValue &G : M->global_values()) number(G);
  for (Function &F : *M) {
    for (Argument &A : F.args()) number(A);
    for (BasicBlock &B : F) {
      number(B);
      for (Instruction &I : B) number(I);
    }
  }
  uint64_t Hash = 0;
  auto mix = [&](auto... Words) {
    ((Hash = (Hash ^ (uint64_t)Words) * 0x9E3779B97F4A7C15, Hash ^= Hash >> 29), ...);
  };
  auto mixValue = [&](const Value *V) {
    auto Found = Position.find(V);
    mix(Found == Position.end() ? (uint64_t)V : Found->second);
  };
  for (GlobalValue &G : M->global_values())
    mix(G.getValueType(), G.getLinkage(), G.getVisibility(), G.getUnnamedAddr(), G.isDSOLocal(), (size_t)hash_value(G.getName()));
  for (GlobalVariable &G : M->globals()) {
    mix(G.isConstant(), encode(G.getAlign()));
    mixValue(G.hasInitializer() ? G.getInitializer() : nullptr);
  }
  SmallVector<std::pair<unsigned, MDNode *>> Attached;
  for (Function &F : *M) {
    mix(F.getAttributes().getRawPointer(), F.getCallingConv());
    for (Instruction &I : instructions(F)) {
      mix(I.getOpcode(), I.getType(), I.getRawSubclassOptionalData());
      for (Value *Operand : I.operands()) mixValue(Operand);
      I.getAllMetadataOtherThanDebugLoc(Attached);
      for (auto [Kind, Node] : Attached) mix(Kind, Node);
      Attached.clear();
      if (auto *X = dyn_cast<CmpInst>(&I)) mix(X->getPredicate());
      if (auto *X = dyn_cast<CallBase>(&I)) mix(X->getAttributes().getRawPointer(), X->getCallingConv());
      if (auto *X = dyn_cast<CallInst>(&I)) mix(X->getTailCallKind());
      if (auto *X = dyn_cast<LoadInst>(&I)) mix(X->getAlign().value(), X->isVolatile(), X->getOrdering());
      if (auto *X = dyn_cast<StoreInst>(&I)) mix(X->getAlign().value(), X->isVolatile(), X->getOrdering());
      if (auto *X = dyn_cast<AtomicRMWInst>(&I)) mix(X->getOperation(), X->isVolatile(), X->getOrdering());
      if (auto *X = dyn_cast<AtomicCmpXchgInst>(&I)) mix(X->isWeak(), X->isVolatile(), X->getSuccessOrdering(), X->getFailureOrdering());
      if (I.isAtomic()) mix(*getAtomicSyncScopeID(&I));
      if (auto *X = dyn_cast<FenceInst>(&I)) mix(X->getOrdering());
      if (auto *X = dyn_cast<AllocaInst>(&I)) mix(X->getAllocatedType(), X->getAlign().value());
      if (auto *X = dyn_cast<GetElementPtrInst>(&I)) mix(X->getSourceElementType());
      if (auto *X = dyn_cast<ShuffleVectorInst>(&I)) mix(X->getShuffleMaskForBitcode());
      if (auto *X = dyn_cast<ExtractValueInst>(&I)) for (unsigned Index : X->indices()) mix(Index);
      if (auto *X = dyn_cast<InsertValueInst>(&I)) for (unsigned Index : X->indices()) mix(Index);
      if (auto *X = dyn_cast<PHINode>(&I)) for (BasicBlock *From : X->blocks()) mixValue(From);
      if (auto *X = dyn_cast<SwitchInst>(&I)) for (auto &Case : X->cases()) mix(Case.getCaseValue());
    }
  }
  return Hash;
}
}
