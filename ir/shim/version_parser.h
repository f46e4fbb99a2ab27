// As version.h, for the text parser: only a newer one records where things were written.
#pragma once
#include "version.h"
#include "llvm/AsmParser/LLParser.h"

namespace version {

// Each `lineOf` counts from 1, and gives 0 for "not known".
#if LLVM_VERSION_MAJOR >= 22

using Places = AsmParserContext;

inline LLParser parser(StringRef Text, SourceMgr &Sources, SMDiagnostic &Error, Module &M, Places *Known) {
  return LLParser(Text, Sources, Error, &M, nullptr, M.getContext(), nullptr, Known);
}

inline unsigned lineOf(Function &F, StringRef, Places &Known) {
  auto Place = Known.getFunctionLocation(&F);
  return Place ? Place->Start.Line + 1 : 0;
}

inline unsigned lineOf(Instruction &I, StringRef, StringRef, Places &Known) {
  auto Place = Known.getInstructionLocation(&I);
  return Place ? Place->Start.Line + 1 : 0;
}

#else

struct Places {};

inline LLParser parser(StringRef Text, SourceMgr &Sources, SMDiagnostic &Error, Module &M, Places *) {
  return LLParser(Text, Sources, Error, &M, nullptr, M.getContext());
}

inline size_t offsetOf(Function &F, StringRef Text) {
  std::string Name = ("@" + F.getName() + "(").str();
  for (size_t At = Text.find(Name); At != StringRef::npos; At = Text.find(Name, At + 1))
    if (Text.slice(Text.rfind('\n', At) + 1, At).ltrim().starts_with("define")) return At;
  return StringRef::npos;
}

inline unsigned lineAt(size_t Offset, StringRef Text) {
  return Offset == StringRef::npos ? 0 : Text.take_front(Offset).count('\n') + 1;
}

inline unsigned lineOf(Function &F, StringRef Text, Places &) { return lineAt(offsetOf(F, Text), Text); }

// By the name of its result, or else by its whole text.
inline unsigned lineOf(Instruction &I, StringRef Printed, StringRef Text, Places &) {
  StringRef Start = I.getType()->isVoidTy() ? Printed : Printed.take_front(Printed.find(" = ") + 2);
  size_t From = offsetOf(*I.getFunction(), Text);
  return lineAt(Text.take_front(Text.find("\ndefine", From)).find(Start.trim(), From), Text);
}

#endif

} // namespace version
