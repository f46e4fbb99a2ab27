// Spells a pipeline out, as `opt -print-pipeline-passes` does.
#include "shim.h"
#include "llvm-c/TargetMachine.h"
#include "llvm/Passes/PassBuilder.h"
using namespace llvm;

extern "C" bool irmut_expand_pipeline(Bytes TripleName, Bytes Pipeline, Sink *Out) {
  std::string Name = TripleName.ref().str();
  LLVMTargetRef Found;
  LLVMTargetMachineRef Machine = nullptr;
  if (!LLVMGetTargetFromTriple(Name.c_str(), &Found, nullptr))
    Machine = LLVMCreateTargetMachine(Found, Name.c_str(), "", "", LLVMCodeGenLevelDefault, LLVMRelocDefault, LLVMCodeModelDefault);
  bool Parsed;
  {
    PassInstrumentationCallbacks Callbacks;
    PassBuilder Builder(reinterpret_cast<TargetMachine *>(Machine), PipelineTuningOptions(), std::nullopt, &Callbacks);
    ModulePassManager Passes;
    Parsed = !errorToBool(Builder.parsePassPipeline(Passes, Pipeline.ref()));
    std::string Text;
    raw_string_ostream Stream(Text);
    Passes.printPipeline(Stream, [&](StringRef Class) {
      StringRef Pass = Callbacks.getPassNameForClassName(Class);
      return Pass.empty() ? Class : Pass;
    });
    put(Out, Text);
  }
  if (Machine) LLVMDisposeTargetMachine(Machine);
  return Parsed;
}
