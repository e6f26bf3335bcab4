// libclang's types and declarations as ours.
#include "base/arena.h"
#include "front/parse.h"

typedef struct {
  View* view;
  Type* record;
} FieldReader;

static enum CXVisitorResult read_field(CXCursor cursor, void* data) {
  FieldReader* reader = data;
  LIST_PUSH(&reader->record->fields, (Field){string_take(clang_getCursorSpelling(cursor)),
                                             lower_type(reader->view, clang_getCursorType(cursor)),
                                             (int)(clang_Cursor_getOffsetOfField(cursor) / 8)});
  return CXVisit_Continue;
}

static TypeKind kind_of(enum CXTypeKind kind) {
  switch (kind) {
  case CXType_Void: return TYPE_VOID;
  case CXType_Bool: return TYPE_BOOL;
  case CXType_Float:
  case CXType_Double: return TYPE_FLOAT;
  case CXType_NullPtr:
  case CXType_Pointer: return TYPE_POINTER;
  case CXType_ConstantArray:
  case CXType_IncompleteArray:
  case CXType_VariableArray: return TYPE_ARRAY;
  case CXType_Record: return TYPE_RECORD;
  case CXType_FunctionProto:
  case CXType_FunctionNoProto: return TYPE_FUNCTION;
  case CXType_Enum: return TYPE_INTEGER;
  default: return kind >= CXType_Char_U && kind <= CXType_Int128 ? TYPE_INTEGER : TYPE_OTHER;
  }
}

const Type* lower_type(View* view, CXType written) {
  Type* type = map_get_at(&view->types, written.data[0]);
  if (type) return type;
  type = NEW(Type);
  map_put_at(&view->types, written.data[0], type);
  CXType canonical = clang_getCanonicalType(written);
  type->name = string_take(clang_getTypeSpelling(written));
  type->is_const = clang_isConstQualifiedType(canonical);
  type->is_volatile = clang_isVolatileQualifiedType(canonical);
  if (canonical.kind == CXType_Atomic)
    canonical = clang_getCanonicalType(clang_Type_getValueType(canonical));
  type->kind = kind_of(canonical.kind);
  type->is_signed = canonical.kind >= CXType_Char_S && canonical.kind <= CXType_Int128;
  if (type->kind != TYPE_OTHER && type->kind != TYPE_VOID && type->kind != TYPE_FUNCTION) {
    long long size = clang_Type_getSizeOf(canonical);
    type->size = size > 0 ? size : 0;
  }
  if (type->kind == TYPE_POINTER) {
    type->element = lower_type(view, clang_getPointeeType(canonical));
  } else if (type->kind == TYPE_ARRAY) {
    type->element = lower_type(view, clang_getArrayElementType(canonical));
    type->length = clang_getArraySize(canonical);
  } else if (type->kind == TYPE_FUNCTION) {
    type->element = lower_type(view, clang_getResultType(canonical));
  } else if (type->kind == TYPE_RECORD) {
    type->is_union = clang_getTypeDeclaration(canonical).kind == CXCursor_UnionDecl;
    clang_Type_visitFields(canonical, read_field, &(FieldReader){view, type});
  }
  return type;
}

static SymbolKind symbol_kind(CXCursor declaration) {
  if (declaration.kind == CXCursor_ParmDecl) return SYMBOL_PARAMETER;
  if (declaration.kind != CXCursor_VarDecl) return SYMBOL_FUNCTION;
  return clang_getCursorLexicalParent(declaration).kind == CXCursor_FunctionDecl ? SYMBOL_LOCAL
                                                                                 : SYMBOL_GLOBAL;
}

static enum CXChildVisitResult read_attribute(CXCursor cursor, CXCursor parent, void* data) {
  (void)parent;
  Strings* attributes = data;
  if (cursor.kind == CXCursor_AnnotateAttr)
    LIST_PUSH(attributes, string_take(clang_getCursorSpelling(cursor)));
  return CXChildVisit_Continue;
}

Symbol* lower_symbol(View* view, CXCursor declaration) {
  const void* key = clang_getCanonicalCursor(declaration).data[0];
  Symbol* symbol = map_get_at(&view->symbols, key);
  if (symbol) return symbol;
  symbol = NEW(Symbol);
  symbol->kind = symbol_kind(declaration);
  symbol->name = string_take(clang_getCursorSpelling(declaration));
  symbol->type = lower_type(view, clang_getCursorType(declaration));
  symbol->range = (Range){-1, -1};
  symbol->is_static =
      symbol->kind == SYMBOL_LOCAL && clang_Cursor_hasVarDeclGlobalStorage(declaration) == 1;
  if (clang_Cursor_hasAttrs(declaration))
    clang_visitChildren(declaration, read_attribute, &symbol->attributes);
  map_put_at(&view->symbols, key, symbol);
  return symbol;
}
