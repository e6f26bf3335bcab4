// Installing, the man page, the completions, and the examples in the docs.
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "support/desk.h"
#include "support/support.h"

static const char* const DOT_HASH = "1049812029\n";

// In the checkout, and with the program under test taken as up to date.
static void make_ok(const char* arguments) {
  const char* build = getenv("BUILD");
  test_desk_expect_ok(test_shell("unset MAKEFLAGS; make -s -o '%s/bendopt' BUILD='%s' %s", build,
                                 build, arguments));
}

static bool has_tool(const char* tool) {
  if (!test_which(tool)) test_note("not run: a check that needs %s", tool);
  return test_which(tool) != NULL;
}

static const char* files_under(const char* folder) {
  return test_shell("cd '%s' && find . -type f | LC_ALL=C sort", folder).out;
}

static void expect_it_optimizes(const char* program) {
  TestDesk desk = test_desk("dot");
  test_desk_ok(desk, "'%s' in.c -o out.c --require=strip-masks && bendopt in.c -o - | cmp - out.c",
               program);
}

Test(install, installs_and_uninstalls) {
  const char* root = string_format("%s/a root", test_folder());
  make_ok(string_format("install DESTDIR='%s' PREFIX=/opt/b", root));
  cr_expect_str_eq(files_under(root), "./opt/b/bin/bendopt\n"
                                      "./opt/b/share/bash-completion/completions/bendopt\n"
                                      "./opt/b/share/man/man1/bendopt.1\n"
                                      "./opt/b/share/zsh/site-functions/_bendopt\n");
  test_expect_holds(test_read(string_format("%s/opt/b/share/man/man1/bendopt.1", root)),
                    "bendopt " BENDOPT_VERSION);
  expect_it_optimizes(string_format("%s/opt/b/bin/bendopt", root));
  make_ok(string_format("uninstall DESTDIR='%s' PREFIX=/opt/b", root));
  cr_expect_str_empty(files_under(root));
}

Test(install, the_package_holds_a_working_program) {
  if (!has_tool("dpkg-deb")) return;
  const char *dist = test_folder(), *root = test_folder();
  make_ok(string_format("deb DIST='%s'", dist));
  Strings packages = test_glob(string_format("%s/bendopt_" BENDOPT_VERSION "_*.deb", dist));
  cr_assert_eq(packages.count, 1);
  test_expect_holds(test_run_ok(WORDS("dpkg-deb", "-f", packages.items[0], "Depends")).out,
                    "libclang1-19");
  test_run_ok(WORDS("dpkg-deb", "-x", packages.items[0], root));
  test_expect_holds(files_under(root), "./usr/share/man/man1/bendopt.1.gz\n");
  test_expect_holds(files_under(root), "./usr/share/zsh/vendor-completions/_bendopt\n");
  expect_it_optimizes(string_format("%s/usr/bin/bendopt", root));
}

Test(install, the_source_archive_builds) {
  if (test_shell("git ls-files --error-unmatch Makefile").status != 0)
    cr_skip_test("make dist needs a git checkout");
  const char* dist = test_folder();
  make_ok(string_format("dist DIST='%s'", dist));
  const char* script =
      "tar xf bendopt-*.tar.gz && make -C bendopt-*/ install CFLAGS= PREFIX=\"$PWD\""
      " && rm -r bendopt-*/ && bin/bendopt --list-passes";
  TestOutcome built = test_desk_expect_ok(test_run_with(
      WORDS("sh", "-c", script), (TestSetting){.directory = dist,
                                               .environment = WORDS("MAKEFLAGS", "BUILD"),
                                               .seconds = 900}));
  test_expect_holds(built.out, "\nstrip-masks ");
}

Test(install, every_option_is_documented) {
  Strings pages = WORDS("packaging/bendopt.1", "packaging/bendopt.bash", "packaging/bendopt.zsh",
                        "docs/command-line.md");
  FOR_EACH(page, pages) {
    const char* text = strings_join(string_split(test_read(page), "\\"), "");
    Strings words = {0};
    for (const Subcommand* command = subcommand_table + 1; command->run; command++)
      LIST_PUSH(&words, command->name);
    for (const Option* option = option_table; option->help; option++) {
      LIST_PUSH(&words, option->name ? option->name : option->letter);
      words = test_concat(words, string_split(option->choices ? option->choices : "", ","));
    }
    FOR_EACH(word, words) { cr_expect_not_null(strstr(text, word), "%s lacks %s", page, word); }
  }
  if (has_tool("mandoc"))
    test_desk_expect_ok(test_run(WORDS("mandoc", "-Tlint", "-Werror", "packaging/bendopt.1")));
}

// `words` are as bash splits the line, and the last is the one to complete.
static const char* bash_offers(TestDesk desk, const char* words) {
  return test_desk_ok(desk,
                      ". '%s'; COMP_WORDS=(bendopt %s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1));"
                      "_bendopt; echo -n \"${COMPREPLY[@]}\"",
                      test_absolute("packaging/bendopt.bash"), words)
      .out;
}

