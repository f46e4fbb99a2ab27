// What an interpreter needs to know and the C API does not tell. src/meaning.rs declares these.
#include "shim.h"
#include "version.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Instructions.h"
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

bool irmut_has_plain_pointers(Module *M, unsigned Space) {
  const DataLayout &DL = M->getDataLayout();
  unsigned Width = DL.getPointerSizeInBits(0);
  if (DL.getPointerSizeInBits(Space) != Width || DL.getIndexSizeInBits(Space) != Width) return false;
  // A GPU's passes know which of its address spaces are disjoint, and what their nulls are.
  return !DL.isNonIntegralAddressSpace(Space) && (Space == 0 || !version::isGPU(version::tripleOf(*M)));
}

unsigned irmut_sync_scope(Instruction *I) { return getAtomicSyncScopeID(I).value_or(SyncScope::System); }

bool irmut_is_absolute_symbol(GlobalValue *G) { return G->isAbsoluteSymbolRef(); }

// Kinds are numbered from 0, with no gaps.
bool irmut_attribute_kind_name(unsigned Index, Bytes *Out) {
  if (Index + 1 >= Attribute::EndAttrKinds) return false;
  *Out = Attribute::getNameFromAttrKind(Attribute::AttrKind(Index + 1));
  return true;
}

bool irmut_fixed_metadata_name(unsigned Kind, Bytes *Out) {
  switch (Kind) {
#define LLVM_FIXED_MD_KIND(Id, Name, Number)                                                                           \
  case Number:                                                                                                         \
    *Out = StringRef(Name);                                                                                            \
    return true;
#include "llvm/IR/FixedMetadataKinds.def"
#undef LLVM_FIXED_MD_KIND
  }
  return false;
}

bool irmut_attached_metadata_name(Instruction *I, unsigned Index, Bytes *Out) {
  SmallVector<std::pair<unsigned, MDNode *>, 4> Attached;
  I->getAllMetadataOtherThanDebugLoc(Attached);
  if (Index >= Attached.size()) return false;
  if (irmut_fixed_metadata_name(Attached[Index].first, Out)) return true;
  SmallVector<StringRef, 64> Names;
  I->getContext().getMDKindNames(Names);
  *Out = Names[Attached[Index].first];
  return true;
}

void *irmut_initializes_attribute(LLVMContext *Context, int64_t Low, int64_t High) {
  ConstantRange Range(APInt(64, Low, true), APInt(64, High, true));
  return Attribute::get(*Context, Attribute::Initializes, ArrayRef(Range)).getRawPointer();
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
