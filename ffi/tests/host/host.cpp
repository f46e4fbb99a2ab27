// A stand-in for llvm-opt-fuzzer, which Debian does not ship. Like that tool it takes bitcode only,
// and has a mutator of its own as a strong symbol. It runs no pass, so no bug in LLVM can fail a test.
#include "llvm-c/Analysis.h"
#include "llvm-c/BitReader.h"
#include "llvm-c/Core.h"
#include "irmut_mutator.h"
#include <cstdio>
#include <cstdlib>

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *, size_t Size, size_t, unsigned) {
  static int Said = std::fputs("the host's own mutator is active\n", stderr);
  return (void)Said, Size;
}

// Gives the fuzzer a branch for each opcode.
template <int Opcode> static void count(int Found) {
  static volatile unsigned Seen;
  if (Found == Opcode) Seen = Seen + 1;
  else if constexpr (Opcode > 0) count<Opcode - 1>(Found);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  // What libFuzzer makes up for an empty corpus, and what AFL++'s driver warms up with.
  if (Size <= 4) return 0;
  LLVMContextRef Context = LLVMContextCreate();
  LLVMMemoryBufferRef Buffer = LLVMCreateMemoryBufferWithMemoryRange((const char *)Data, Size, "", false);
  LLVMModuleRef Module;
  char *Message;
  if (LLVMParseBitcodeInContext(Context, Buffer, &Module, &Message)) std::abort();
  LLVMVerifyModule(Module, LLVMAbortProcessAction, nullptr);
  for (auto F = LLVMGetFirstFunction(Module); F; F = LLVMGetNextFunction(F))
    for (auto B = LLVMGetFirstBasicBlock(F); B; B = LLVMGetNextBasicBlock(B))
      for (auto I = LLVMGetFirstInstruction(B); I; I = LLVMGetNextInstruction(I))
        count<LLVMFreeze>(LLVMGetInstructionOpcode(I));
  LLVMDisposeMemoryBuffer(Buffer);
  LLVMContextDispose(Context);
  return 0;
}
