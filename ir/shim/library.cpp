// What calls into the C library need: constant strings.
#include "shim.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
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
}
