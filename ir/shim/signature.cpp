// Giving a function and its calls other arguments.
#include "shim.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
using namespace llvm;

// `Before` with the attributes of `Count` values: none for the `Added` ones from `At` on, and the old ones that `IsKept` around them.
static AttributeList spread(LLVMContext &Context, AttributeList Before, size_t Count, size_t At, size_t Added, function_ref<bool(size_t Old, size_t New)> IsKept) {
  SmallVector<AttributeSet> Sets(Count);
  for (size_t New = 0; New < Count; ++New)
    if (size_t Old = New < At ? New : New - Added; (New < At || New >= At + Added) && IsKept(Old, New)) Sets[New] = Before.getParamAttrs(Old);
  return AttributeList::get(Context, Before.getFnAttrs(), Before.getRetAttrs(), Sets);
}

Function *successorOf(Function *Old, FunctionType *Type, AttributeList Attributes) {
  auto *New = Function::Create(Type, Old->getLinkage(), Old->getAddressSpace());
  Old->getParent()->getFunctionList().insert(Old->getIterator(), New);
  New->copyAttributesFrom(Old);
  New->setComdat(Old->getComdat());
  New->copyMetadata(Old, 0);
  New->setAttributes(Attributes);
  New->takeName(Old);
  New->splice(New->begin(), Old);
  return New;
}

extern "C" {

// A function with `Added` more parameters of `Ty` from `At` on. It takes the name and the body of `Old`, which keeps its calls.
Function *irmut_with_parameters(Function *Old, size_t At, Type *Ty, size_t Added) {
  SmallVector<Type *> Types(Old->getFunctionType()->params());
  Types.insert(Types.begin() + At, Added, Ty);
  AttributeList Attributes = spread(Old->getContext(), Old->getAttributes(), Types.size(), At, Added, [](size_t, size_t) { return true; });
  Function *New = successorOf(Old, FunctionType::get(Old->getReturnType(), Types, Old->isVarArg()), Attributes);
  for (Argument &Had : Old->args()) {
    Argument *Has = New->getArg(Had.getArgNo() + (Had.getArgNo() < At ? 0 : Added));
    Has->takeName(&Had);
    Had.replaceAllUsesWith(Has);
  }
  return New;
}

// A call of `Callee` in front of `Old`, whose arguments from `At` on have moved up by `Added`.
CallBase *irmut_copy_call(CallBase *Old, Function *Callee, Value **Arguments, size_t Count, size_t At, size_t Added) {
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
  auto IsSame = [&](size_t Had, size_t Has) { return Had < Old->arg_size() && Old->getArgOperand(Had) == Given[Has]; };
  New->setAttributes(spread(Old->getContext(), Old->getAttributes(), Count, At, Added, IsSame));
  New->setCallingConv(Old->getCallingConv());
  New->copyMetadata(*Old);
  New->takeName(Old);
  return New;
}
}
