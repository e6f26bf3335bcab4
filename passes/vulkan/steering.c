#include "passes/vulkan/steering.h"

#include <string.h>

#include "base/arena.h"

// The driver calls that runtime-patches/vulkan/runtime.h gives a meaning.
static const char* const known_calls = "cuLaunchKernel cuCtxSynchronize cuMemcpyHtoD cuMemcpyDtoH";

typedef struct {
  Steering* steering;
  View *cuda, *host;
  Map seen;
} Search;

static void refuse(Search* search, const char* pattern, const char* name) {
  if (!search->steering->error) search->steering->error = string_format(pattern, name);
}

// Is it defined by the input for a CUDA build, and not by the same bytes for a plain one?
static const Symbol* cuda_only(const Search* search, const char* name) {
  const Symbol *symbol = view_symbol(search->cuda, name), *plain = view_symbol(search->host, name);
  if (!symbol || symbol->range.begin < 0) return NULL;
  return plain && plain->range.begin == symbol->range.begin ? NULL : symbol;
}

// cuModuleGetFunction(&variable, module, "name") or cuModuleGetGlobal(&variable, _, module, "name")
static bool note_handle(const Node* node, void* context) {
  Steering* steering = context;
  bool is_kernel = node_calls(node, "cuModuleGetFunction");
  if (!is_kernel && !node_calls(node, "cuModuleGetGlobal")) return false;
  const Node *target = node_uncast(node_child(node, 0)),
             *name = node_uncast(LIST_LAST(node->children));
  if (target->kind == NODE_UNARY && target->op == OPERATOR_ADDRESS &&
      node_child(target, 0)->kind == NODE_NAME && name->kind == NODE_STRING)
    LIST_PUSH(&steering->handles,
              (Handle){node_child(target, 0)->name,
                       arena_string(name->name + 1, strlen(name->name) - 2), is_kernel});
  return false;
}

static bool is_handle(const Steering* steering, const char* name) {
  FOR_EACH(handle, steering->handles) {
    if (string_is(handle.variable, name)) return true;
  }
  return false;
}

static void add_function(Search* search, const Symbol* function);

static bool note_use(const Node* node, void* context) {
  Search* search = context;
  if (node->kind == NODE_NAME && node->symbol->kind == SYMBOL_GLOBAL &&
      cuda_only(search, node->name) && !is_handle(search->steering, node->name))
    refuse(search, "its launches use CUDA's %s", node->name);
  if (node->kind != NODE_CALL) return false;
  const Symbol* function = cuda_only(search, node->name);
  if (function) {
    add_function(search, function);
  } else if (string_starts(node->name, "cu") && !view_symbol(search->host, node->name) &&
             !strings_have(string_split(known_calls, " "), node->name)) {
    refuse(search, "its launches call %s", node->name);
  }
  return false;
}

static void add_function(Search* search, const Symbol* function) {
  if (map_get_at(&search->seen, function)) return;
  map_put_at(&search->seen, function, search);
  node_search(function->body, note_use, search);
  LIST_PUSH(&search->steering->functions, function);
}

static bool uses_gpu(const Node* node, void* unused) {
  (void)unused;
  static const char* const names = "gpu_probe gpu_make gpu_span gpu_map gpu_load gpu_pass";
  return node->kind == NODE_CALL && strings_have(string_split(names, " "), node->name);
}

// The first function of both builds that calls one of the names that we stand in for.
static int first_use(const Search* search) {
  Strings names = view_names(search->cuda);
  FOR_EACH(name, names) {
    const Symbol* symbol = view_symbol(search->cuda, name);
    if (symbol->body && !cuda_only(search, name) && node_search(symbol->body, uses_gpu, NULL))
      return symbol->range.begin;
  }
  return -1;
}

Steering steering_find(Job* job) {
  Steering steering = {0};
  Search search = {.steering = &steering,
                   .cuda = contract_view(job->contract, VIEW_CUDA_HOST),
                   .host = contract_view(job->contract, VIEW_HOST)};
  const Symbol *pass = cuda_only(&search, "gpu_pass"), *load = cuda_only(&search, "gpu_load");
  if (!pass || !load) return (Steering){.error = "its CUDA build lacks gpu_pass or gpu_load"};
  node_search(load->body, note_handle, &steering);
  if (!strings_have(steering_kernels(&steering), "bend_dev"))
    refuse(&search, "gpu_load does not look up %s", "bend_dev");
  add_function(&search, pass);
  steering.offset = first_use(&search);
  if (steering.offset < pass->range.end) refuse(&search, "%s is used too early", "gpu_pass");
  return steering;
}

static Strings device_names(const Steering* steering, bool of_kernels) {
  Strings names = {0};
  FOR_EACH(handle, steering->handles) {
    if (handle.is_kernel == of_kernels) LIST_PUSH(&names, handle.device_name);
  }
  return names;
}

Strings steering_kernels(const Steering* steering) { return device_names(steering, true); }
Strings steering_globals(const Steering* steering) { return device_names(steering, false); }

static void define(Text* text, const char* name, const char* meaning) {
  text_printf(text, "#undef %s\n#define %s %s\n", name, name, meaning);
}

const char* steering_text(const Steering* steering, const Program* program,
                          const SlangProgram* device) {
  Text text = {0};
  int global = 0;
  text_add(&text, "#if BENDOPT_GPU_VULKAN\n");
  FOR_EACH(handle, steering->handles) {
    const char* name = handle.variable;
    if (handle.is_kernel)
      text_printf(&text, "static bendopt_Kernel bendopt_%s = {\"%s\"};\n", name,
                  handle.device_name);
    define(&text, name,
           handle.is_kernel ? string_format("(&bendopt_%s)", name)
                            : string_format("%d", device->global_offsets.items[global++]));
  }
  FOR_EACH(function, steering->functions) {
    define(&text, function->name, string_format("bendopt_vulkan_%s", function->name));
    text_append(&text, program->text + function->range.begin,
                (size_t)(function->range.end - function->range.begin));
    text_add(&text, "\n");
  }
  text_add(&text, "#endif\n");
  return text.bytes;
}
