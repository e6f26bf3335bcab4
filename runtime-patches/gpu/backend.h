// What runtime patches may ask of a GPU. The CUDA and Vulkan back ends each define the
// bendopt_gpu_* functions; the paging, which knows neither, defines bendopt_turn_*.
//
// Work runs in the order it was asked for. A call that fails ends the program through err_fail.
// Calls never overlap, but any thread may make one, from a signal handler too.

#if !DEVICE && BEND_CUDA
#define BENDOPT_GPU_CUDA 1
#elif !DEVICE && defined(BENDOPT_PASS_VULKAN)
#define BENDOPT_GPU_VULKAN 1
#endif

// Resident pages (turn.h) come down in lines of this many words.
#define BENDOPT_LINE_WORDS 4

#if BENDOPT_GPU_CUDA || BENDOPT_GPU_VULKAN
#define BENDOPT_GPU_HOST 1

// A kernel is `extern "C" __global__ void name(u64* H, u64 a, u64 b, ...)` in the device view.
// Keep one of these for it, in a static variable: `{"name"}`.
typedef struct {
  const char* name;
  void* handle; // the back end's, found at the first launch
} bendopt_Kernel;

#define BENDOPT_GPU_MOST_WORDS 15 // with one address, the 128 bytes that Vulkan promises

// The heap's device address, set by bendopt_heap_open. Every kernel gets it as H.
static u64 bendopt_gpu_heap;

// Device memory that is never freed, by its address; 0 if there is not enough.
static u64 bendopt_gpu_allocate(u64 bytes);

// Host memory that kernels read and write in place, at `*address`. What a kernel wrote there is
// seen after bendopt_gpu_wait. It is the cheapest way to pass a few words either way.
static void* bendopt_gpu_share(u64 bytes, u64* address);

// These two return when the host's bytes may be reused, or have arrived.
static void bendopt_gpu_upload(u64 address, const void* from, u64 bytes);
static void bendopt_gpu_download(void* to, u64 address, u64 bytes);

// These two only queue their work.
static void bendopt_gpu_zero(u64 address, u64 bytes);
static void bendopt_gpu_launch(bendopt_Kernel* kernel, u32 groups, u32 threads, const u64* words,
                               u32 word_count);

static void bendopt_gpu_wait(void);
static u32 bendopt_gpu_multiprocessors(void);

// Allocates the device's heap, zeroes its header and rings, and returns the host's mirror of it.
static u64* bendopt_heap_open(u64 bytes);

// Kernels that touch the heap are launched between these two, and the calling thread leaves the
// heap alone in between. The first sends what the host wrote. The second waits for the device,
// after which the host reads what the kernels wrote. Each does nothing if it was the last called.
// Kernels that use only their words and shared memory need no turn, just bendopt_gpu_wait.
static void bendopt_turn_begin(void);
static void bendopt_turn_end(void);

// Runs a task whose continuation is TERM_HOLE on Bend's own kernel, outside a turn. Its result is
// left in the root words, for root_take.
//
// A patch that runs some bangs itself defines BENDOPT_BANG_HOOK, anywhere before corpus_eval, as
// the name of a `static bool hook(u64* H, Term task)`. The hook gets each bang's task before any
// ring does, outside a turn. It returns true once the result is in the root words
// (task_deliver to TERM_HOLE), or false, having changed nothing, to leave the task to Bend.
static void bendopt_bang_on_device(u64* H, Term task);

// cube_run(H, true), for tasks that the host has dealt to the rings.
static void bendopt_cube_run_on_device(u64* H);

#endif
