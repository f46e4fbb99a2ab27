// LLVM's own command-line options. src/options.rs declares this.
#include "shim.h"
#include "llvm/Support/CommandLine.h"
using namespace llvm;

// LLVM's parser would exit on a bad value, and pass over an unknown name. LLVM prints why it refuses one.
extern "C" int irmut_set_option(Bytes Name, Bytes Value) {
  cl::Option *Option = cl::getRegisteredOptions().lookup(Name.ref());
  if (!Option) return 1;
  SmallVector<StringRef> Values;
  Value.ref().split(Values, ',', Option->getMiscFlags() & cl::CommaSeparated ? -1 : 0);
  for (StringRef One : Values)
    if (Option->addOccurrence(0, Name.ref(), One)) return 2;
  return 0;
}

extern "C" void irmut_reset_option(Bytes Name) {
  if (cl::Option *Option = cl::getRegisteredOptions().lookup(Name.ref())) Option->reset();
}
