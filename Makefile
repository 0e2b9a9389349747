# `make` builds the library and `tune`. The README explains `make run` and `make test`; mk/ holds the other targets.

BUILD ?= build
CUDA_HOME ?= $(or $(patsubst %/bin/nvcc,%,$(firstword $(wildcard /usr/local/cuda/bin/nvcc) $(shell command -v nvcc))),/usr)
PREFIX ?= /usr/local
LUA ?= lua5.4
CFLAGS ?= -O2 -g

VERSION := $(shell sed -n 's/^.define WT_VERSION "\(.*\)"/\1/p' runtime/include/warptune.h)
SONAME := libwarptune.so.$(firstword $(subst ., ,$(VERSION)))
FAMILIES := $(sort $(notdir $(patsubst %/,%,$(dir $(wildcard tune/workloads/*/*.c)))))

WARNINGS := -Wall -Wextra -Wshadow -Werror
INCLUDES = -I. -I$(BUILD) -Iruntime/include -idirafter $(CUDA_HOME)/include \
	$(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags lua5.4))
# The library opens Lua at run time, by its soname.
LUA_LIBRARY = $(shell objdump -p $$($(CC) -print-file-name=$(patsubst -l%,lib%.so,$(firstword \
	$(shell pkg-config --silence-errors --libs-only-l lua5.4)))) | sed -n 's/ *SONAME *//p')
SHARE_FOLDER = $(PREFIX)/share/warptune
DEFINES = -D_GNU_SOURCE -DWT_SHARE_FOLDER='"$(SHARE_FOLDER)"' -DWT_CUDA_HOME='"$(CUDA_HOME)"' \
	-DWT_TUNE_COMMAND='"$(BINDIR)/tune"' \
	$(if $(filter %/interpreter.c,$<),-DWT_LUA_LIBRARY='"$(LUA_LIBRARY)"') \
	-D'WORKLOADS(X)=$(foreach family,$(FAMILIES),X($(family)))'
# References must round as written, so nothing is fused.
COMPILE = $(CC) -std=gnu11 -fPIC -fvisibility=hidden -ffp-contract=off -fopenmp $(WARNINGS) $(INCLUDES) $(DEFINES) \
	$(STRING_FLAG) $(CPPFLAGS) $(CFLAGS) -MMD -MP
RUNTIME_LIBS = $(shell pkg-config --libs sqlite3) -lm -ldl -pthread

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

DESCRIBED := $(filter-out vocabulary,$(basename $(notdir $(wildcard gen/calls/*.lua))))
DESCRIBED_HEADERS := $(DESCRIBED:%=$(BUILD)/described/%/args.h)
EMBEDDED := $(filter-out gen/calls/%,$(sort $(shell find gen templates -type f) $(wildcard results/*/policies.json)))
EMBED = $(LUA) scripts/embed.lua $(join $(DESCRIBED:%=templates/%/args.h=),$(DESCRIBED_HEADERS))
RUNTIME_SOURCES := $(filter-out runtime/python/%,$(call sources,runtime))
WORKLOAD_SOURCES := $(call sources,tune/workloads)
TUNE_SOURCES := $(filter-out tune/bench/%,$(call sources,tune))
WARM_SOURCES := $(call sources,runtime/calls runtime/cuda/context.c runtime/cuda/driver.c runtime/base/types.c \
	runtime/plan/plan.c runtime/plan/launch.c runtime/plan/replay.c runtime/scratch/scratch.c)
RUNTIME_OBJECTS := $(call objects,$(filter-out $(WARM_SOURCES),$(RUNTIME_SOURCES))) $(BUILD)/obj/warm.o \
	$(BUILD)/obj/embedded.o
TUNE_OBJECTS := $(call objects,$(TUNE_SOURCES))

.PHONY: all clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/libwarptune.so $(BUILD)/libwarptune.a $(BUILD)/tune

if_known = $(shell $(CC) $(1) -w -fsyntax-only -xc /dev/null 2>/dev/null && echo $(1))

# On x86, gcc zeroes a struct of arguments with `rep stos`, whose start-up alone is a large part of a warm call.
STRING_FLAG := $(call if_known,-mstringop-strategy=libcall)

# The files that a warm call passes through are optimised as one, so that each public call becomes a single function.
AS_ONE := $(call if_known,-flto -flto-partition=one -flinker-output=nolto-rel)
$(call objects,$(WARM_SOURCES)): COMPILE += $(filter -flto,$(AS_ONE))
$(BUILD)/obj/warm.o: $(call objects,$(WARM_SOURCES))
	@echo "  LINK $@"
	@$(COMPILE) $(AS_ONE) -r $^ -o $@

$(foreach name,args shape take job,$(BUILD)/described/%/$(name).h): gen/calls/%.lua gen/calls/vocabulary.lua scripts/describe.lua
	@mkdir -p $(@D)
	@$(LUA) scripts/describe.lua $* $(@D)

$(BUILD)/obj/%.o: %.c | $(DESCRIBED_HEADERS)
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(COMPILE) -c $< -o $@

# Changes whenever a setting or the list of embedded files does, which no file's date would show.
$(BUILD)/settings: FORCE
	@mkdir -p $(@D)
	@echo '$(PREFIX) $(BINDIR) $(CUDA_HOME) $(FAMILIES) $(EMBEDDED)' | cmp -s - $@ || \
		echo '$(PREFIX) $(BINDIR) $(CUDA_HOME) $(FAMILIES) $(EMBEDDED)' >$@
$(call objects,$(shell grep -rlE --include='*.c' 'WT_SHARE_FOLDER|WT_CUDA_HOME|WT_TUNE_COMMAND|WORKLOADS' runtime tune tests)): $(BUILD)/settings

$(BUILD)/embedded.c: scripts/embed.lua $(EMBEDDED) $(DESCRIBED_HEADERS) $(BUILD)/settings
	@$(EMBED) $(EMBEDDED) >$@

$(BUILD)/obj/embedded.o: $(BUILD)/embedded.c
	@mkdir -p $(@D)
	@$(COMPILE) -c $< -o $@

# Graphs call back into the library when they are destroyed, so it is never unloaded.
$(BUILD)/libwarptune.so: $(RUNTIME_OBJECTS)
	@echo "  LINK $@"
	@$(CC) -shared -Wl,-soname,$(SONAME),-z,nodelete,-z,defs $(LDFLAGS) $^ $(RUNTIME_LIBS) -o $@
	@ln -sf libwarptune.so $(BUILD)/$(SONAME)

# One object with its internal symbols made local, since visibility hides nothing in an archive.
$(BUILD)/libwarptune.a: $(RUNTIME_OBJECTS)
	@echo "  LINK $@"
	@$(LD) -r $^ -o $(BUILD)/obj/warptune.o
	@objcopy --localize-hidden $(BUILD)/obj/warptune.o
	@$(AR) rcs $@ $(BUILD)/obj/warptune.o

$(BUILD)/tune: $(TUNE_OBJECTS) $(RUNTIME_OBJECTS)
	@echo "  LINK $@"
	@$(CC) -fopenmp $(LDFLAGS) $^ $(RUNTIME_LIBS) -o $@

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard mk/*.mk))
-include $(shell find $(BUILD) -type f -name '*.d' -not -path '$(BUILD)/tools/*' 2>/dev/null)
