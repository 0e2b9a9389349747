# Tests. Each tests/**/NAME_test.c is a cmocka program and each NAME_test.sh a script, run from the project's root.
# Those under tests/device/ need a device: `make test` gives them the CPU stand-in and `make test-gpu` the GPU.
# Those under tests/gpu/ need a real one. The rest need none, or call tests/on-cpu themselves.

TEST_SUPPORT := $(call sources,tests/support)
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(filter-out tests/standin/%,$(filter %_test.c,$(call sources,tests))))
TESTS := $(TEST_PROGRAMS) $(sort $(shell find tests -name '*_test.sh'))
DEVICE_TESTS := $(filter $(BUILD)/tests/device/% tests/device/%,$(TESTS))
GPU_TESTS := $(filter $(BUILD)/tests/gpu/% tests/gpu/%,$(TESTS))
# These run one at a time. The first five take up to 60 GB of the GPU, and the last two tune within a few seconds.
LONE_TESTS := $(patsubst %,$(BUILD)/tests/gpu/%_test,aggregate axes columns sort top) \
	$(BUILD)/tests/device/own/tuning_test tests/gpu/python_test.sh
SWEEPS := $(filter %_variants_test %_options_test,$(DEVICE_TESTS))
HOST_TESTS := $(filter-out $(DEVICE_TESTS) $(GPU_TESTS),$(TESTS))

# An archive, so that a test links only the parts of `tune` that it uses.
$(BUILD)/tests/libsupport.a: $(call objects,$(TEST_SUPPORT)) $(filter-out %/tune/main.o,$(TUNE_OBJECTS))
	@mkdir -p $(@D)
	@rm -f $@ && $(AR) qcs $@ $^

$(TEST_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(RUNTIME_OBJECTS) $(BUILD)/tests/libsupport.a
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(CC) -fopenmp $(LDFLAGS) $^ $(RUNTIME_LIBS) -lcmocka -o $@

EXAMPLES := $(patsubst docs/examples/%.c,$(BUILD)/examples/%,$(wildcard docs/examples/*.c))

# Built as a user would: the public header, the shared library and the driver.
$(EXAMPLES): $(BUILD)/examples/%: docs/examples/%.c $(wildcard docs/examples/*.h) $(BUILD)/libwarptune.so
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) -std=c11 $(WARNINGS) $(CFLAGS) -Iruntime/include -idirafter $(CUDA_HOME)/include $< $(LDFLAGS) -L$(BUILD) \
		-L$(CUDA_HOME)/lib64/stubs -Wl,-rpath,'$$ORIGIN/..' -lwarptune -lcuda -lm -o $@

.PHONY: test test-gpu test-sanitizers test-programs examples
examples: $(EXAMPLES)

# Other files under mk/ add what their tests need.
test-programs: all examples $(TEST_PROGRAMS)

test: packages
	@$(MAKE) --no-print-directory -j$$(nproc) test-programs standin
	@BUILD=$(BUILD) tests/run $(HOST_TESTS) $(DEVICE_TESTS:%='tests/on-cpu %')

test-gpu: packages
	@$(MAKE) --no-print-directory -j$$(nproc) test-programs
	@BUILD=$(BUILD) tests/run $(foreach shard,1 2 3 4,$(SWEEPS:%='env TEST_SHARD=$(shard)/4 %')) \
		$(SWEEPS:%='env TEST_PORTABLE=1 TEST_QUICK=1 %') \
		$(filter-out $(SWEEPS) $(LONE_TESTS),$(DEVICE_TESTS) $(GPU_TESTS))
	@BUILD=$(BUILD) TEST_JOBS=1 tests/run $(LONE_TESTS)

# compute-sanitizer's tools, on the sweeps at the stand-in's sizes.
test-sanitizers: packages
	@$(MAKE) --no-print-directory -j$$(nproc) $(SWEEPS)
	@TEST_QUICK=1 tests/run $(foreach tool,memcheck racecheck, \
		$(SWEEPS:%='$(CUDA_HOME)/bin/compute-sanitizer --tool $(tool) --error-exitcode 1 %'))
