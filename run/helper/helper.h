// The program in which irmut runs an LLVM other than its own. src/outside/helper.rs is its other end.
//
// It is C, and links only the C library: two LLVMs in one process share symbols and crash, and a
// subject may bring a newer libstdc++ or libgcc than the system has.
#pragma once
#define _GNU_SOURCE
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NEED(result, name, parameters) extern result(*name) parameters;
#define WANT NEED
#include "api.def"
#undef NEED
#undef WANT

// main.c. Null without plugins.
extern void *(*run_with_plugins)(void *module, const char *passes, void *machine, bool logs, bool verifies_each);

// message.c. A message is its size, then fields; a field is its size, its bytes and a NUL.
typedef struct {
  const char *data;
  size_t size;
} Field;
typedef struct {
  char *bytes;
  size_t size, capacity, read;
} Message;
bool receive_message(int from, Message *message);
Field take(Message *message);
unsigned long long take_number(Message *message);
void put(Message *message, const void *data, size_t size);
void put_text(Message *message, const char *text);
void put_number(Message *message, unsigned long long number);
void send_message(int to, Message *message);

// log.c
extern bool gathers_log;
void flush_log(void);

// traps.c
extern volatile bool echoes_trips;
void clear_traps(void);
const char *arm_traps(Message *request);
void set_traps(Field blocks, bool armed);
void put_tripped(Message *reply);

// watch.c. `Phase` in Rust has the same order.
enum Phase { IDLE, READING, RUNNING, VERIFYING, PRINTING };
void enter(enum Phase phase);
void note_in_trail(const char *word, long number);
void set_clocks(unsigned long long limit_micros, unsigned long long sample_micros);
void confine(Field filter);
void watch_a_server(int client, int log, int trail);

// serve.c
void serve(int client);
