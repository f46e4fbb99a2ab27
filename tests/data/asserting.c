// Gives a release LLVM the checks that a build with assertions has behind two calls of its C API, and creates
// at a failure the file that FAILED_CHECKS names.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(int holds) {
  if (!holds) fclose(fopen(getenv("FAILED_CHECKS"), "w")), abort();
}

unsigned LLVMLookupIntrinsicID(const char *name, size_t size) {
  unsigned (*real)(const char *, size_t) = dlsym(RTLD_NEXT, __func__);
  return require(size >= 5 && !strncmp(name, "llvm.", 5)), real(name, size);
}

const char *LLVMIntrinsicGetName(unsigned id, size_t *size) {
  int (*is_overloaded)(unsigned) = dlsym(RTLD_NEXT, "LLVMIntrinsicIsOverloaded");
  const char *(*real)(unsigned, size_t *) = dlsym(RTLD_NEXT, __func__);
  return require(!is_overloaded(id)), real(id, size);
}
