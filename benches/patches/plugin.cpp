// A small peephole pass, as a plugin. Its folds are in folds.cpp, which each patch adds one to.
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
using namespace llvm;

Value *fold(Instruction &I, IRBuilder<> &Build);

struct PeepholePass : PassInfoMixin<PeepholePass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    bool Changed = false;
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      IRBuilder<> Build(&I);
      // A fold gives what replaces the instruction, or the instruction itself if it is dead.
      Value *Folded = fold(I, Build);
      if (!Folded || (Folded == &I && !I.use_empty())) continue;
      if (Folded != &I) I.replaceAllUsesWith(Folded);
      I.eraseFromParent(), Changed = true;
    }
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "peephole", "1", [](PassBuilder &Builder) {
    Builder.registerPipelineParsingCallback([](StringRef Name, FunctionPassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
      return Name == "peephole" && (Passes.addPass(PeepholePass()), true);
    });
  }};
}
