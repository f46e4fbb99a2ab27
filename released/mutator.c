/* Takes each released function of libirmut_mutator at its released type. */
#include <irmut_mutator.h>

size_t (*mutate)(uint8_t *, size_t, size_t, unsigned) = LLVMFuzzerCustomMutator;
size_t (*cross_over)(const uint8_t *, size_t, const uint8_t *, size_t, uint8_t *, size_t, unsigned) = LLVMFuzzerCustomCrossOver;
void *(*init)(void *, unsigned) = afl_custom_init;
size_t (*fuzz)(void *, uint8_t *, size_t, uint8_t **, uint8_t *, size_t, size_t) = afl_custom_fuzz;
const char *(*describe)(void *, size_t) = afl_custom_describe;
uint8_t (*queue_new_entry)(void *, const uint8_t *, const uint8_t *) = afl_custom_queue_new_entry;
int (*init_trim)(void *, uint8_t *, size_t) = afl_custom_init_trim;
size_t (*trim)(void *, uint8_t **) = afl_custom_trim;
int (*post_trim)(void *, uint8_t) = afl_custom_post_trim;
void (*deinit)(void *) = afl_custom_deinit;

int main(void) {
  static uint8_t module[1 << 16];
  return mutate(module, 0, sizeof module, 1) == 0;
}
