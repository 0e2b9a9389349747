# `make lint` checks all code, and any warning fails it. `make format` fixes the format.
# A file that passes clang-tidy leaves a stamp, so `make build/lint/FILE.tidy` checks one and a second run is quick.

CLANG_FORMAT ?= clang-format-22
CLANG_TIDY ?= clang-tidy-22
LINT := $(BUILD)/lint
WITH_TOOLS = PATH="$$PATH:$(TOOLS)/bin"

CODE = $(sort $(shell find .ci docs gen runtime scripts templates tests tune -type f))
C_CODE = $(filter %.c %.h %.cc %.cpp %.cu %.cuh,$(CODE))
LUA_CODE = $(filter %.lua,$(CODE))
SCRIPTS = $(shell grep -lE '^.!/.*(/| )(ba)?sh$$' $(filter-out $(C_CODE) %.md,$(CODE)))
HEADERS := $(filter %.h %.cuh,$(CODE))
TIDIED := $(filter tune/%.cu,$(CODE)) $(filter %.cc %.cpp,$(CODE)) $(filter %.c,$(CODE)) # the slowest first

LINT_STEPS := lint-format lint-lua lint-lua-types lint-scripts lint-python lint-tidy
.PHONY: lint format $(LINT_STEPS)

lint: packages
	@$(INSTALL_PACKAGES) lint
	@$(MAKE) --no-print-directory -k -j$$(nproc) --output-sync $(LINT_STEPS)
	@echo "lint: clean"

format:
	@$(CLANG_FORMAT) -i $(C_CODE)
	@$(WITH_TOOLS) $(LUA) scripts/format.lua $(LUA_CODE)
	@$(PYTHON) -m ruff format --quiet --no-cache

lint-format:
	@$(CLANG_FORMAT) --dry-run --Werror $(C_CODE)
	@$(WITH_TOOLS) $(LUA) scripts/format.lua --check $(LUA_CODE)

lint-lua:
	@luacheck --quiet --no-color $(LUA_CODE)

lint-lua-types:
	@mkdir -p $(LINT)
	@$(WITH_TOOLS) lua-language-server --check=gen --checklevel=Warning --configpath=$(abspath .luarc.json) \
		--logpath=$(abspath $(LINT))/lua --metapath=$(abspath $(LINT))/lua >$(LINT)/lua.log || \
		{ tr '\r' '\n' <$(LINT)/lua.log | grep -v '^ *$$\|^[>=]'; exit 1; }

lint-scripts:
	@shellcheck --external-sources --severity=warning $(SCRIPTS)

lint-tidy: $(TIDIED:%=$(LINT)/%.tidy) $(FAMILIES:%=$(LINT)/%.kernels)

$(LINT)/%.kernels: $(BUILD)/tune $(BUILD)/standin/shim.h scripts/tidy-kernels .clang-tidy
	@BUILD=$(BUILD) CLANG_TIDY=$(CLANG_TIDY) scripts/tidy-kernels $*
	@touch $@

# clang-tidy comes without these headers. The rest of gcc's would clash with its own.
$(LINT)/gcc:
	@mkdir -p $@
	@ln -sf $(addprefix $(shell $(CC) -print-file-name=include)/,omp.h sanitizer) $@

TIDY_FLAGS.c = -std=gnu11 -fopenmp -isystem tests/lint -isystem $(LINT)/gcc -DSTANDIN_CXX='"$(CXX)"'
TIDY_FLAGS.cc = -std=c++17
TIDY_FLAGS.cpp = -std=c++17
TIDY_FLAGS.cu = -std=c++17 -x cuda --cuda-host-only --cuda-path=$(CUDA_HOME) -Wno-unknown-cuda-version \
	-isystem $(CUDA_HOME)/include/cccl

$(LINT)/%.tidy: % $(HEADERS) $(DESCRIBED_HEADERS) .clang-tidy | $(LINT)/gcc
	@mkdir -p $(@D)
	@$(CLANG_TIDY) --quiet $< -- $(TIDY_FLAGS$(suffix $<)) $(INCLUDES) $(DEFINES) -fno-caret-diagnostics
	@touch $@
