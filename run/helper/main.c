// Usage: helper "TARGET..." LIBRARY... [-- RUNNER PLUGIN...]
//
// Loads the subject once, and then forks a server for each client that asks on standard input. So
// a crash costs a fork and not a load, and all servers have LLVM at the same addresses.
#include "helper.h"
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define NEED(result, name, parameters) result(*name) parameters;
#define WANT NEED
#include "api.def"
#undef NEED
#undef WANT

static void fail(const char *what, const char *detail) { fprintf(stderr, "%s%s\n", what, detail), _exit(2); }

// A library that irmut linked from static ones has a pointer to each function, since some are hidden.
static void *find(const char *name) {
  char alias[256];
  snprintf(alias, sizeof alias, "irmut_%s", name);
  void **pointer = dlsym(RTLD_DEFAULT, alias);
  return pointer ? *pointer : dlsym(RTLD_DEFAULT, name);
}

static void on_fatal_error(const char *reason) { flush_log(), fprintf(stderr, "LLVM ERROR: %s\n", reason), abort(); }

static void *open_library(const char *file, int scope) {
  void *library = dlopen(file, RTLD_NOW | scope);
  if (!library) fail("it does not load: ", dlerror());
  return library;
}

void *(*run_with_plugins)(void *module, const char *passes, void *machine, bool logs, bool verifies_each);

// The runner is ../runner/passes.cpp.
static void load_plugins(const char *runner_file, char **plugins) {
  void *runner = open_library(runner_file, RTLD_LOCAL);
  bool (*add_plugin)(void *) = dlsym(runner, "irmut_add_plugin");
  for (; *plugins; ++plugins) {
    void *describe = dlsym(open_library(*plugins, RTLD_LOCAL), "llvmGetPassPluginInfo");
    if (!describe) fail("it is no pass plugin: it lacks ", "llvmGetPassPluginInfo");
    if (!add_plugin(describe)) fail("it has the wrong plugin ", "API version");
  }
  run_with_plugins = dlsym(runner, "irmut_run_passes");
  // A plugin that crashes as it registers its passes is to do so now, and not in a run.
  void *module = LLVMModuleCreateWithNameInContext("", LLVMContextCreate());
  run_with_plugins(module, "verify", NULL, false, false);
}

static void load(char *targets, char **libraries) {
  for (; *libraries && strcmp(*libraries, "--"); ++libraries) open_library(*libraries, RTLD_GLOBAL);
#define WANT(result, name, parameters) name = find(#name);
#define NEED(result, name, parameters) \
  if (!(name = find(#name))) fail("irmut needs LLVM 16 or newer, and this one lacks ", #name);
#include "api.def"
  if (!LLVMParseIRInContext && !LLVMParseIRInContext2) fail("it lacks ", "LLVMParseIRInContext");
  static const char *const PARTS[] = {"TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"};
  for (char *target; (target = strsep(&targets, " "));)
    for (size_t part = 0; part < sizeof PARTS / sizeof *PARTS; ++part) {
      char name[200];
      snprintf(name, sizeof name, "LLVMInitialize%s%s", target, PARTS[part]);
      void (*initialize)(void) = find(name);
      if (initialize) initialize();
    }
  LLVMInstallFatalErrorHandler(on_fatal_error);
  if (*libraries) load_plugins(libraries[1], libraries + 2);
}

static int put_file(struct dl_phdr_info *file, size_t size, void *greeting) {
  (void)size;
  put_text(greeting, file->dlpi_name), put_number(greeting, file->dlpi_addr);
  return 0;
}

// Says the version, and then each loaded file with its address.
static void greet(void) {
  Message greeting = {0};
  unsigned version[3];
  LLVMGetVersion(version, version + 1, version + 2);
  for (int part = 0; part < 3; ++part) put_number(&greeting, version[part]);
  dl_iterate_phdr(put_file, &greeting);
  send_message(STDOUT_FILENO, &greeting);
}

// Waiting, and not ignoring the signal, keeps the servers' time on this process's account.
static void bury_children(int signal) {
  int saved = errno;
  (void)signal;
  while (waitpid(-1, NULL, WNOHANG) > 0) {}
  errno = saved;
}

// A client sends one letter and three descriptors. False once no client is left.
static bool next_client(char *letter, int files[3]) {
  union {
    char bytes[CMSG_SPACE(3 * sizeof(int))];
    struct cmsghdr header;
  } control;
  struct iovec data = {letter, 1};
  struct msghdr message = {.msg_iov = &data, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
  if (TEMP_FAILURE_RETRY(recvmsg(STDIN_FILENO, &message, 0)) <= 0 || message.msg_controllen < sizeof control) return false;
  memcpy(files, CMSG_DATA(&control.header), 3 * sizeof(int));
  return true;
}

int main(int count, char **arguments) {
  if (count < 3) fail("this program is started by irmut", "");
  // The terminal's signals are for irmut, whose end is ours too.
  static const int IGNORED[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
  for (size_t index = 0; index < sizeof IGNORED / sizeof *IGNORED; ++index) signal(IGNORED[index], SIG_IGN);
  signal(SIGCHLD, bury_children);
  prctl(PR_SET_NAME, "irmut-helper");
  prctl(PR_SET_DUMPABLE, 0);
  load(arguments[1], arguments + 2);
  greet();
  char letter;
  for (int files[3]; next_client(&letter, files); close(files[0]), close(files[1]), close(files[2])) {
    Message request = {0}, reply = {0};
    if (letter == 'A' && receive_message(files[0], &request)) {
      put_text(&reply, arm_traps(&request));
      send_message(files[0], &reply);
    } else if (letter == 'S' && fork() == 0) {
      close(STDIN_FILENO);
      watch_a_server(files[0], files[1], files[2]);
    }
  }
  // LLVM's static destructors would trip breakpoints, and have nothing to save.
  _exit(0);
}
