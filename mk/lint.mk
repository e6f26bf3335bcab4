# make lint                      every check; make format rewrites the C files in place
# make tidy FILES='a.c b.c'      one check (format-check, tidy, shellcheck, python-check), some files
#
# Another mk file may add to TIDY_FLAGS what its files need to parse.
TRACKED = $(wildcard $(shell git ls-files --cached --others --exclude-standard))
FILES  ?= $(TRACKED)
TIDIED  = $(filter bendopt/%.c passes/%.c tests/%.c,$(FILES))
# Embedded files and test data are fragments, which only parse where they are put.
FRAGMENTS = $(foreach file,$(TIDIED),$(if $(findstring /embedded/,$(file)),$(file))) tests/data/%
VENV      ?= build/venv
TIDY_JOBS ?= 1

.PHONY: lint format format-check tidy shellcheck python-check
lint: lint-packages
	@$(MAKE) --no-print-directory format-check shellcheck python-check tidy

format:
	clang-format-19 -i $(filter %.c %.h %.cu,$(FILES))

format-check:
	@echo clang-format; clang-format-19 --dry-run -Werror $(filter %.c %.h %.cu,$(FILES))

tidy:
	@echo clang-tidy; printf '%s\n' $(filter-out $(FRAGMENTS),$(TIDIED)) | \
	  xargs -P $(TIDY_JOBS) -I{} clang-tidy-19 --quiet {} -- -fno-caret-diagnostics \
	  $(DIALECT) -Itests $(TIDY_FLAGS)

shellcheck:
	@echo shellcheck; shellcheck $(filter %.sh .ci/run,$(FILES))

python-check: $(VENV)/installed
	$(VENV)/bin/ruff check $(filter %.py,$(FILES))
	$(VENV)/bin/ruff format --check $(filter %.py,$(FILES))
	$(VENV)/bin/mypy --strict --scripts-are-modules $(filter %.py,$(FILES))

$(VENV)/installed: mk/lint-requirements.txt
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet -r $<
	@touch $@
