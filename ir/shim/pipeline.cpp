// Runs a pass pipeline as opt does, and tells Rust about each pass.
#include "shim.h"
#include "version.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include <dlfcn.h>
using namespace llvm;

// Negative for no limit.
static thread_local int64_t OptionalPassesLeft = -1;
extern "C" void irmut_limit_passes(int64_t Count) { OptionalPassesLeft = Count; }

enum Event : int { Starting, Unchanged, Changed };
using Listener = void (*)(void *, Event, Bytes);

// What can be kept between runs. The pass manager cannot: default<O2> crashes on its second run.
struct Optimiser {
  std::unique_ptr<TargetMachine> Machine;
  PassInstrumentationCallbacks Callbacks;
  OptNoneInstrumentation OptNone{false};
  PassBuilder Builder;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  // By the address of the class's name, which is static.
  DenseMap<const char *, StringRef> Names;
  Listener Listen = nullptr;
  void *User = nullptr;

  Optimiser(TargetMachine *M, ArrayRef<PassPlugin *> Plugins)
      : Machine(M), Builder(M, PipelineTuningOptions(), std::nullopt, &Callbacks) {
    for (PassPlugin *Plugin : Plugins) Plugin->registerPassBuilderCallbacks(Builder);
    OptNone.registerCallbacks(Callbacks);
    Callbacks.registerShouldRunOptionalPassCallback([](StringRef, Any) { return OptionalPassesLeft < 0 || (OptionalPassesLeft && OptionalPassesLeft--); });
    Callbacks.registerBeforeNonSkippedPassCallback([this](StringRef Class, Any) { tell(Starting, Class); });
    Callbacks.registerAfterPassCallback([this](StringRef Class, Any, const PreservedAnalyses &Kept) {
      tell(Kept.areAllPreserved() ? Unchanged : Changed, Class);
    });
    Callbacks.registerAfterPassInvalidatedCallback([this](StringRef Class, const PreservedAnalyses &) { tell(Changed, Class); });
    Builder.registerModuleAnalyses(Modules);
    Builder.registerCGSCCAnalyses(Components);
    Builder.registerFunctionAnalyses(Functions);
    Builder.registerLoopAnalyses(Loops);
    Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  }

  void tell(Event What, StringRef Class) {
    auto [Known, IsNew] = Names.try_emplace(Class.data());
    if (IsNew) Known->second = nameOf(Class);
    if (!Known->second.empty()) Listen(User, What, Known->second);
  }

  // Empty for what only runs other passes.
  StringRef nameOf(StringRef Class) {
    for (StringRef Container : {"PassManager<", "PassAdaptor", "RepeatedPass", "InlinerWrapperPass"})
      if (Class.contains(Container)) return "";
    StringRef Name = Callbacks.getPassNameForClassName(Class);
    return Name.empty() ? Class : Name;
  }
};

extern "C" {

void irmut_initialize_targets() {
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
}

// Like opt, goes without a target machine when LLVM has none for the triple.
Optimiser *irmut_optimiser_new(Bytes Name, Bytes Cpu, Bytes Features, PassPlugin **Plugins, size_t Count) {
  Triple T(Name.ref());
  std::string Ignored;
  const Target *Found = TargetRegistry::lookupTarget(version::argument(T), Ignored);
  return new Optimiser(Found ? Found->createTargetMachine(version::argument(T), Cpu.ref(), Features.ref(), {}, std::nullopt) : nullptr,
                       {Plugins, Count});
}

PassPlugin *irmut_plugin_load(Bytes File, void **Code, Sink *Message) {
  // LLVM binds lazily, so a function that it lacks would end the process in the middle of a pass.
  void *Library = dlopen(File.ref().str().c_str(), RTLD_NOW);
  if (!Library) return put(Message, dlerror()), nullptr;
  *Code = dlsym(Library, "llvmGetPassPluginInfo");
  Expected<PassPlugin> Loaded = PassPlugin::Load(File.ref().str());
  return Loaded ? new PassPlugin(*Loaded) : (put(Message, toString(Loaded.takeError())), nullptr);
}

// What a pipeline calls the pass that LLVM's logs call `Class`. Empty for what only runs other passes.
void irmut_pass_of_class(Bytes Class, Sink *Out) {
  static Optimiser *Any = new Optimiser(nullptr, {});
  put(Out, Any->nameOf(Class.ref()));
}

// Every pass of a pipeline with its options and nesting, as `opt -print-pipeline-passes` has it.
bool irmut_optimiser_expand(Optimiser *O, Bytes Pipeline, Sink *Out) {
  ModulePassManager Passes;
  if (errorToBool(O->Builder.parsePassPipeline(Passes, Pipeline.ref()))) return false;
  std::string Text;
  raw_string_ostream Stream(Text);
  Passes.printPipeline(Stream, [&](StringRef Class) {
    StringRef Pass = O->Callbacks.getPassNameForClassName(Class);
    return Pass.empty() ? Class : Pass;
  });
  put(Out, Text);
  return true;
}

void irmut_optimiser_free(Optimiser *O) { delete O; }

// With no module, only checks the pipeline's text.
bool irmut_optimiser_run(Optimiser *O, Bytes Pipeline, Module *M, Listener Listen, void *User, Sink *Message) {
  ModulePassManager Passes;
  if (Error Failure = O->Builder.parsePassPipeline(Passes, Pipeline.ref())) {
    put(Message, toString(std::move(Failure)));
    return false;
  }
  if (!M) return true;
  O->Listen = Listen, O->User = User;
  // Passes take the module's name for that of a file, and debugify's must not be empty.
  std::string Name = M->getModuleIdentifier();
  if (Name.empty()) M->setModuleIdentifier("<stdin>");
  Passes.run(*M, O->Modules);
  M->setModuleIdentifier(Name);
  O->Loops.clear(), O->Functions.clear(), O->Components.clear(), O->Modules.clear();
  return true;
}
}
