#include "front/parse.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/embedded.h"
#include "base/text.h"
#include "front/lexer.h"

// These exist only in libclang's memory.
#define VIRTUAL_FOLDER "/bendopt-parser"
static const char MAIN_FILE[] = VIRTUAL_FOLDER "/input.c";
static const char* const STAND_INS[] = {"cuda.h", "nvrtc.h", "math.h", "device_prelude.h"};

static const char* const VIEW_FLAGS[VIEW_KINDS] = {
    [VIEW_HOST] = "-xc -std=c11 -O3 -I" VIRTUAL_FOLDER,
    [VIEW_CUDA_HOST] = "-xc -std=c11 -O3 -DBEND_CUDA=1 -I" VIRTUAL_FOLDER,
    [VIEW_DEVICE] = "-xc++ -std=c++17 -nostdinc -D__CUDACC_RTC__ -DCUBE_LOG=7 -U__linux__ "
                    "-include " VIRTUAL_FOLDER "/device_prelude.h",
};
static const char COMMON_FLAGS[] = "-Wno-everything -ferror-limit=0 -fno-spell-checking";

const char* string_take(CXString string) {
  const char* text = clang_getCString(string);
  const char* copy = text ? arena_string(text, strlen(text)) : "";
  clang_disposeString(string);
  return copy;
}

static int buffer_offset(const View* view, CXFile file, unsigned offset) {
  return file && clang_File_isEqual(file, view->file) ? (int)offset : -1;
}

static int expansion_offset(const View* view, CXSourceLocation location) {
  CXFile file = NULL;
  unsigned offset = 0;
  clang_getExpansionLocation(location, &file, NULL, NULL, &offset);
  return buffer_offset(view, file, offset);
}

Range view_buffer_range(const View* view, CXCursor cursor) {
  CXSourceRange extent = clang_getCursorExtent(cursor);
  CXFile file = NULL;
  unsigned end = 0;
  clang_getFileLocation(clang_getRangeEnd(extent), &file, NULL, NULL, &end);
  return (Range){expansion_offset(view, clang_getRangeStart(extent)),
                 buffer_offset(view, file, end)};
}

Lexer view_spelling(View* view, CXCursor cursor) {
  CXFile file = NULL;
  unsigned offset = 0;
  size_t size = 0;
  clang_getSpellingLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, &offset);
  const char* text = file ? clang_getFileContents(view->unit, file, &size) : NULL;
  Lexer lexer =
      lexer_over(text ? text : "", text ? (Range){(int)offset, (int)size} : (Range){0, 0});
  lexer.in_directive = true;
  return lexer;
}

static int input_offset(const View* view, int offset) {
  if (offset < 0) return -1;
  int found = 0;
  for (int after = view->origins.count; after - found > 1;) {
    int middle = found + (after - found) / 2;
    *(view->origins.items[middle].begin <= offset ? &found : &after) = middle;
  }
  Origin origin = view->origins.items[found];
  return origin.source < 0 ? -1 : origin.source + offset - origin.begin;
}

Range view_input_range(const View* view, Range in_buffer) {
  int begin = input_offset(view, in_buffer.begin), last = input_offset(view, in_buffer.end - 1);
  return begin < 0 || last < 0 ? (Range){-1, -1} : (Range){begin, last + 1};
}

static int piece_length(Piece piece) {
  return piece.text ? (int)strlen(piece.text) + 2 : piece.range.end - piece.range.begin;
}

static void fill_buffer(View* view, const char* input, Pieces pieces) {
  size_t size = 1;
  FOR_EACH(piece, pieces) size += (size_t)piece_length(piece);
  view->buffer = calloc(size, 1);
  if (!view->buffer) return;
  FOR_EACH(piece, pieces) {
    int length = piece_length(piece);
    char* to = view->buffer + view->length;
    if (piece.text) {
      to[0] = to[length - 1] = '\n';
      memcpy(to + 1, piece.text, (size_t)length - 2);
    } else {
      memcpy(to, input + piece.range.begin, (size_t)length);
    }
    LIST_PUSH(&view->origins, (Origin){view->length, piece.text ? -1 : piece.range.begin});
    view->length += length;
  }
}

// `#embed __FILE__` needs a file on disk, so it reads as one zero byte.
static void blank_embeds(View* view) {
  Lexer lexer = lexer_over(view->buffer, (Range){0, view->length});
  for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer)) {
    if (token.kind != TOKEN_DIRECTIVE) continue;
    if (!token_is(view->buffer, lexer_peek(lexer_inside(view->buffer, token.range)), "embed"))
      continue;
    memset(view->buffer + token.range.begin, ' ', (size_t)(token.range.end - token.range.begin));
    view->buffer[token.range.begin] = '0';
  }
}

// libclang recovers from a crash, but not from the stack overflow that a run of some thousand
// operators causes, as its handler has no stack of its own. Only this thread can be given one.
static void recover_from_overflow(void) {
  static char bytes[1 << 17];
  stack_t stack;
  if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE)
    sigaltstack(&(stack_t){.ss_sp = bytes, .ss_size = sizeof bytes}, NULL);
  struct sigaction action;
  if (sigaction(SIGSEGV, NULL, &action) != 0) return;
  action.sa_flags |= SA_ONSTACK;
  sigaction(SIGSEGV, &action, NULL);
  setenv("LIBCLANG_NOTHREADS", "1", 1);
}

