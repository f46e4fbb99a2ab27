// One-shot breakpoints on LLVM's blocks. Which to set, and what a trip means, is for coverage/ to say.
#include "helper.h"
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { INT3 = 0xCC, PAGE_BYTES = 4096 };

// A block's number is its place among those of all files, which are ascending within each file.
static struct File {
  unsigned char *base;
  uint32_t first, end;
  // The first block at or after each page. A search through all offsets would miss the cache at each step.
  uint32_t *page_starts, pages;
} *files;
static size_t file_count;
static uint32_t *offsets, *tripped, block_count;
static volatile uint32_t tripped_count;
static unsigned char *original_bytes;
volatile bool echoes_trips;

static void write_block(uint32_t block, bool armed) {
  const struct File *file = files;
  while (block >= file->end) ++file;
  file->base[offsets[block]] = armed ? INT3 : original_bytes[block];
}

void set_traps(Field blocks, bool armed) {
  for (size_t at = 0; at < blocks.size; at += sizeof(uint32_t)) {
    uint32_t block;
    memcpy(&block, blocks.data + at, sizeof block);
    if (block < block_count) write_block(block, armed);
  }
}

// Takes all breakpoints away, once. The pages go back to those of the file, so none is copied.
void clear_traps(void) {
  static bool is_done;
  for (const struct File *file = files; !is_done && file < files + file_count; ++file) {
    size_t start = offsets[file->first] / PAGE_BYTES * PAGE_BYTES;
    madvise(file->base + start, offsets[file->end - 1] + 1 - start, MADV_DONTNEED);
  }
  is_done = true;
}

// The blocks that tripped since the last call.
void put_tripped(Message *reply) {
  put(reply, tripped, tripped_count * sizeof *tripped);
  tripped_count = 0;
}

#ifdef __x86_64__
static int compare_offsets(const void *left, const void *right) {
  uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  return (a > b) - (a < b);
}

static void on_trap(int number, siginfo_t *info, void *context) {
  (void)info;
  greg_t *next = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
  for (const struct File *file = files; file < files + file_count; ++file) {
    uintptr_t distance = *next - 1 - (uintptr_t)file->base;
    if (distance / PAGE_BYTES >= file->pages) continue;
    uint32_t offset = distance, *page = file->page_starts + offset / PAGE_BYTES;
    uint32_t *found = bsearch(&offset, offsets + page[0], page[1] - page[0], sizeof offset, compare_offsets);
    if (!found) continue;
    write_block(found - offsets, false), --*next;
    if (echoes_trips) note_in_trail("block", found - offsets);
    if (tripped_count < block_count) tripped[tripped_count++] = found - offsets;
    return;
  }
  signal(number, SIG_DFL), raise(number);
}

// The request has each file's address and the offsets of its blocks. Returns why it cannot be done, or null.
const char *arm_traps(Message *request) {
  size_t most = request->size / sizeof *offsets;
  offsets = malloc(most * sizeof *offsets), tripped = malloc(most * sizeof *tripped), original_bytes = malloc(most);
  files = calloc(take_number(request), sizeof *files);
  if (!offsets || !tripped || !original_bytes || !files) return strerror(ENOMEM);
  while (request->read < request->size) {
    struct File *file = &files[file_count++];
    file->base = (unsigned char *)take_number(request);
    Field blocks = take(request);
    memcpy(offsets + block_count, blocks.data, blocks.size);
    file->first = block_count, file->end = block_count += blocks.size / sizeof *offsets;
    size_t start = offsets[file->first] / PAGE_BYTES * PAGE_BYTES, end = offsets[file->end - 1] + 1;
    if (mprotect(file->base + start, end - start, PROT_READ | PROT_WRITE | PROT_EXEC)) return strerror(errno);
    file->pages = (end - 1) / PAGE_BYTES + 1;
    if (!(file->page_starts = malloc((file->pages + 1) * sizeof *offsets))) return strerror(ENOMEM);
    for (uint32_t page = 0, block = file->first; page <= file->pages; file->page_starts[page++] = block)
      while (block < file->end && offsets[block] / PAGE_BYTES < page) ++block;
    for (uint32_t block = file->first; block < file->end; ++block) original_bytes[block] = file->base[offsets[block]];
  }
  free(request->bytes);
  // The alternate stack keeps a trap from being the frame that overflows.
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
  for (const struct File *file = files; file < files + file_count; ++file)
    for (uint32_t block = file->first; block < file->end; ++block) file->base[offsets[block]] = INT3;
  return NULL;
}
#else
const char *arm_traps(Message *request) { return (void)request, "breakpoints need x86-64"; }
#endif
