// A server: answers one client's requests. The first field of each names what is wanted, and
// src/outside/server.rs documents the rest.
#include "helper.h"
#include <malloc.h>
#include <sys/resource.h>
#include <time.h>

enum { RETURN_STATUS = 2, DIAGNOSTIC_ERROR = 0, RELOCATION_PIC = 3, MAX_OPTIONS = 256, MAX_MACHINES = 32, RUNS_PER_CONTEXT = 64 };

// A log of every pass over a large module would fill the memory that holds it.
static const rlim_t MAX_LOG_BYTES = 1 << 30;

static Message request, reply;

static bool is(Field field, const char *text) { return strcmp(field.data, text) == 0; }

static unsigned long long nanoseconds(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000ull + time.tv_nsec;
}

static void lower_limit(int resource, rlim_t most) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) == 0 && most < limit.rlim_max) limit.rlim_cur = most, setrlimit(resource, &limit);
}

static void set_up(void) {
  unsigned long long headroom = take_number(&request), pages = 0;
  FILE *usage = fopen("/proc/self/statm", "r");
  if (usage && fscanf(usage, "%llu", &pages) == 1) lower_limit(RLIMIT_AS, pages * getpagesize() + headroom);
  if (usage) fclose(usage);
  lower_limit(RLIMIT_FSIZE, MAX_LOG_BYTES);
  // Else the heap shrinks after each run, and the next one faults it in again.
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  confine(take(&request));
  // Some options keep the text that they are given.
  const char *options[MAX_OPTIONS] = {"irmut"};
  int count = 1;
  while (request.read < request.size && count < MAX_OPTIONS) options[count++] = strdup(take(&request).data);
  LLVMParseCommandLineOptions(count, options, "");
  put_text(&reply, "");
}

// A build with assertions dies of a name without the prefix.
static unsigned intrinsic_id(const char *name, size_t size) {
  return size > 5 && strncmp(name, "llvm.", 5) == 0 ? LLVMLookupIntrinsicID(name, size) : 0;
}

// The lookup also takes a longer name for an overload of a shorter one. Asking for the name of that would assert.
static bool has_intrinsic(Field name) {
  unsigned id = intrinsic_id(name.data, name.size);
  return id && id != intrinsic_id(name.data, strrchr(name.data, '.') - name.data);
}

// Null, with `message`, if LLVM has no such target. Making one takes longer than most runs.
static void *machine_for(const char *triple, const char *cpu, const char *features, int level, bool is_pic, char **message) {
  static struct {
    char *key;
    void *machine;
  } made[MAX_MACHINES];
  static size_t next;
  char *key;
  void *target, *machine = NULL;
  if (asprintf(&key, "%s %s %s %d %d", triple, cpu, features, level, is_pic) < 0) abort();
  for (size_t index = 0; index < MAX_MACHINES && !machine; ++index)
    if (made[index].key && strcmp(made[index].key, key) == 0) machine = made[index].machine;
  if (machine || LLVMGetTargetFromTriple(triple, &target, message)) return free(key), machine;
  size_t slot = next++ % MAX_MACHINES;
  if (made[slot].machine) LLVMDisposeTargetMachine(made[slot].machine);
  free(made[slot].key), made[slot].key = key;
  return made[slot].machine = LLVMCreateTargetMachine(target, triple, cpu, features, level, is_pic ? RELOCATION_PIC : 0, 0);
}

// The first error of the run. A back end goes on after one, and makes any code.
static char *first_error;

// LLVM's own handler prints remarks, and exits on an error.
static void on_diagnostic(void *diagnostic, void *unused) {
  (void)unused;
  if (LLVMGetDiagInfoSeverity(diagnostic) != DIAGNOSTIC_ERROR) return;
  char *text = LLVMGetDiagInfoDescription(diagnostic);
  fprintf(stderr, "error: %s\n", text);
  if (first_error) LLVMDisposeMessage(text);
  else first_error = text;
}

// One run's module, and the texts that LLVM has allocated for it.
struct Run {
  void *context, *module, *code;
  char *message, *refusal, *as_read, *result;
};

static bool is_valid(struct Run *run) {
  LLVMDisposeMessage(run->message), run->message = NULL;
  return !LLVMVerifyModule(run->module, RETURN_STATUS, &run->message);
}

// That of the last run, if the client let it be kept. A new one must make all its types and attributes again.
static void *spare_context;

// Disposing of a context disposes of its module.
static bool read_module(struct Run *run, const char *data, size_t size) {
  if (run->context) LLVMContextDispose(run->context);
  run->context = spare_context ?: LLVMContextCreate(), spare_context = NULL;
  LLVMContextSetDiagnosticHandler(run->context, on_diagnostic, NULL);
  LLVMContextSetDiscardValueNames(run->context, false);
  void *buffer = LLVMCreateMemoryBufferWithMemoryRange(data, size, "", true);
  LLVMDisposeMessage(run->message), run->message = NULL;
  bool failed = (LLVMParseIRInContext2 ?: LLVMParseIRInContext)(run->context, buffer, &run->module, &run->message);
  // The older of the two takes the buffer over.
  if (LLVMParseIRInContext2) LLVMDisposeMemoryBuffer(buffer);
  return !failed;
}

