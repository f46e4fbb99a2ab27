// Runs a pipeline on a corpus, and prints the address of each function of this program that it never
// enters. The addresses to watch come on standard input. benches/unreached builds and runs it.
#include "llvm-c/Core.h"
#include "llvm-c/IRReader.h"
#include "llvm-c/Transforms/PassBuilder.h"
#include <csignal>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <sys/mman.h>
#include <ucontext.h>

constexpr unsigned char Int3 = 0xCC;
constexpr uintptr_t PageBytes = 4096;

// The first byte of each function.
static std::map<uintptr_t, unsigned char> Original;
static unsigned char &byteAt(uintptr_t Address) { return *reinterpret_cast<unsigned char *>(Address); }

static void onTrap(int, siginfo_t *, void *Context) {
  uintptr_t Address = --static_cast<ucontext_t *>(Context)->uc_mcontext.gregs[REG_RIP];
  byteAt(Address) = Original.find(Address)->second;
}

static void watch(uintptr_t Address) {
  mprotect(&byteAt(Address / PageBytes * PageBytes), PageBytes, PROT_READ | PROT_WRITE | PROT_EXEC);
  if (Original.emplace(Address, byteAt(Address)).second) byteAt(Address) = Int3;
}

static void run(const char *Passes, const std::string &Code, LLVMTargetMachineRef Machine) {
  LLVMContextRef Context = LLVMContextCreate();
  LLVMModuleRef Module;
  if (!LLVMParseIRInContext(Context, LLVMCreateMemoryBufferWithMemoryRangeCopy(Code.data(), Code.size(), ""), &Module, nullptr)) {
    static LLVMPassBuilderOptionsRef Options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(Options, true), LLVMPassBuilderOptionsSetSLPVectorization(Options, true);
    if (LLVMErrorRef Error = LLVMRunPasses(Module, Passes, Machine, Options)) std::cerr << LLVMGetErrorMessage(Error) << '\n', exit(2);
  }
  LLVMContextDispose(Context);
}

int main(int, char **Arguments) {
  LLVMInitializeNativeTarget();
  const char *Triple = LLVMGetDefaultTargetTriple();
  LLVMTargetRef Target;
  LLVMGetTargetFromTriple(Triple, &Target, nullptr);
  auto *Machine = LLVMCreateTargetMachine(Target, Triple, "", "", LLVMCodeGenLevelDefault, LLVMRelocDefault, LLVMCodeModelDefault);
  struct sigaction Action = {};
  Action.sa_sigaction = onTrap, Action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &Action, nullptr);
  for (uintptr_t Address; std::cin >> std::hex >> Address;) watch(Address);
  for (auto &Entry : std::filesystem::directory_iterator(Arguments[2])) {
    std::ifstream File(Entry.path(), std::ios::binary);
    run(Arguments[1], {std::istreambuf_iterator<char>(File), {}}, Machine);
  }
  for (auto [Address, _] : Original)
    if (byteAt(Address) == Int3) std::cout << std::hex << Address << '\n';
}
