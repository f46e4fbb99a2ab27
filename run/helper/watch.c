// A server's life and death. Its trail is a file that gets its stacks, and at last how it ended.
#include "helper.h"
#include <errno.h>
#include <execinfo.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>

// As in platform/process/src/backtrace.rs, which reads these lines.
enum { MAX_FRAMES = 256 };

static volatile int *shared_phase;
static int trail_file;

void enter(enum Phase phase) { *shared_phase = phase; }

static void write_stack(int signal) {
  void *frames[MAX_FRAMES];
  if (signal != SIGVTALRM) flush_log();
  char line[17 * MAX_FRAMES + 16] = "stack", *end = line + strlen(line);
  for (int index = 0, depth = backtrace(frames, MAX_FRAMES); index < depth; ++index)
    end += sprintf(end, " %lx", (unsigned long)frames[index]);
  *end++ = '\n';
  if (write(trail_file, line, end - line) < 0) {}
  // A fault's default action is back, and ends the process.
  if (signal != SIGVTALRM) raise(signal);
}

static void record_stacks(void) {
  // A stack of its own lets the handler run after a stack overflow.
  static char stack[256 << 10];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  // The first call loads the unwinder, which a handler must not have to do.
  backtrace((void *[1]){0}, 1);
  struct sigaction action = {.sa_handler = write_stack, .sa_flags = SA_ONSTACK | SA_RESTART};
  sigaddset(&action.sa_mask, SIGVTALRM);
  sigaction(SIGVTALRM, &action, NULL);
  action.sa_flags |= SA_RESETHAND;
  static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
  for (size_t index = 0; index < sizeof FAULTS / sizeof *FAULTS; ++index) sigaction(FAULTS[index], &action, NULL);
}

// platform/process/src/trail.rs reads these lines.
void note_in_trail(const char *word, long number) {
  char line[32];
  if (write(trail_file, line, sprintf(line, "%s %ld\n", word, number)) < 0) {}
}

static void write_attempt(int signal, siginfo_t *info, void *context) {
  (void)context;
  note_in_trail("call", info->si_syscall);
  raise(signal);
}

// Installs the client's seccomp filter, if it sent one. A server that cannot do so must not go on.
void confine(Field filter) {
  // As in platform/process/src/confine/calls.rs, which makes the filter.
  enum { OWN_PROCESS = 0x7ffffffe };
  if (!filter.size) return;
  struct sock_fprog program = {filter.size / sizeof(struct sock_filter), malloc(filter.size)};
  memcpy(program.filter, filter.data, filter.size);
  for (int step = 0; step < program.len; ++step)
    if (program.filter[step].k == OWN_PROCESS) program.filter[step].k = getpid();
  sigaction(SIGSYS, &(struct sigaction){.sa_sigaction = write_attempt, .sa_flags = SA_SIGINFO | SA_RESETHAND}, NULL);
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program)) perror("seccomp"), _exit(1);
}

static struct timeval from_micros(unsigned long long micros) { return (struct timeval){micros / 1000000, micros % 1000000}; }

// SIGPROF ends the server at its limit. A 0 switches a clock off.
void set_clocks(unsigned long long limit_micros, unsigned long long sample_micros) {
  static unsigned long long sampling;
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value = from_micros(limit_micros)}, NULL);
  if (sample_micros || sampling)
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){from_micros(sample_micros), from_micros(sample_micros)}, NULL);
  sampling = sample_micros;
}

// Starts a server, and outlives it to say how it ended. If the client goes first, so does the server.
void watch_a_server(int client, int log, int trail) {
  int alive[2], status = 0;
  signal(SIGCHLD, SIG_DFL);
  trail_file = trail;
  shared_phase = mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pid_t server = shared_phase == MAP_FAILED || pipe(alive) ? -1 : fork();
  if (server < 0) _exit(1);
  if (server == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(log, STDOUT_FILENO), dup2(log, STDERR_FILENO);
    record_stacks();
    atexit(flush_log);
    serve(client);
    _exit(0);
  }
  close(alive[1]);
  struct pollfd ends[] = {{.fd = alive[0]}, {.fd = client, .events = POLLRDHUP}};
  TEMP_FAILURE_RETRY(poll(ends, 2, -1));
  if (!ends[0].revents) kill(server, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(server, &status, 0));
  dprintf(trail, "\nended %d %d", status, *shared_phase);
  // Only now does the client see the end of its socket.
  _exit(0);
}