static const char *run_passes(struct Run *run, const char *flags, const char *passes, void *machine) {
  bool logs = strchr(flags, 'l'), verifies_each = strchr(flags, 'v');
  void *options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetDebugLogging(options, logs);
  LLVMPassBuilderOptionsSetVerifyEach(options, verifies_each);
  // Passes take the module's name for that of a file, and debugify's must not be empty.
  LLVMSetModuleIdentifier(run->module, "<stdin>", 7);
  void *error = run_with_plugins ? run_with_plugins(run->module, passes, machine, logs, verifies_each)
                                 : LLVMRunPasses(run->module, passes, machine, options);
  LLVMSetModuleIdentifier(run->module, "", 0);
  LLVMDisposePassBuilderOptions(options);
  return error ? (run->refusal = LLVMGetErrorMessage(error), "refused") : "done";
}

static const char *generate_code(struct Run *run, bool is_object, void *machine) {
  LLVMDisposeMessage(first_error), first_error = NULL;
  if (!machine || LLVMTargetMachineEmitToMemoryBuffer(machine, run->module, is_object, &run->message, &run->code)) return "refused";
  run->message = first_error, first_error = NULL;
  return run->message ? "refused" : "done";
}

static void run_module(int client) {
  Field action = take(&request), input = take(&request), passes = take(&request), cpu = take(&request), features = take(&request);
  const char *flags = take(&request).data, *status = "unreadable";
  int level = take_number(&request);
  unsigned long long limit = take_number(&request), sample = take_number(&request), in_passes = 0;
  set_traps(take(&request), false);
  if (strchr(flags, 'c')) clear_traps();
  Field to_set = take(&request);
  struct Run run = {0};
  void *machine = NULL;

  enter(READING);
  // Reading is not what the limit is for, but must end too.
  set_clocks(limit ? limit + 2000000 + input.size : 0, 0);
  bool is_read = read_module(&run, input.data, input.size) && (strchr(flags, 't') || is_valid(&run));
  if (is_read && strpbrk(flags, "ae")) run.as_read = LLVMPrintModuleToString(run.module);
  if (is_read && strchr(flags, 'a')) is_read = read_module(&run, run.as_read, strlen(run.as_read));
  if (is_read) status = "done", LLVMDisposeMessage(run.message), run.message = NULL;
  bool runs = is_read && !is(action, "read");
  if (runs) machine = machine_for(LLVMGetTarget(run.module), cpu.data, features.data, level, strchr(flags, 'P'), &run.message);
  put_tripped(&reply);
  set_traps(to_set, true);
  echoes_trips = strchr(flags, 'b');
  if (runs) {
    LLVMContextSetDiscardValueNames(run.context, !!strchr(flags, 'k'));
    enter(RUNNING);
    set_clocks(limit, sample);
    gathers_log = strchr(flags, 'l');
    in_passes = nanoseconds(CLOCK_MONOTONIC);
    status = is(action, "passes") ? run_passes(&run, flags, passes.data, machine) : generate_code(&run, is(action, "object"), machine);
    in_passes = nanoseconds(CLOCK_MONOTONIC) - in_passes;
    gathers_log = false;
  }
  put_tripped(&reply);
  if (runs && is(action, "passes") && !run.refusal) {
    enter(VERIFYING);
    if (!is_valid(&run)) status = "invalid";
    enter(PRINTING);
    if (strchr(flags, *status == 'i' ? 'i' : 'p')) run.result = LLVMPrintModuleToString(run.module);
  }
  put_text(&reply, status), put_text(&reply, run.refusal ?: run.message), put_text(&reply, run.as_read);
  if (run.code) put(&reply, LLVMGetBufferStart(run.code), LLVMGetBufferSize(run.code)), LLVMDisposeMemoryBuffer(run.code);
  else put_text(&reply, run.result);
  put_number(&reply, in_passes), put_number(&reply, nanoseconds(CLOCK_PROCESS_CPUTIME_ID));
  flush_log();
  // Broken IR may crash even its destructor, and the client is to hear of the IR.
  send_message(client, &reply);
  if (*status == 'i') _exit(0);
  if (run.refusal) LLVMDisposeErrorMessage(run.refusal);
  LLVMDisposeMessage(run.message), LLVMDisposeMessage(run.as_read), LLVMDisposeMessage(run.result);
  static unsigned runs_in_context;
  if (is_read && strchr(flags, 'k') && ++runs_in_context % RUNS_PER_CONTEXT) LLVMDisposeModule(run.module), spare_context = run.context;
  else LLVMContextDispose(run.context);
  enter(IDLE);
}

void serve(int client) {
  while (receive_message(client, &request)) {
    Field verb = take(&request);
    if (is(verb, "run")) {
      run_module(client);
      continue;
    }
    Field name = is(verb, "set-up") ? (Field){0} : take(&request);
    void *target;
    char *message = NULL;
    if (is(verb, "set-up")) set_up();
    else if (is(verb, "intrinsic")) put_number(&reply, has_intrinsic(name));
    else if (is(verb, "attribute")) put_number(&reply, LLVMGetEnumAttributeKindForName(name.data, name.size));
    else put_number(&reply, !LLVMGetTargetFromTriple(name.data, &target, &message));
    LLVMDisposeMessage(message);
    send_message(client, &reply);
  }
}
