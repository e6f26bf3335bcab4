# `make` builds build/bendopt. The other targets are in mk/, one topic a file.
VERSION := 0.1.0
BUILD   ?= build
LLVM    ?= /usr/lib/llvm-19
ifeq ($(origin CC),default)
CC := clang-19
endif

CFLAGS   ?= -O2 -g
WARNINGS := -Wall -Wextra -Werror
DIALECT  := -std=gnu11 -D_GNU_SOURCE -DBENDOPT_VERSION='"$(VERSION)"' -Ibendopt -I. \
            -isystem $(LLVM)/include
LIBS     := -L$(LLVM)/lib -Wl,-rpath,$(LLVM)/lib -lclang -lcjson -lm -ldl

SOURCES  := $(sort $(wildcard bendopt/*/*.c passes/*.c passes/*/*.c))
EMBEDDED := $(sort $(shell find runtime-patches $(wildcard bendopt/*/embedded) -type f))
OBJECTS  := $(SOURCES:%.c=$(BUILD)/obj/%.o) $(BUILD)/obj/embedded_files.o
LIBRARY  := $(filter-out %/cli/main.o,$(OBJECTS))

.PHONY: all clean
all: $(BUILD)/bendopt

$(BUILD)/bendopt: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(DIALECT) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/embedded_files.o: $(BUILD)/embedded_files.c
	@mkdir -p $(@D)
	$(CC) $(DIALECT) $(CFLAGS) -c $< -o $@

# The folders are prerequisites so that a removed file leaves the table too.
$(BUILD)/embedded_files.c: mk/embed.sh $(EMBEDDED) $(sort $(dir $(EMBEDDED)))
	@mkdir -p $(@D)
	@sh mk/embed.sh $(EMBEDDED) >$@.tmp && mv $@.tmp $@

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard mk/*.mk))
-include $(OBJECTS:.o=.d)