static void parse_buffer(View* view, ViewKind kind, Strings parser_flags) {
  struct CXUnsavedFile files[1 + COUNT_OF(STAND_INS)] = {
      {MAIN_FILE, view->buffer, (unsigned long)view->length}};
  for (int i = 0; i < COUNT_OF(STAND_INS); i++) {
    const char* text = embedded_text(string_format("bendopt/front/embedded/%s", STAND_INS[i]));
    files[1 + i] = (struct CXUnsavedFile){string_format(VIRTUAL_FOLDER "/%s", STAND_INS[i]), text,
                                          strlen(text)};
  }
  Strings flags = string_split(string_format("%s %s", VIEW_FLAGS[kind], COMMON_FLAGS), " ");
  FOR_EACH(flag, parser_flags) LIST_PUSH(&flags, flag);
  view->index = clang_createIndex(0, 0);
  recover_from_overflow();
  // A foreign effect's header may be missing here; the rest of the file still counts.
  if (clang_parseTranslationUnit2(view->index, MAIN_FILE, flags.items, flags.count, files,
                                  COUNT_OF(files), CXTranslationUnit_KeepGoing,
                                  &view->unit) != CXError_Success)
    view->unit = NULL;
}

static void read_errors(View* view) {
  CXDiagnosticSet all = clang_getDiagnosticSetFromTU(view->unit);
  for (unsigned i = 0, count = clang_getNumDiagnosticsInSet(all); i < count; i++) {
    CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
    if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
      LIST_PUSH(&view->errors,
                (ParseError){expansion_offset(view, clang_getDiagnosticLocation(diagnostic)),
                             string_take(clang_getDiagnosticSpelling(diagnostic))});
    }
  }
}

static enum CXChildVisitResult index_declaration(CXCursor cursor, CXCursor parent, void* data) {
  (void)parent;
  View* view = data;
  if (cursor.kind == CXCursor_LinkageSpec || cursor.kind == CXCursor_UnexposedDecl)
    return CXChildVisit_Recurse;
  if (cursor.kind != CXCursor_FunctionDecl && cursor.kind != CXCursor_VarDecl)
    return CXChildVisit_Continue;
  if (expansion_offset(view, clang_getCursorLocation(cursor)) < 0) return CXChildVisit_Continue;
  const char* name = string_take(clang_getCursorSpelling(cursor));
  Declaration* declaration = map_get(&view->declarations, name);
  if (!declaration) {
    declaration = NEW(Declaration);
    declaration->cursor = cursor;
    map_put(&view->declarations, name, declaration);
  }
  bool defines = cursor.kind == CXCursor_VarDecl || clang_isCursorDefinition(cursor);
  if (defines) {
    declaration->cursor = cursor;
    LIST_PUSH(&view->names, name);
  }
  return CXChildVisit_Continue;
}

View* view_of_pieces(const char* input, Pieces pieces, ViewKind kind, Strings parser_flags) {
  View* view = NEW(View);
  fill_buffer(view, input, pieces);
  if (view->buffer && kind == VIEW_CUDA_HOST) blank_embeds(view);
  if (view->buffer) parse_buffer(view, kind, parser_flags);
  if (!view->unit) {
    LIST_PUSH(&view->errors, (ParseError){-1, "libclang could not parse the file"});
    return view;
  }
  view->file = clang_getFile(view->unit, MAIN_FILE);
  read_errors(view);
  clang_visitChildren(clang_getTranslationUnitCursor(view->unit), index_declaration, view);
  return view;
}

View* view_of_text(const char* text, int length, ViewKind kind, Strings parser_flags) {
  Pieces pieces = {0};
  LIST_PUSH(&pieces, (Piece){.range = {0, length}});
  return view_of_pieces(text, pieces, kind, parser_flags);
}

void view_close(View* view) {
  if (view->unit) clang_disposeTranslationUnit(view->unit);
  if (view->index) clang_disposeIndex(view->index);
  free(view->buffer);
  view->unit = NULL;
  view->index = NULL;
  view->buffer = NULL;
}

Symbol* view_symbol(View* view, const char* name) {
  Declaration* declaration = map_get(&view->declarations, name);
  if (!declaration) return NULL;
  if (!declaration->is_lowered && view->unit) {
    declaration->is_lowered = true;
    declaration->symbol = lower_symbol(view, declaration->cursor);
    lower_body(view, declaration->cursor, declaration->symbol);
  }
  return declaration->symbol;
}

Strings view_names(const View* view) { return view->names; }

const char* view_error(View* view, const char* name) {
  if (!view->errors.count) return NULL;
  const Declaration* declaration = name ? map_get(&view->declarations, name) : NULL;
  if (!name || !view->unit) return view->errors.items[0].message;
  if (!declaration) return NULL;
  Range range = view_buffer_range(view, declaration->cursor);
  FOR_EACH(error, view->errors) {
    if (error.offset >= range.begin && error.offset <= range.end) return error.message;
  }
  return NULL;
}
