// What an interpreter needs to know and the C API does not tell. src/meaning.rs declares these.
#include "shim.h"
#include "version.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Module.h"
#include <optional>
using namespace llvm;

// As `Footprint` in Rust.
struct Footprint {
  uint64_t Stored, Allocated;
  bool Scalable;
};

extern "C" {

Footprint irmut_footprint(Module *M, Type *T) {
  const DataLayout &DL = M->getDataLayout();
  TypeSize Stored = DL.getTypeStoreSize(T);
  return {Stored.getKnownMinValue(), DL.getTypeAllocSize(T).getKnownMinValue(), Stored.isScalable()};
}

uint64_t irmut_member_offset(Module *M, StructType *T, unsigned Index) {
  return M->getDataLayout().getStructLayout(T)->getElementOffset(Index).getKnownMinValue();
}

bool irmut_has_plain_pointers(Module *M) {
  const DataLayout &DL = M->getDataLayout();
  return DL.getIndexSizeInBits(0) == DL.getPointerSizeInBits(0) && !DL.isNonIntegralAddressSpace(0);
}

uint64_t irmut_known_alignment(GlobalObject *G) { return G->getPointerAlignment(G->getDataLayout()).value(); }

bool irmut_is_library_function(Function *F) {
  // Building the table takes longer than checking a small function.
  thread_local std::string CachedFor;
  thread_local std::optional<TargetLibraryInfoImpl> Library;
  const std::string &Wanted = version::tripleName(*F->getParent());
  if (!Library || CachedFor != Wanted) {
    CachedFor = Wanted;
    Library.emplace(Triple(Wanted));
  }
  LibFunc Which;
  return Library->getLibFunc(*F, Which);
}

bool irmut_initialized_range(void *Raw, size_t Index, int64_t *Low, int64_t *High) {
  Attribute A = Attribute::fromRawPointer(Raw);
  if (!A.isConstantRangeListAttribute() || Index >= A.getValueAsConstantRangeList().size()) return false;
  const ConstantRange &Range = A.getValueAsConstantRangeList()[Index];
  *Low = Range.getLower().getSExtValue();
  *High = Range.getUpper().getSExtValue();
  return true;
}
}
