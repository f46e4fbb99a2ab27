// A pass plugin whose one fold is written in C by each test, so that a patched copy compiles in a moment.
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif
using namespace llvm;

// Returns what is to replace the instruction, or null.
extern "C" Value *fold(Instruction *I);

struct Reviewed : PassInfoMixin<Reviewed> {
  static StringRef name() { return "reviewed"; }
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    bool Changed = false;
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (Value *Folded = fold(&I)) I.replaceAllUsesWith(Folded), I.eraseFromParent(), Changed = true;
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "reviewed", "1", [](PassBuilder &Builder) {
    Builder.registerPipelineParsingCallback([](StringRef Name, FunctionPassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
      return Name == "reviewed" && (Passes.addPass(Reviewed()), true);
    });
  }};
}
