// The whole Slang file: the library, then the kernels' functions, then an entry point for each.
#include "emit/slang_writer.h"

#include "base/embedded.h"

// The first bytes of the tables hold the loop check's words and the heap's address (memory.slang).
enum { RESERVED_BYTES = 16 };

static int alignment_of(const Type* type) {
  if (type->kind == TYPE_ARRAY) return alignment_of(type->element);
  int alignment = type->kind == TYPE_RECORD || type->size < 1 ? 1 : (int)type->size;
  FOR_EACH(field, type->fields) {
    if (alignment_of(field.type) > alignment) alignment = alignment_of(field.type);
  }
  return alignment;
}

static void write_entry_point(Writer* writer, const Symbol* function) {
  Text text = {0};
  Frame frame = {.function = function, .text = &text};
  SlangKernel kernel = {.name = function->name};
  Operand* arguments = NEW_ARRAY(Operand, function->parameter_count + 1);
  Strings passed = {0};
  LIST_PUSH(&passed, "bendopt_heap()");
  writer->frame = &frame;
  slang_line(writer, "[shader(\"compute\")] [numthreads(128, 1, 1)] // the host sets the size");
  slang_open(writer, string_format("void %s()", function->name));
  if (function->parameter_count == 0 || function->variables.items[0]->type->kind != TYPE_POINTER)
    slang_fail(writer, "a kernel that does not take the heap first");
  int offset = 0;
  for (int i = 0; i < function->parameter_count; i++) {
    const Type* type = function->variables.items[i]->type;
    arguments[i] = (Operand){.type = type};
    if (i == 0) continue;
    offset = (offset + alignment_of(type) - 1) / alignment_of(type) * alignment_of(type);
    LIST_PUSH(&kernel.parameters, (SlangParameter){offset, (int)type->size});
    LIST_PUSH(&passed, slang_argument(writer, type, offset));
    offset += (int)type->size;
  }
  if (offset > SLANG_ARGUMENT_BYTES)
    slang_fail(writer, "arguments of over %d bytes", SLANG_ARGUMENT_BYTES);
  const char* body = slang_function(writer, function, arguments);
  slang_line(writer, "%s(%s);", body, strings_join(passed, ", "));
  slang_line(writer, "bendopt_check_loops();");
  slang_close(writer);
  writer->frame = NULL;
  text_printf(&writer->functions, "\n%s", text.bytes);
  LIST_PUSH(&writer->program->kernels, kernel);
}

static void add_library(Text* source) {
  static const char* const parts[] = {"memory", "integers", "floats", "wide", "libm"};
  for (int i = 0; i < COUNT_OF(parts); i++) {
    const char* path = string_format("runtime-patches/vulkan/%s.slang", parts[i]);
    text_printf(source, "%s\n", embedded_text(path));
  }
}

SlangProgram slang_translate(View* view, Strings kernels, Strings globals) {
  SlangProgram program = {0};
  Writer writer = {.view = view, .program = &program};
  text_append(&program.tables, arena_alloc(RESERVED_BYTES), RESERVED_BYTES);
  FOR_EACH(name, kernels) {
    const Symbol* kernel = view_symbol(view, name);
    if (kernel && kernel->body)
      write_entry_point(&writer, kernel);
    else
      slang_fail(&writer, "the kernel %s, which is not defined", name);
  }
  FOR_EACH(name, globals) {
    Symbol* global = view_symbol(view, name);
    if (global)
      LIST_PUSH(&program.global_offsets, (int)slang_global(&writer, global).address.bits);
    else
      slang_fail(&writer, "the global %s, which is not defined", name);
  }
  add_library(&program.source);
  text_printf(&program.source, "// The program\n// ===========\n\n%s%s",
              text_string(&writer.declarations), text_string(&writer.functions));
  return program;
}
