// Where LLVM's C++ API differs between the supported versions. src/version.rs has the differences of the IR.
#pragma once
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"
#endif

namespace version {
using namespace llvm;

#if LLVM_VERSION_MAJOR >= 22

// A triple as a module or the target registry takes it.
inline const Triple &argument(const Triple &T) { return T; }
inline const std::string &tripleName(const Module &M) { return M.getTargetTriple().str(); }
inline bool isGPU(const Triple &T) { return T.isGPU(); }
inline std::string layoutOf(const Triple &T) { return T.computeDataLayout(); }

inline Intrinsic::ID intrinsicNamed(StringRef Name) { return Intrinsic::lookupIntrinsicID(Name); }
inline Function *declare(Module *M, Intrinsic::ID Id, ArrayRef<Type *> Overloads) {
  return Intrinsic::getOrInsertDeclaration(M, Id, Overloads);
}

constexpr bool HasSameSign = true;
inline bool sameSign(ICmpInst *I) { return I->hasSameSign(); }
inline void setSameSign(ICmpInst *I, bool On) { I->setSameSign(On); }

#else

inline const std::string &argument(const Triple &T) { return T.str(); }
inline const std::string &tripleName(const Module &M) { return M.getTargetTriple(); }
inline bool isGPU(const Triple &T) { return T.isSPIRV() || T.isNVPTX() || T.isAMDGPU(); }
// Only a target machine knows, and making one takes longer than reading a module.
inline std::string layoutOf(const Triple &T) {
  thread_local std::string CachedFor, Layout;
  if (CachedFor == T.str()) return Layout;
  std::string Ignored;
  const Target *Found = TargetRegistry::lookupTarget(T.str(), Ignored);
  std::unique_ptr<TargetMachine> Machine(Found ? Found->createTargetMachine(T.str(), "", "", {}, std::nullopt) : nullptr);
  CachedFor = T.str();
  return Layout = Machine ? Machine->createDataLayout().getStringRepresentation() : "";
}

inline Intrinsic::ID intrinsicNamed(StringRef Name) { return Function::lookupIntrinsicID(Name); }
inline Function *declare(Module *M, Intrinsic::ID Id, ArrayRef<Type *> Overloads) {
  return Intrinsic::getDeclaration(M, Id, Overloads);
}

constexpr bool HasSameSign = false;
inline bool sameSign(ICmpInst *) { return false; }
inline void setSameSign(ICmpInst *, bool) {}

#endif

inline Triple tripleOf(const Module &M) { return Triple(M.getTargetTriple()); }

} // namespace version
