// Stands in for the C library's `write`. LLVM prints modules to standard error unbuffered, a few bytes at a time.
#include "helper.h"
#include <sys/syscall.h>

bool gathers_log;
static char gathered[64 << 10];
static size_t gathered_size;

// Safe in a signal handler.
void flush_log(void) {
  ssize_t count = 1;
  for (size_t done = 0; done < gathered_size && count > 0; done += count)
    count = syscall(SYS_write, STDERR_FILENO, gathered + done, gathered_size - done);
  gathered_size = 0;
}

ssize_t write(int file, const void *data, size_t size) {
  // A pass may never end, so the line that announces it cannot wait.
  static const char STARTS[] = "Running pass: ";
  static bool is_urgent;
  bool gathers = gathers_log && file == STDERR_FILENO && size > 0 && size <= sizeof gathered;
  if (file == STDERR_FILENO && (!gathers || gathered_size + size > sizeof gathered)) flush_log();
  if (!gathers) return syscall(SYS_write, file, data, size);
  memcpy(gathered + gathered_size, data, size), gathered_size += size;
  is_urgent |= size == strlen(STARTS) && memcmp(data, STARTS, size) == 0;
  if (is_urgent && gathered[gathered_size - 1] == '\n') flush_log(), is_urgent = false;
  return size;
}
