#include "support/forms.h"

#include <criterion/criterion.h>
#include <criterion/hooks.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support/files.h"
#include "support/process.h"

Strings test_compilers(void) {
  const char* listed = getenv("BEND");
  if (listed && *listed) return string_split(listed, ":");
  const char* found = test_which("bend");
  return found ? WORDS(found) : NO_WORDS;
}

ReportHook(PRE_ALL)(struct criterion_test_set* tests) {
  (void)tests;
  Strings compilers = test_compilers();
  if (compilers.count)
    test_note("testing the stored fixtures, and real output of %s", strings_join(compilers, ", "));
  else
    test_note("no bend on PATH or in BEND: testing the stored fixtures only, not real output");
}

static TestForm form_at(const char* fixture, const char* origin, const char* path) {
  return (TestForm){.fixture = fixture,
                    .label = string_format("%s (%s)", fixture, origin),
                    .path = path,
                    .is_numbered = !strstr(test_read(path), "\"+RTS\"")};
}

TestForms test_stored_forms(const char* fixture) {
  TestForms forms = {0};
  Strings layouts = WORDS("named", "numbered");
  FOR_EACH(layout, layouts) {
    const char* part = string_format("fixtures/emitted/%s.%s", fixture, layout);
    if (!test_exists(part)) continue;
    const char* text = test_run_ok(WORDS("sh", "fixtures/assemble.sh", part)).out;
    const char* name = string_format("%s.c", fixture);
    const char* path = test_cache_path(text, name);
    if (!test_exists(path)) test_keep(test_temporary(name, text), path);
    LIST_PUSH(&forms, form_at(fixture, string_format("stored, %s", layout), path));
  }
  return forms;
}

// Adds a program and the local files that it imports to a cache key.
static void add_sources(Text* key, const char* path) {
  const char* text = test_read(path);
  const char* slash = strrchr(path, '/');
  text_add(key, text);
  Strings lines = string_split(text, "\n");
  FOR_EACH(line, lines) {
    if (!string_starts(line, "import .")) continue;
    const char* imported = string_split(line, " ").items[1];
    add_sources(key, string_format("%.*s/%s", (int)(slash - path), path, imported));
  }
}

static TestForm real_form(const char* fixture, const char* source, const char* compiler) {
  const char* executable = test_which(compiler);
  struct stat status = {0};
  cr_assert(executable && stat(executable, &status) == 0, "can't run the compiler %s", compiler);
  Text key = {0};
  text_printf(&key, "%s %lld\n", executable, (long long)status.st_mtime);
  add_sources(&key, source);

  const char* base = strrchr(source, '/') + 1;
  const char* name = string_format("%.*s.c", (int)(strlen(base) - strlen(".bend")), base);
  const char* path = test_cache_path(text_string(&key), name);
  if (!test_exists(path)) {
    const char* made = string_format("%s/%s", test_folder(), name);
    test_run_ok(WORDS(executable, source, "-o", made));
    test_keep(made, path);
  }
  TestForm form = form_at(fixture, compiler, path);
  form.compiler = executable;
  return form;
}

TestForms test_real_forms(const char* fixture) {
  const char* source = test_absolute(string_ends(fixture, ".bend")
                                         ? fixture
                                         : string_format("fixtures/programs/%s.bend", fixture));
  TestForms forms = {0};
  Strings compilers = test_compilers();
  FOR_EACH(compiler, compilers) LIST_PUSH(&forms, real_form(fixture, source, compiler));
  return forms;
}

TestForms test_forms(const char* fixture) {
  TestForms forms = test_stored_forms(fixture);
  TestForms real = test_real_forms(fixture);
  FOR_EACH(form, real) LIST_PUSH(&forms, form);
  cr_assert(forms.count, "%s has no stored part: run `make fixtures ONLY=%s`", fixture, fixture);
  return forms;
}

TestForm test_form(const char* fixture) {
  TestForms stored = test_stored_forms(fixture);
  return stored.count ? stored.items[0] : test_forms(fixture).items[0];
}
