// A pass plugin with planted bugs, so that the tests have the same bugs to find on every LLVM.
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif
using namespace llvm;
using namespace PatternMatch;

struct Planted : PassInfoMixin<Planted> {
  bool Eager;
  explicit Planted(bool Eager) : Eager(Eager) {}
  static StringRef name() { return "planted"; }
  void printPipeline(raw_ostream &Out, function_ref<StringRef(StringRef)>) { Out << (Eager ? "planted<eager>" : "planted"); }

  Value *fold(Instruction &I) {
    IRBuilder<> Build(&I);
    Value *X, *Y;
    const APInt *C;
    // Wrong for a negative dividend.
    if (match(&I, m_SDiv(m_Value(X), m_APInt(C))) && C->isPowerOf2() && C->sgt(1)) return Build.CreateAShr(X, C->logBase2());
    // Wrong unless the divisor is a power of two.
    if (match(&I, m_URem(m_Value(X), m_APInt(C))) && !C->isZero()) return Build.CreateAnd(X, *C - 1);
    // Wrong for negative operands, and only under an option.
    if (Eager && match(&I, m_SRem(m_Value(X), m_Value(Y))) && !isa<Constant>(Y))
      return Build.CreateURem(X, Y);
    // Right, but it misses the commuted form and gives up at a flag.
    if (match(&I, m_Sub(m_Add(m_Value(X), m_Value(Y)), m_Deferred(Y))) && !I.hasPoisonGeneratingFlags()) return X;
    if (I.getOpcode() == Instruction::FRem) report_fatal_error("frem has no fold in function " + I.getFunction()->getName());
    return nullptr;
  }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    bool Changed = false;
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (Value *Folded = fold(I)) {
        I.replaceAllUsesWith(Folded), I.eraseFromParent(), Changed = true;
      } else if (I.getOpcode() == Instruction::FDiv && !I.use_empty()) {
        // An instruction that uses itself is invalid.
        I.setOperand(0, &I), Changed = true;
      }
    }
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

// An innocent pass that cannot cope with invalid IR, as most cannot.
struct Bystander : PassInfoMixin<Bystander> {
  static StringRef name() { return "bystander"; }
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    if (verifyFunction(F)) abort();
    return PreservedAnalyses::all();
  }
};

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "planted", "1", [](PassBuilder &Builder) {
    Builder.registerPipelineParsingCallback([](StringRef Name, FunctionPassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
      if (Name == "planted" || Name == "planted<eager>") return Passes.addPass(Planted(Name != "planted")), true;
      return Name == "bystander" && (Passes.addPass(Bystander()), true);
    });
    Builder.registerScalarOptimizerLateEPCallback([](FunctionPassManager &Passes, OptimizationLevel) {
      Passes.addPass(Planted(true));
      Passes.addPass(Bystander());
    });
  }};
}
