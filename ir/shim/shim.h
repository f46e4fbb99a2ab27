// What the shim's files share. The C API's handles are the C++ pointers themselves, so the
// functions take C++ types. src/sys.rs declares them for Rust.
#pragma once
#include "llvm/ADT/StringRef.h"

namespace llvm {
class AttributeList;
class Function;
class FunctionType;
}

// Borrowed bytes; `Bytes` in Rust.
struct Bytes {
  const char *Data;
  size_t Size;
  Bytes(llvm::StringRef Text) : Data(Text.data()), Size(Text.size()) {}
  llvm::StringRef ref() const { return {Data, Size}; }
};

// A Rust Vec<u8>.
struct Sink;
extern "C" void irmut_sink_append(Sink *, Bytes);
inline void put(Sink *Out, llvm::StringRef Text) { irmut_sink_append(Out, Text); }

// A function of another type that takes the place, the name and the body of `Old`. The body still uses the parameters of `Old`.
llvm::Function *successorOf(llvm::Function *Old, llvm::FunctionType *Type, llvm::AttributeList Attributes);
