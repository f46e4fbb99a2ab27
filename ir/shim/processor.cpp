// What a processor's name and features imply.
#include "shim.h"
#include "version.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
using namespace llvm;

// Writes the names with a comma after each. False for an unknown triple or processor.
extern "C" bool irmut_implied_features(Bytes Name, Bytes Cpu, Bytes Features, Sink *Out) {
  auto T = version::argument(Triple(Name.ref()));
  std::string Ignored;
  const Target *Found = TargetRegistry::lookupTarget(T, Ignored);
  std::unique_ptr<MCSubtargetInfo> Plain(Found ? Found->createMCSubtargetInfo(T, "", "") : nullptr);
  if (!Plain || (Cpu.Size && !Plain->isCPUStringValid(Cpu.ref()))) return false;
  std::unique_ptr<MCSubtargetInfo> Info(Found->createMCSubtargetInfo(T, Cpu.ref(), Features.ref()));
  for (const SubtargetFeatureKV &Feature : Info->getAllProcessorFeatures())
    if (Info->hasFeature(Feature.Value)) put(Out, Feature.Key), put(Out, ",");
  return true;
}
