// LLVMRunPasses with plugins, which the C API cannot register. irmut compiles this against the
// subject's own headers, so it must stay within what every version from 16 on has.
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif
using namespace llvm;

static std::vector<PassPluginLibraryInfo> Plugins;

// Returns false for a plugin of another version of the interface.
extern "C" bool irmut_add_plugin(PassPluginLibraryInfo (*Describe)()) {
  // That version decides the size of the result, so there must be room for a larger one.
  struct Roomy { PassPluginLibraryInfo Info; void *Spare[8]; };
  Plugins.push_back(reinterpret_cast<Roomy (*)()>(Describe)().Info);
  return Plugins.back().APIVersion == LLVM_PLUGIN_API_VERSION;
}

extern "C" LLVMErrorRef irmut_run_passes(Module *M, const char *Pipeline, TargetMachine *Machine, bool Logs, bool VerifiesEach) {
  PassInstrumentationCallbacks Callbacks;
  PassBuilder Builder(Machine, PipelineTuningOptions(), std::nullopt, &Callbacks);
  for (PassPluginLibraryInfo &Plugin : Plugins)
    if (Plugin.RegisterPassBuilderCallbacks) Plugin.RegisterPassBuilderCallbacks(Builder);
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  StandardInstrumentations Instruments(M->getContext(), Logs, VerifiesEach);
#if LLVM_VERSION_MAJOR >= 17
  Instruments.registerCallbacks(Callbacks, &Modules);
#else
  Instruments.registerCallbacks(Callbacks, &Functions);
#endif
  ModulePassManager Passes;
  if (Error Failure = Builder.parsePassPipeline(Passes, Pipeline)) return wrap(std::move(Failure));
  Passes.run(*M, Modules);
  return nullptr;
}
