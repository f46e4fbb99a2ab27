// Stops instcombine part of the way, through the debug counter that LLVM has for bisecting it.
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/DebugCounter.h"
using namespace llvm;

// Returns how many visits were asked for since the last call, or -1 if this LLVM does not count
// them: before 22, only a build with assertions does.
extern "C" int64_t irmut_limit_visits(uint32_t Visits) {
#if LLVM_VERSION_MAJOR >= 22
  auto *Counter = DebugCounter::instance().getCounterInfo("instcombine-visit");
  if (!Counter) return -1;
  int64_t Asked = DebugCounter::getCounterState(*Counter).Count;
  // A range must have two ends, and cannot be empty: for no visits, one lies out of reach.
  std::string Allowed = Visits > 1 ? "0-" + std::to_string(Visits - 1) : Visits ? "0" : "8000000000";
  DebugCounter::instance().push_back("instcombine-visit=" + Allowed);
  DebugCounter::setCounterState(*Counter, {0, 0});
  return Asked;
#else
  return -1;
#endif
}
