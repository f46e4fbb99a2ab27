// What this LLVM makes of single words of IR. src/words.rs declares this.
#include "shim.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/Support/Error.h"
using namespace llvm;

extern "C" {

unsigned irmut_intrinsic_count() { return Intrinsic::num_intrinsics; }

// `Kind` counts as `FloatKind` does in Rust.
bool irmut_float_bits(unsigned Kind, Bytes Literal, uint64_t Words[2]) {
  const fltSemantics *Formats[] = {&APFloat::IEEEhalf(), &APFloat::BFloat(), &APFloat::IEEEsingle(), &APFloat::IEEEdouble(),
                                   &APFloat::x87DoubleExtended(), &APFloat::IEEEquad(), &APFloat::PPCDoubleDouble()};
  APFloat Number(*Formats[Kind]);
  if (errorToBool(Number.convertFromString(Literal.ref(), APFloat::rmNearestTiesToEven).takeError())) return false;
  APInt Bits = Number.bitcastToAPInt().zext(128);
  std::copy_n(Bits.getRawData(), 2, Words);
  return true;
}
}
