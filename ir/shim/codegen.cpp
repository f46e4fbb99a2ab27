// Generates code as `llc -verify-machineinstrs` does.
#include "shim.h"
#include "version.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/RegAllocRegistry.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/TargetMachine.h"
using namespace llvm;

// LLVM only warns of a name that it does not know, and goes on with another machine.
static std::string unknownName(const MCSubtargetInfo &Info, StringRef Cpu, StringRef Features) {
  if (!Cpu.empty() && !Info.isCPUStringValid(Cpu)) return ("it has no CPU named " + Cpu).str();
  SmallVector<StringRef> Listed;
  Features.split(Listed, ',', -1, /*KeepEmpty=*/false);
  for (StringRef Feature : Listed) {
    if (!Feature.consume_front("+") && !Feature.consume_front("-"))
      return ("the feature " + Feature + " needs a + or - in front").str();
    if (none_of(Info.getAllProcessorFeatures(), [&](auto &Known) { return Feature == Known.Key; }))
      return ("it has no feature named " + Feature).str();
  }
  return "";
}

struct FirstError : DiagnosticHandler {
  std::string &Text;
  FirstError(std::string &Text) : Text(Text) {}
  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    raw_string_ostream Stream(Text);
    DiagnosticPrinterRawOStream Printer(Stream);
    if (Info.getSeverity() == DS_Error && Text.empty()) Info.print(Printer);
    return true;
  }
};

extern "C" {

TargetMachine *irmut_generator_new(Bytes Name, Bytes Cpu, Bytes Features, unsigned Level, bool GlobalISel, bool IsPIC,
                                   Sink *Message) {
  auto T = version::argument(Triple(Name.ref()));
  std::string Problem;
  const Target *Found = TargetRegistry::lookupTarget(T, Problem);
  if (Found)
    Problem = unknownName(*std::unique_ptr<MCSubtargetInfo>(Found->createMCSubtargetInfo(T, "", "")), Cpu.ref(), Features.ref());
  TargetOptions Options;
  Options.DataSections = Triple(Name.ref()).hasDefaultDataSections();
  TargetMachine *Machine = !Problem.empty() ? nullptr :
      Found->createTargetMachine(T, Cpu.ref(), Features.ref(), Options, IsPIC ? std::optional(Reloc::PIC_) : std::nullopt, std::nullopt, CodeGenOptLevel(Level));
  if (!Machine) return put(Message, Problem.empty() ? "it has no code generator" : Problem), nullptr;
  if (GlobalISel) {
    Machine->setGlobalISel(true);
    // What GlobalISel has yet to learn is no bug, so it falls back to SelectionDAG.
    Machine->setGlobalISelAbort(GlobalISelAbortMode::Disable);
  }
  return Machine;
}

void irmut_generator_free(TargetMachine *Machine) { delete Machine; }

// On failure, Out has the reason.
bool irmut_generator_run(TargetMachine *Machine, Module *M, bool IsObject, Sink *Out) {
  // The verifier has no switch but this option, which a job may have set itself.
  static cl::Option *Verifies = cl::getRegisteredOptions()["verify-machineinstrs"];
  if (!Verifies->getNumOccurrences()) Verifies->addOccurrence(0, Verifies->ArgStr, "true");
  // LLVM reads this option only once in a process.
  using Allocator = cl::opt<RegisterRegAlloc::FunctionPassCtor, false, RegisterPassParser<RegisterRegAlloc>>;
  static auto *Allocates = static_cast<Allocator *>(cl::getRegisteredOptions()["regalloc"]);
  RegisterRegAlloc::setDefault(Allocates->getValue());
  M->setDataLayout(Machine->createDataLayout());
  SmallString<0> Code;
  raw_svector_ostream Stream(Code);
  legacy::PassManager Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(Machine->getTargetTriple()));
  auto Kind = IsObject ? CodeGenFileType::ObjectFile : CodeGenFileType::AssemblyFile;
  if (Machine->addPassesToEmitFile(Passes, Stream, nullptr, Kind, /*DisableVerify=*/false))
    return put(Out, IsObject ? "it cannot write an object file" : "it cannot write assembly"), false;
  // After it has reported an error, a back end goes on and makes any code.
  std::string Error;
  auto Usual = M->getContext().getDiagnosticHandler();
  M->getContext().setDiagnosticHandler(std::make_unique<FirstError>(Error));
  Passes.run(*M);
  M->getContext().setDiagnosticHandler(std::move(Usual));
  put(Out, Error.empty() ? StringRef(Code) : StringRef(Error).trim());
  return Error.empty();
}
}
