// What debug information says about the source program. src/source.rs declares these.
#include "shim.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
using namespace llvm;

extern "C" {

void irmut_demangle(Bytes Name, Sink *Out) { put(Out, demangle(Name.ref())); }

bool irmut_source_position(Value *V, Sink *File, Sink *Routine, unsigned *Line) {
  if (auto *F = dyn_cast<Function>(V)) {
    DISubprogram *Program = F->getSubprogram();
    if (!Program) return false;
    put(File, Program->getFilename());
    put(Routine, Program->getName());
    *Line = Program->getLine();
    return true;
  }
  DILocation *Location = cast<Instruction>(V)->getDebugLoc();
  if (!Location) return false;
  put(File, Location->getFilename());
  if (DISubprogram *Program = Location->getScope()->getSubprogram()) put(Routine, Program->getName());
  *Line = Location->getLine();
  return true;
}

// A variable's own number counts the source's parameters, which the ABI may have split or added to.
// So the variable is found from the argument, or from the stack slot that it is copied to.
void irmut_parameter_name(Function *F, unsigned Index, Sink *Name) {
  if (Index >= F->arg_size() || !F->getSubprogram()) return;
  Argument *Parameter = F->getArg(Index);
  auto holdsIt = [&](Value *Place) {
    return Place == Parameter || any_of(Parameter->users(), [&](User *U) {
      auto *Store = dyn_cast<StoreInst>(U);
      return Store && Store->getValueOperand() == Parameter && Store->getPointerOperand() == Place && isa<AllocaInst>(Place);
    });
  };
  for (Instruction &I : instructions(F))
    for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange())) {
      DILocalVariable *Variable = Record.getVariable();
      if (Variable->isParameter() && !Record.getDebugLoc().getInlinedAt() && any_of(Record.location_ops(), holdsIt))
        return put(Name, Variable->getName());
    }
}
}
