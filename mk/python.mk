# The Python package. `make python` lays it out in build/python/, and `make wheel` packs that. See docs/python.md.

PYTHON = $(TOOLS)-python/bin/python
PYTHON_INCLUDE ?= $(shell python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')
PYTHON_FLAGS = -isystem $(PYTHON_INCLUDE)
PACKAGE := $(BUILD)/python/warptune
EXTENSION_SOURCES := $(call sources,runtime/python)
MODULES := $(patsubst runtime/python/%,$(BUILD)/python/%,$(wildcard runtime/python/warptune/*.py*) \
	runtime/python/warptune/py.typed)

# The package needs only the C library. It finds Lua beside itself, and NVRTC in NVIDIA's wheels beside it.
SELF_CONTAINED = -s -l:libsqlite3.a -Wl,--exclude-libs,ALL -lm -ldl -pthread -Wl,--enable-new-dtags \
	-Wl,-rpath,'$$ORIGIN:$$ORIGIN/../nvidia/cu13/lib:$$ORIGIN/../nvidia/cuda_nvrtc/lib'

.PHONY: python wheel lint-python
python: $(MODULES) $(addprefix $(PACKAGE)/,_core.abi3.so tune lua-licence.txt)
	@rm -rf $(PACKAGE)/__pycache__ $(filter-out $^,$(wildcard $(PACKAGE)/*.py*))

$(MODULES): $(BUILD)/python/%: runtime/python/%
	@install -Dm644 $< $@

$(BUILD)/python/header.inc: runtime/python/header.awk runtime/include/warptune.h runtime/python/extension/extension.h
	@mkdir -p $(@D)
	@awk -f $^ >$@

$(call objects,$(EXTENSION_SOURCES)) $(EXTENSION_SOURCES:%=$(BUILD)/lint/%.tidy): $(BUILD)/python/header.inc
$(call objects,$(EXTENSION_SOURCES)) $(EXTENSION_SOURCES:%=$(BUILD)/lint/%.tidy): private INCLUDES += $(PYTHON_FLAGS)

$(PACKAGE)/_core.abi3.so: $(call objects,$(EXTENSION_SOURCES)) $(RUNTIME_OBJECTS) | $(MODULES)
	@echo "  LINK $@"
	@echo '{ global: PyInit__core; local: *; };' >$(BUILD)/python/exports
	@$(CC) -shared -Wl,-z,nodelete,--version-script=$(BUILD)/python/exports $(LDFLAGS) $^ $(SELF_CONTAINED) -o $@

$(PACKAGE)/tune: $(TUNE_OBJECTS) $(RUNTIME_OBJECTS) | $(MODULES)
	@echo "  LINK $@"
	@$(CC) $(LDFLAGS) $^ -l:libgomp.a $(SELF_CONTAINED) -o $@

# Lua's licence is the end of its header.
$(PACKAGE)/lua-licence.txt: | $(MODULES)
	@install -m755 $$($(CC) -print-file-name=$(LUA_LIBRARY)) $(PACKAGE)/$(LUA_LIBRARY)
	@sed -n '/^\* Copyright/,/^\*\*\*/p' $$($(CC) $(INCLUDES) -M -include lua.h -xc /dev/null | grep -o '[^ ]*/lua\.h') >$@

wheel: packages
	@$(MAKE) --no-print-directory -j$$(nproc) python
	@WARPTUNE_BUILD=$(abspath $(BUILD)) $(PYTHON) -m hatchling build --target wheel --directory $(BUILD)

test-programs: python

lint-python:
	@$(PYTHON) -m ruff check --quiet --no-cache
	@$(PYTHON) -m ruff format --quiet --no-cache --diff
	@$(PYTHON) -m mypy --cache-dir=$(LINT)/mypy --no-error-summary