Test(install, bash_completes) {
  TestDesk desk = test_desk("dot");
  test_desk_ok(desk, "touch image.png idea.json");
  cr_expect_str_eq(bash_offers(desk, "i"), "inspect in.c");
  cr_expect_str_eq(bash_offers(desk, "diff i"), "in.c idea.json");
  cr_expect_str_eq(bash_offers(desk, "in.c --time"), "--time-passes");
  cr_expect_str_eq(bash_offers(desk, "verify --time"), "--time-limit=");
  cr_expect_str_eq(bash_offers(desk, "--target ="), "cpu cuda vulkan");
  cr_expect_str_eq(bash_offers(desk, "--remarks = m"), "missed");
  cr_expect_str_eq(bash_offers(desk, "--remarks i"), "in.c");
  cr_expect_str_eq(bash_offers(desk, "--passes = vectorize,str"), "vectorize,strip-masks");
  cr_expect_str_eq(bash_offers(desk, "diff --fail-on ser"), "serial-sinks");
}

// Types each line and a tab into a real zsh, then has it print the line instead of running it.
Test(install, zsh_completes) {
  if (!has_tool("zsh")) return;
  TestDesk desk = test_desk("dot");
  test_desk_ok(desk, "cp '%s' _bendopt", test_absolute("packaging/bendopt.zsh"));
  const char* script = test_temporary(
      "type.zsh", "zmodload zsh/zpty; zpty shell zsh -f -i\n"
                  "zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D;"
                  " show() { print -r \"<<$BUFFER>>\"; BUFFER= }; zle -N show; bindkey \"^T\" show;"
                  " echo re$?ady'\n"
                  "zpty -r shell seen '*re0ady*'\n"
                  "for line; do\n"
                  "  zpty -w -n shell $line$'\\t\\024'; zpty -r shell seen '*<<bendopt*>>*'\n"
                  "  print -r -- ${${seen##*<<}%%>>*}\n"
                  "done\n");
  const char* lines =
      test_desk_ok(desk,
                   "zsh -f '%s' 'bendopt veri' 'bendopt verify --time'"
                   " 'bendopt in.c --passes=vectorize,str' 'bendopt inspect --skip=vec'"
                   " 'bendopt diff --fail-on=ser'",
                   script)
          .out;
  test_expect_holds(lines, "bendopt verify \nbendopt verify --time-limit=\n");
  test_expect_holds(lines, "--passes=vectorize,strip-masks");
  test_expect_holds(lines, "--skip=vectorize");
  test_expect_holds(lines, "--fail-on=serial-sinks");
}

Test(install, the_docs_show_the_examples_as_they_are) {
  const char* page = test_read("docs/builds-and-ci.md");
  Strings examples = test_glob("examples/*");
  cr_expect_gt(examples.count, 0);
  FOR_EACH(path, examples) { cr_expect_not_null(strstr(page, test_read(path)), "%s", path); }
}

// A project whose app.bend is the dot product, with the real Bend if there is one.
static TestDesk project(void) {
  TestDesk desk = test_desk("dot");
  Strings compilers = test_compilers();
  if (compilers.count)
    test_desk_tool(desk, "bend", string_format("exec '%s' \"$@\"", test_which(compilers.items[0])));
  else
    test_desk_bend(desk);
  test_desk_ok(desk,
               "cd '%s' && cp fixtures/programs/{cli,dot}.bend examples/* \"$OLDPWD\" &&"
               "cd - && mv dot.bend app.bend",
               test_absolute("."));
  return desk;
}

Test(install, the_example_makefile_works) {
  TestDesk desk = project();
  cr_expect_str_eq(test_desk_ok(desk, "make -s app && ./app 6 3").out, DOT_HASH);
  test_desk_ok(desk, "make -q app && touch -d tomorrow cli.bend && ! make -q app");
}

Test(install, the_example_script_works) {
  TestDesk desk = project();
  test_expect_holds(test_desk_ok(desk, "./build.sh app.bend 6 3").out, "speed-up");
  cr_expect_str_eq(test_desk_ok(desk, "./app 6 3").out, DOT_HASH);
}

// Runs every `run:` block but the first, which installs, as GitHub's `shell: bash` does.
Test(install, the_example_workflow_works) {
  TestDesk desk = project();
  test_desk_ok(desk, "bendopt inspect app.bend --json >baseline.json");
  test_desk_ok(desk, "awk '/^        run: [|]$/ { step++ } /^          / && step > 1' "
                     "github-actions.yml >steps.sh");
  TestOutcome run = test_desk_ok(desk, "GITHUB_STEP_SUMMARY=summary.md bash -eo pipefail steps.sh");
  test_expect_holds(run.out, "speed-up");
  cr_expect_str_not_empty(test_desk_read(desk, "summary.md"));
  cr_expect_str_eq(test_desk_ok(desk, "./app 6 3").out, DOT_HASH);
}
