// The mirror's faults arrive as SIGSEGV, which Bend also handles, in each thread it starts, to
// report a stack overflow. Ours stays installed, and passes on the faults that are not the heap's.

#if BENDOPT_GPU_HOST

#define BENDOPT_SIGNAL_STACK (1u << 20) // the handler calls the GPU's driver

static struct sigaction bendopt_program_action;

static void bendopt_signal_pass_on(int number, siginfo_t* details, void* context) {
  struct sigaction action = bendopt_program_action;
  if (action.sa_flags & SA_SIGINFO) {
    action.sa_sigaction(number, details, context);
  } else if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) {
    action.sa_handler(number);
  } else {
    signal(number, SIG_DFL);
    raise(number);
  }
}

static void bendopt_signal_handle(int number, siginfo_t* details, void* context) {
  if (details->si_code <= 0 || !bendopt_mirror_holds(details->si_addr)) {
    bendopt_signal_pass_on(number, details, context);
    return;
  }
  int saved_errno = errno;
  bendopt_turn_end(); // this thread would otherwise wait for its own turn
  bendopt_mirror_fault(details->si_addr);
  errno = saved_errno;
}

static void bendopt_signals_take(void) {
  struct sigaction action = {.sa_sigaction = bendopt_signal_handle,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK};
  if (sigaction(SIGSEGV, &action, &bendopt_program_action) != 0)
    err_fail("cannot handle the GPU heap's faults");
}

static inline int bendopt_sigaction(int number, const struct sigaction* action,
                                    struct sigaction* old) {
  if (number != SIGSEGV || bendopt_mirror.bytes == 0) return sigaction(number, action, old);
  struct sigaction previous = bendopt_program_action;
  if (action != NULL) bendopt_program_action = *action;
  if (old != NULL) *old = previous;
  return 0;
}

static inline int bendopt_sigaltstack(const stack_t* stack, stack_t* old) {
  if (bendopt_mirror.bytes == 0 || stack == NULL || stack->ss_flags != 0 ||
      stack->ss_size >= BENDOPT_SIGNAL_STACK)
    return sigaltstack(stack, old);
  stack_t larger = {.ss_sp = bendopt_reserve(BENDOPT_SIGNAL_STACK),
                    .ss_size = BENDOPT_SIGNAL_STACK};
  return sigaltstack(&larger, old);
}

#define sigaction(...) bendopt_sigaction(__VA_ARGS__)
#define sigaltstack(...) bendopt_sigaltstack(__VA_ARGS__)

#endif
