// Reading and writing messages.
#include "helper.h"
#include <errno.h>

static void reserve(Message *message, size_t size) {
  if (size <= message->capacity) return;
  message->bytes = realloc(message->bytes, message->capacity = 2 * size);
  if (!message->bytes) fputs("out of memory\n", stderr), abort();
}

static bool read_all(int from, void *to, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t count = read(from, (char *)to + done, size - done);
    if (count > 0) done += count;
    else if (count == 0 || errno != EINTR) return false;
  }
  return true;
}

bool receive_message(int from, Message *message) {
  uint32_t size;
  if (!read_all(from, &size, sizeof size)) return false;
  reserve(message, size);
  message->size = size, message->read = 0;
  return read_all(from, message->bytes, size);
}

// Past the last field, all are empty.
Field take(Message *message) {
  uint32_t size;
  if (message->read >= message->size) return (Field){"", 0};
  memcpy(&size, message->bytes + message->read, sizeof size);
  Field field = {message->bytes + message->read + sizeof size, size};
  message->read += sizeof size + size + 1;
  return field;
}

unsigned long long take_number(Message *message) { return strtoull(take(message).data, NULL, 10); }

void put(Message *message, const void *data, size_t size) {
  uint32_t prefix = size;
  // The first word is kept for the size of the whole.
  size_t at = message->size ? message->size : sizeof prefix;
  reserve(message, message->size = at + sizeof prefix + size + 1);
  memcpy(message->bytes + at, &prefix, sizeof prefix);
  if (size) memcpy(message->bytes + at + sizeof prefix, data, size);
  message->bytes[message->size - 1] = 0;
}

void put_text(Message *message, const char *text) { put(message, text, text ? strlen(text) : 0); }

void put_number(Message *message, unsigned long long number) {
  char digits[24];
  put(message, digits, sprintf(digits, "%llu", number));
}

// Leaves the message empty. With nobody left to listen, the process ends.
void send_message(int to, Message *message) {
  uint32_t size = message->size - sizeof size;
  memcpy(message->bytes, &size, sizeof size);
  for (size_t done = 0; done < message->size;) {
    ssize_t count = write(to, message->bytes + done, message->size - done);
    if (count >= 0) done += count;
    else if (errno != EINTR) _exit(0);
  }
  message->size = 0;
}
