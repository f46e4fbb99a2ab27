/* irmut's mutator for LLVM IR. Link with libirmut_mutator.a or .so, built against the LLVM of the host.
 *
 * Input is text or bitcode; anything else gives way to a built-in seed. Output is bitcode that passes
 * LLVM's verifier. A mutant that is too large is cut down, and a size of 0 means that nothing fits.
 * The first call reads IRMUT_STRATEGIES, IRMUT_WEIGHTS, IRMUT_MTRIPLE and IRMUT_STATS, and says on
 * stderr that the mutator is active. A bad setting ends the process with status 2. */
#ifndef IRMUT_MUTATOR_H
#define IRMUT_MUTATOR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* libFuzzer's hooks. The same arguments give the same bytes. They are safe with threads. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t max_size, unsigned int seed);

/* AFL++'s hooks. `state` comes from afl_custom_init, and owns what they return until the next call. */
void *afl_custom_init(void *afl, unsigned int seed);
size_t afl_custom_fuzz(void *state, uint8_t *input, size_t size, uint8_t **out, uint8_t *other,
                       size_t other_size, size_t max_size);
const char *afl_custom_describe(void *state, size_t max_length);
uint8_t afl_custom_queue_new_entry(void *state, const uint8_t *file, const uint8_t *parent_file);
int afl_custom_init_trim(void *state, uint8_t *input, size_t size);
size_t afl_custom_trim(void *state, uint8_t **out);
int afl_custom_post_trim(void *state, uint8_t has_same_coverage);
void afl_custom_deinit(void *state);

#ifdef __cplusplus
}
#endif

#endif
