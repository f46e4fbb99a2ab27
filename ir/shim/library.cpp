// What calls into the C library need: constant strings, and other variadic arguments.
#include "shim.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
using namespace llvm;

extern "C" {

bool irmut_c_string(Value *Pointer, Sink *Out) {
  ConstantDataArraySlice Slice;
  if (!getConstantDataArrayInfo(Pointer, Slice, 8)) return false;
  // No array means all zeros.
  if (!Slice.Array) return Slice.Length > 0;
  StringRef Text = Slice.Array->getAsString().substr(Slice.Offset);
  size_t End = Text.find('\0');
  return End != StringRef::npos && (put(Out, Text.take_front(End)), true);
}

CallBase *irmut_copy_call(CallBase *Old, Value **Arguments, size_t Count) {
  auto *Callee = cast<Function>(Old->getCalledOperand());
  ArrayRef<Value *> Given(Arguments, Count);
  SmallVector<OperandBundleDef> Bundles;
  Old->getOperandBundlesAsDefs(Bundles);
  CallBase *New;
  if (auto *Invoke = dyn_cast<InvokeInst>(Old)) {
    New = InvokeInst::Create(Callee, Invoke->getNormalDest(), Invoke->getUnwindDest(), Given, Bundles, "", Old->getIterator());
  } else {
    auto *Call = CallInst::Create(Callee, Given, Bundles, "", Old->getIterator());
    // `tail` promises that no argument points into the caller's stack.
    bool NewPointer = any_of(Given, [&](Value *V) { return V->getType()->isPointerTy() && !isa<Constant>(V) && !is_contained(Old->args(), V); });
    if (!NewPointer) Call->setTailCallKind(cast<CallInst>(Old)->getTailCallKind());
    New = Call;
  }
  AttributeList Before = Old->getAttributes();
  SmallVector<AttributeSet> Kept;
  for (unsigned I = 0; I < Count; ++I)
    Kept.push_back(I < Old->arg_size() && Old->getArgOperand(I) == Given[I] ? Before.getParamAttrs(I) : AttributeSet());
  New->setAttributes(AttributeList::get(Old->getContext(), Before.getFnAttrs(), Before.getRetAttrs(), Kept));
  New->setCallingConv(Old->getCallingConv());
  New->copyMetadata(*Old);
  New->takeName(Old);
  return New;
}
}
